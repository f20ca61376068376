import { urlToHttpOptions } from "node:url";
import type { Dispatcher } from "undici";
// The package's main module would load all of fetch as well.
import Pool from "undici/lib/dispatcher/pool.js";
import { errnoOf, messageOf } from "../../common/errors.ts";
import { type BodyReader, inflating } from "./body.ts";
import { LinkError, OutOfDescriptorsError } from "./errors.ts";
import { isRedirect, redirectError } from "./status.ts";
import type { Delivery } from "./transport.ts";

/** Under every common server's own limit: a request that meets a closing socket has an unknown outcome. */
const IDLE_SOCKET_MS = 3000;
/** Closing the pool does not end a socket that is still connecting. */
const CONNECT_MS = 60_000;
/** The redirects that keep a request's method and body. */
const FOLLOWED = [307, 308];
const MAX_REDIRECTS = 5;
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
  /** It does no harm if it arrives twice, so it may follow a redirect. */
  repeatable?: boolean;
}

export interface HttpResponse {
  readonly status: number;
  /** Where it came from, after redirects. */
  readonly path: string;
  readonly headers: Record<string, string | string[] | undefined>;
}

/** Keep-alive requests to one origin. It uses no proxy, and knows whether a request left. */
export class HttpClient {
  private readonly pool: Pool;
  private readonly origin: string;
  private readonly path: string;
  /** Where each method and path was last redirected. Calls go straight there, and so never need a second sending. */
  private readonly moved = new Map<string, string>();
  private readonly headers: Record<string, string> = {};

  constructor({ url, headers = {}, socketPath }: HttpTarget) {
    const address = new URL(url);
    const { path, auth } = urlToHttpOptions(address);
    this.origin = address.origin;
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
    { method, path: named = this.path, headers, body, repeatable }: HttpRequest,
    respond: (response: HttpResponse) => BodyReader | undefined,
    failed: (error: LinkError) => void,
  ): Delivery {
    const route = `${method} ${named}`;
    let over = false;
    let exchange: Dispatcher.DispatchController | undefined;
    let inflation: AbortController | undefined;
    const delivery = {
      delivered: false,
      abandon(): void {
        over = true;
        exchange?.abort(ABANDONED);
        inflation?.abort();
      },
    };
    const fail = (cause: unknown): void => {
      if (over) return;
      delivery.abandon();
      failed(asLinkError(cause, delivery.delivered));
    };
    const read = (response: HttpResponse): BodyReader | undefined => {
      const reader = respond(response);
      const encoding = String(response.headers["content-encoding"] || "identity").toLowerCase();
      if (!reader || encoding === "identity") return reader;
      inflation = new AbortController();
      return inflating(encoding, reader, inflation.signal, fail);
    };
    const redirect = ({ status, path, headers }: HttpResponse, redirects: number): BodyReader => {
      const location = headers.location ? URL.parse(String(headers.location), this.origin + path) : null;
      const stays = location?.origin === this.origin && FOLLOWED.includes(status) && redirects < MAX_REDIRECTS;
      if (stays) this.moved.set(route, location.pathname + location.search);
      if (!stays || !repeatable) throw redirectError(status, location);
      return { data() {}, end: () => dispatch(redirects + 1) };
    };
    const dispatch = (redirects: number): void => {
      const path = this.moved.get(route) ?? named;
      let reader: BodyReader | undefined;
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
            const response = { status, path, headers };
            if (status >= 200) reader = isRedirect(status) ? redirect(response, redirects) : read(response);
          },
          onResponseData: (_controller, chunk) => reader?.data(chunk),
          onResponseEnd: () => reader?.end(),
          onResponseError: (_controller, cause) => queueMicrotask(() => fail(cause)),
        },
      );
    };
    dispatch(0);
    return delivery;
  }

  close(): void {
    this.pool.destroy().catch(() => {});
  }
}

function asLinkError(cause: unknown, delivered: boolean): LinkError {
  if (cause instanceof LinkError) return cause;
  if (!delivered && isOutOfDescriptors(cause)) return new OutOfDescriptorsError(cause);
  return new LinkError(messageOf(cause) || (errnoOf(cause) ?? "the connection failed"), { delivered, cause });
}

/** A host with several addresses fails with one error for each. */
function isOutOfDescriptors(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.some(isOutOfDescriptors);
  // EBUSY is how glibc's lookup of a name says so.
  return ["EMFILE", "ENFILE", "EBUSY"].includes(errnoOf(error) ?? "");
}

export function isEventStream({ headers }: HttpResponse): boolean {
  return String(headers["content-type"]).startsWith("text/event-stream");
}
