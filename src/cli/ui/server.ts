import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type ErrorCode, messageOf, RigError, toRigError } from "../../common/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../common/json.ts";
import { LIMITS, mebibytes } from "../../common/limits.ts";

export interface Exchange {
  readonly query: URLSearchParams;
  /** Empty unless the method is POST. */
  readonly body: JsonObject;
  readonly response: ServerResponse;
}

/** By method and path, such as `GET log`. A route writes its own response, or returns a value to send as JSON. */
export type Routes = ReadonlyMap<string, (exchange: Exchange) => unknown>;

const HEADERS = new Map([
  [
    "content-security-policy",
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
  ["cache-control", "no-store"],
]);

const STATUS_OF: Partial<Record<ErrorCode, number>> = {
  invalid_arguments: 400,
  denied: 403,
  not_found: 404,
  conflict: 409,
  limit_exceeded: 413,
  daemon_unavailable: 503,
};

/**
 * Serves the routes on loopback, and returns their address. The token is the first segment of every path:
 * a cookie would also be sent to every other port of this host.
 */
export async function listen(port: number, routes: Routes): Promise<string> {
  const token = randomBytes(24).toString("base64url");
  const server = createServer(async (request, response) => {
    response.setHeaders(HEADERS);
    try {
      await serve(request, response, token, routes);
    } catch (error) {
      const { code, message, next } = toRigError(error);
      const status = STATUS_OF[code] ?? 500;
      if (response.headersSent) response.end();
      else if (request.headers.accept?.includes("text/html")) sendText(response, status, `${message}\n${next}`);
      else sendJson(response, status, { code, message: `${message} ${next}` });
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    throw new RigError("conflict", `Port ${port} cannot be used: ${messageOf(error)}.`, {
      next: "Leave --port out to take any free one.",
    });
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`;
}

async function serve(request: IncomingMessage, response: ServerResponse, token: string, routes: Routes): Promise<void> {
  const [, given = "", path, query] = /^\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/.exec(request.url ?? "") ?? [];
  if (!isFromOwnPage(request) || !isSame(given, token)) {
    throw new RigError("denied", "This is not the address of rig's page, which is new each time `rigctl ui` starts.", {
      next: "Open the whole address that it printed last.",
    });
  }
  // The page's links are relative, so they need the last slash.
  if (path === undefined) return void response.writeHead(308, { location: `/${token}/` }).end();
  const route = routes.get(`${request.method} ${path}`);
  if (!route) throw new RigError("not_found", "The page has no such part.", { next: "Reload it." });
  const body = request.method === "POST" ? await bodyOf(request) : {};
  const value = await route({ query: new URLSearchParams(query), body, response });
  if (!response.headersSent) sendJson(response, 200, value ?? {});
}

/** The Host check stops DNS rebinding, and the Origin check any other site, also one on this machine. */
function isFromOwnPage({ method, headers: { host, origin }, socket }: IncomingMessage): boolean {
  const ownHost = ["127.0.0.1", "localhost"].some((name) => host === `${name}:${socket.localPort}`);
  return ownHost && (origin === `http://${host}` || (origin === undefined && method === "GET"));
}

function isSame(given: string, token: string): boolean {
  return Buffer.byteLength(given) === token.length && timingSafeEqual(Buffer.from(given), Buffer.from(token));
}

async function bodyOf(request: IncomingMessage): Promise<JsonObject> {
  if (!(Number(request.headers["content-length"]) <= LIMITS.requestBytes)) {
    throw new RigError(
      "limit_exceeded",
      `A request must state its length, of at most ${mebibytes(LIMITS.requestBytes)}.`,
      {
        next: "Send less.",
      },
    );
  }
  const body = parseJson(Buffer.concat(await request.toArray()).toString());
  if (isObject(body)) return body;
  throw new RigError("invalid_arguments", "The request is not a JSON object.", { next: "Reload the page." });
}

function sendJson(response: ServerResponse, status: number, value: unknown): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}

/** For a person who has opened an address. */
function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(text);
}
