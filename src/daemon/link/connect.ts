import { LinkError } from "./errors.ts";
import type { HttpTarget } from "./http.ts";
import { Link } from "./link.ts";
import { SseTransport } from "./sse.ts";
import { type StreamTarget, StreamTransport } from "./stream.ts";
import { StreamableTransport } from "./streamable.ts";
import type { Transport, TransportEvents } from "./transport.ts";

/** What a server that only has the older transport answers to a POST. */
const NOT_STREAMABLE = [400, 404, 405];

/** Each of these resolves after the handshake, and rejects with `LinkError` if that takes over `timeoutMs`. */
export function connectStreamable(target: HttpTarget, timeoutMs: number): Promise<Link> {
  return connect((events) => new StreamableTransport(target, events), timeoutMs);
}

export function connectSse(target: HttpTarget, timeoutMs: number): Promise<Link> {
  return connect((events) => new SseTransport(target, events), timeoutMs);
}

export function connectStream(target: StreamTarget, timeoutMs: number): Promise<Link> {
  return connect((events) => new StreamTransport(target, events), timeoutMs);
}

/** For a URL whose transport is not known. */
export async function connectHttp(target: HttpTarget, timeoutMs: number): Promise<Link> {
  try {
    return await connectStreamable(target, timeoutMs);
  } catch (error) {
    if (!(error instanceof LinkError && NOT_STREAMABLE.includes(error.status ?? 0))) throw error;
    return connectSse(target, timeoutMs);
  }
}

async function connect(open: (events: TransportEvents) => Transport, timeoutMs: number): Promise<Link> {
  const link = new Link(open);
  const deadline = new AbortController();
  const late = new LinkError(`no answer within ${timeoutMs} ms`, { delivered: false });
  const timer = setTimeout(() => deadline.abort(late), timeoutMs);
  try {
    await link.initialize(deadline.signal);
    return link;
  } catch (error) {
    link.close();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
