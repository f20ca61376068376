import http, { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { urlToHttpOptions } from "node:url";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import { errnoOf, messageOf } from "../../common/errors.ts";
import { LIMITS, mebibytes } from "../../common/limits.ts";
import { joinParts } from "../../common/lines.ts";
import { LinkError } from "./errors.ts";
import type { Delivery } from "./transport.ts";

/** Under every common server's own limit: a request that meets a closing socket has an unknown outcome. */
const IDLE_SOCKET_MS = 3000;

export interface HttpTarget {
  url: string;
  headers?: Record<string, string>;
  /** Dials this Unix socket in place of the URL's host. */
  socketPath?: string;
  /** False once the server's process has ended, after which its port may be another program's. */
  isThere?(): boolean;
}

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE";
  /** With its query; the target's own by default. */
  path?: string;
  headers?: OutgoingHttpHeaders;
  body?: string;
}

/** Keep-alive requests to one server. It follows no redirect, uses no proxy, and knows whether a request left. */
export class HttpClient {
  private readonly protocol: typeof http;
  private readonly options: http.RequestOptions;
  private readonly agent: http.Agent;

  constructor(private readonly target: HttpTarget) {
    const url = new URL(target.url);
    this.protocol = url.protocol === "https:" ? (process.getBuiltinModule("node:https") as never) : http;
    this.agent = new this.protocol.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS, autoSelectFamily: true } as never);
    const { hostname, port, path, auth } = urlToHttpOptions(url);
    this.options = { hostname, port, path, auth, socketPath: target.socketPath, agent: this.agent };
  }

  /** `failed` is called at most once, also for a response that is cut short, and never after `abandon`. */
  send(
    request: HttpRequest,
    respond: (response: IncomingMessage) => void,
    failed: (error: LinkError) => void,
  ): Delivery {
    const outgoing: ClientRequest = this.protocol.request({
      ...this.options,
      method: request.method,
      path: request.path ?? this.options.path,
      headers: { ...this.target.headers, ...request.headers },
    });
    let over = false;
    const delivery = {
      delivered: false,
      abandon(): void {
        over = true;
        outgoing.destroy();
      },
    };
    const fail = (cause: unknown): void => {
      if (over) return;
      over = true;
      const message = messageOf(cause) || (errnoOf(cause) ?? "the connection failed");
      failed(new LinkError(message, { delivered: delivery.delivered, cause }));
    };
    outgoing.on("socket", (socket) => {
      if (!socket.connecting) delivery.delivered = !socket.destroyed;
      else socket.once("connect", () => Object.assign(delivery, { delivered: true }));
    });
    outgoing.on("error", fail);
    outgoing.on("response", (response) => respond(response.on("error", fail)));
    outgoing.end(request.body);
    return delivery;
  }

  /** One whole exchange. Rejects with `LinkError`, or with the signal's reason. */
  fetch(request: HttpRequest, signal: AbortSignal): Promise<{ status: number; body: Buffer }> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const abort = (): void => {
        delivery.abandon();
        reject(signal.reason);
      };
      const settled = (): void => signal.removeEventListener("abort", abort);
      const delivery = this.send(
        request,
        (response) =>
          readBody(response, (body) => {
            settled();
            resolve({ status: response.statusCode ?? 0, body: joinParts(body) });
          }),
        (error) => {
          settled();
          reject(error);
        },
      );
      signal.addEventListener("abort", abort, { once: true });
    });
  }

  close(): void {
    this.agent.destroy();
  }
}

const tooLarge = (): Error => new Error(`the answer is larger than ${mebibytes(LIMITS.backendMessageBytes)}`);

export function readBody(response: IncomingMessage, done: (body: Buffer[]) => void): void {
  const parts: Buffer[] = [];
  let size = 0;
  response.on("data", (chunk: Buffer) => {
    parts.push(chunk);
    size += chunk.length;
    if (size > LIMITS.backendMessageBytes) response.destroy(tooLarge());
  });
  response.on("end", () => done(parts));
}

export function isEventStream(response: IncomingMessage): boolean {
  return response.headers["content-type"]?.startsWith("text/event-stream") === true;
}

/** Reads server-sent events. Latin-1 carries the bytes through the parser unchanged, and costs no decoding. */
export function readEvents(response: IncomingMessage, onEvent: (name: string, data: Buffer) => void): void {
  let unfinished = 0;
  const parser = createParser({
    onEvent({ event, data }: EventSourceMessage): void {
      unfinished = 0;
      onEvent(event ?? "message", Buffer.from(data, "latin1"));
    },
  });
  response.on("data", (chunk: Buffer) => {
    unfinished += chunk.length;
    if (unfinished > LIMITS.backendMessageBytes) response.destroy(tooLarge());
    else parser.feed(chunk.toString("latin1"));
  });
}

/** Statuses that a server gives before it looks at what a request asks for. */
const REFUSALS = [401, 403, 405, 406, 411, 413, 415, 429, 431];

/** Servers built on the TypeScript SDK's examples answer an unknown session with 400. */
export function isSessionGone(status: number, body: Buffer[]): boolean {
  const text = body.join("");
  if (status === 400) return /\b(no valid|invalid|unknown|missing) (mcp-)?session[ -]id/i.test(text);
  return status === 404 && (!text.includes('"jsonrpc"') || /session/i.test(text));
}

/**
 * The failure that an HTTP status stands for. An empty 404 proves nothing: JetBrains IDEs end a running
 * call with one when they drop its session. The body is left out, since servers echo credentials in it.
 */
export function statusError(status: number, body: Buffer[]): LinkError {
  const refused = status < 400 || REFUSALS.includes(status) || (isSessionGone(status, body) && body.length > 0);
  return new LinkError(`HTTP ${status} ${http.STATUS_CODES[status] ?? ""}`.trim(), { delivered: !refused, status });
}
