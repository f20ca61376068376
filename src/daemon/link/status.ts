import { STATUS_CODES } from "node:http";
import { LinkError } from "./errors.ts";

/** Statuses that a server gives before it looks at what a request asks for. */
const REFUSALS = [401, 403, 405, 406, 411, 413, 415, 429, 431];
const MAX_LOCATION_LENGTH = 300;

/** Servers built on the TypeScript SDK's examples answer an unknown session with 400. */
export function isSessionGone(status: number, body: Buffer): boolean {
  const text = body.toString();
  if (status === 400) return /\b(no valid|invalid|unknown|missing) (mcp-)?session[ -]id/i.test(text);
  return status === 404 && (!text.includes('"jsonrpc"') || /session/i.test(text));
}

/**
 * The failure that an HTTP status stands for. An empty 404 proves nothing: JetBrains IDEs end a running
 * call with one when they drop its session. The body is left out, since servers echo credentials in it.
 */
export function statusError(status: number, body: Buffer): LinkError {
  const refused = REFUSALS.includes(status) || (isSessionGone(status, body) && body.length > 0);
  return new LinkError(statusLine(status), { delivered: !refused, status });
}

/** A server may redirect after it has acted. The address is shown without its login, query and parameters. */
export function redirectError(status: number, location: URL | null): LinkError {
  const address = location?.host ? `${location.protocol}//${location.host}${location.pathname.split(";", 1)[0]}` : "";
  const where = address.slice(0, MAX_LOCATION_LENGTH) || "no usable address";
  return new LinkError(`${statusLine(status)} to ${where}`, { delivered: true, status });
}

export const isRedirect = (status = 0): boolean => status >= 300 && status < 400;

const statusLine = (status: number): string => `HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
