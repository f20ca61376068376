import { STATUS_CODES } from "node:http";
import { urlToHttpOptions } from "node:url";
import { createParser, type EventSourceMessage } from "eventsource-parser";
import type { Dispatcher } from "undici";
// The package's main module would load all of fetch as well.
import Pool from "undici/lib/dispatcher/pool.js";
import { errnoOf, messageOf } from "../../common/errors.ts";
import { LIMITS, mebibytes } from "../../common/limits.ts";
import { joinParts } from "../../common/lines.ts";
import { LinkError } from "./errors.ts";
import type { Delivery } from "./transport.ts";

/** Under every common server's own limit: a request that meets a closing socket has an unknown outcome. */
const IDLE_SOCKET_MS = 3000;
/** Closing the pool does not end a socket that is still connecting. */
const CONNECT_MS = 60_000;
const ABANDONED = new Error("rig gave up on the request");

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
  /** With names in lower case. */
  headers?: Record<string, string>;
  body?: string;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: Record<string, string | string[] | undefined>;
}

/** Takes a response's body. What `data` throws fails the request. */
export interface BodyReader {
  data(chunk: Buffer): void;
  end(): void;
}

/** Keep-alive requests to one server. It follows no redirect, uses no proxy, and knows whether a request left. */
export class HttpClient {
  private readonly pool: Pool;
  private readonly path: string;
  private readonly headers: Record<string, string> = {};

  constructor({ url, headers = {}, socketPath }: HttpTarget) {
    const address = new URL(url);
    const { path, auth } = urlToHttpOptions(address);
    this.path = path as string;
    if (auth) this.headers.authorization = `Basic ${Buffer.from(auth).toString("base64")}`;
    for (const [name, value] of Object.entries(headers)) this.headers[name.toLowerCase()] = value;
    this.pool = new Pool(address.origin, {
      socketPath,
      autoSelectFamily: true,
      keepAliveTimeout: IDLE_SOCKET_MS,
      keepAliveMaxTimeout: IDLE_SOCKET_MS,
      connectTimeout: CONNECT_MS,
      // A call may take hours, and callers have limits of their own.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  }

  /**
   * A body that `respond` gives no reader for is dropped. `failed` is called at most once, also for a response
   * that is cut short, and never before this returns or after `abandon`.
   */
  send(
    { method, path = this.path, headers, body }: HttpRequest,
    respond: (response: HttpResponse) => BodyReader | undefined,
    failed: (error: LinkError) => void,
  ): Delivery {
    let over = false;
    let exchange: Dispatcher.DispatchController | undefined;
    let reader: BodyReader | undefined;
    const delivery = {
      delivered: false,
      abandon(): void {
        over = true;
        exchange?.abort(ABANDONED);
      },
    };
    const fail = (cause: Error): void => {
      const message = messageOf(cause) || (errnoOf(cause) ?? "the connection failed");
      if (!over) failed(new LinkError(message, { delivered: delivery.delivered, cause }));
      over = true;
    };
    this.pool.dispatch(
      // The pool may send an idempotent request again.
      { method, path, body, headers: { ...this.headers, ...headers }, idempotent: false },
      {
        // On a connected socket, just before the first byte is written.
        onRequestStart(controller) {
          exchange = controller;
          if (over) controller.abort(ABANDONED);
          else delivery.delivered = true;
        },
        onResponseStart(_controller, status, headers) {
          if (status >= 200) reader = respond({ status, headers });
        },
        onResponseData: (_controller, chunk) => reader?.data(chunk),
        onResponseEnd: () => reader?.end(),
        onResponseError: (_controller, cause) => queueMicrotask(() => fail(cause)),
      },
    );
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
        ({ status }) =>
          readBody((body) => {
            settled();
            resolve({ status, body: joinParts(body) });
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
    this.pool.destroy().catch(() => {});
  }
}

const tooLarge = (): Error => new Error(`the answer is larger than ${mebibytes(LIMITS.backendMessageBytes)}`);

export function readBody(done: (body: Buffer[]) => void): BodyReader {
  const parts: Buffer[] = [];
  let size = 0;
  return {
    data(chunk) {
      parts.push(chunk);
      size += chunk.length;
      if (size > LIMITS.backendMessageBytes) throw tooLarge();
    },
    end: () => done(parts),
  };
}

export function isEventStream({ headers }: HttpResponse): boolean {
  return String(headers["content-type"]).startsWith("text/event-stream");
}

/** Reads server-sent events. Latin-1 carries the bytes through the parser unchanged, and costs no decoding. */
export function readEvents(onEvent: (name: string, data: Buffer) => void, end: () => void): BodyReader {
  let unfinished = 0;
  const parser = createParser({
    onEvent({ event, data }: EventSourceMessage): void {
      unfinished = 0;
      onEvent(event ?? "message", Buffer.from(data, "latin1"));
    },
  });
  return {
    data(chunk) {
      unfinished += chunk.length;
      if (unfinished > LIMITS.backendMessageBytes) throw tooLarge();
      parser.feed(chunk.toString("latin1"));
    },
    end,
  };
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
  return new LinkError(`HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim(), { delivered: !refused, status });
}
