import { isObject, type JsonObject, parseJson } from "../json.ts";
import { LIMITS, mebibytes } from "../limits.ts";

// The SDK's constants are repeated here, because importing them loads all of its schemas.
export const LATEST_PROTOCOL = "2025-11-25";
export const PROTOCOLS: readonly string[] = [LATEST_PROTOCOL, "2025-06-18", "2025-03-26", "2024-11-05"];

export const RPC_ERROR = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  resourceNotFound: -32002,
} as const;

export type RequestId = string | number;

export const MAX_ID_BYTES = 256;

/** A request has `id` and `method`, a notification only `method`, and a response only `id`. */
export interface Incoming {
  id?: RequestId;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
}

/** Every response begins like this, so that the shim finds its id without parsing a large result. */
export function responseStart(id: RequestId | null): string {
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},`;
}

export function resultLine(id: RequestId, result: unknown): string {
  return `${responseStart(id)}"result":${JSON.stringify(result)}}\n`;
}

export function errorLine(id: RequestId | null, code: number, message: string, data?: unknown): string {
  return `${responseStart(id)}"error":${JSON.stringify({ code, message, data })}}\n`;
}

/** A notification, or with `id` a request. */
export function messageLine(method: string, params?: unknown, id?: RequestId): string {
  return `${JSON.stringify({ jsonrpc: "2.0", method, params, id })}\n`;
}

/** The message on a client's line, the error line that refuses it, or undefined for a blank line. */
export function readIncoming(line: Buffer): Incoming | string | undefined {
  const text = line.toString().trim();
  if (text === "") return undefined;
  const value = parseJson(text);
  if (value === undefined) return errorLine(null, RPC_ERROR.parse, "Parse error: the line is not JSON.");
  const id = isObject(value) && (typeof value.id === "string" || typeof value.id === "number") ? value.id : null;
  const fault = faultOf(value, id);
  return fault ? errorLine(id, RPC_ERROR.invalidRequest, `Invalid request: ${fault}.`) : (value as Incoming);
}

function faultOf(value: unknown, id: RequestId | null): string | undefined {
  if (!isObject(value)) return "each line must be one JSON object; MCP has no batches";
  if (value.method === undefined && ("result" in value || "error" in value)) return undefined;
  if (typeof value.method !== "string") return "it has no method";
  if (id === null && value.id !== undefined) return "its id must be a string or a number";
  if (typeof id === "string" && Buffer.byteLength(id) > MAX_ID_BYTES)
    return `its id is over ${MAX_ID_BYTES} bytes long`;
  if (value.params != null && !isObject(value.params)) return "its params must be an object";
  return isTooDeep(value) ? `it is nested more than ${LIMITS.requestDepth} levels deep` : undefined;
}

export function isTooDeep(value: unknown, room: number = LIMITS.requestDepth): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || Object.values(value).some((member) => isTooDeep(member, room - 1));
}

/** Refuses a line past the size limit. Clients put the id before the params or last, so it is sought at both ends. */
export function tooLargeLine(head: Buffer, tail: Buffer): string {
  const id = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`;
  const found =
    new RegExp(String.raw`^\s*\{[^{]*?${id}`).exec(head.toString("utf8", 0, 512)) ??
    new RegExp(String.raw`${id}[^{}]*\}\s*$`).exec(tail.subarray(-512).toString());
  const message = `Invalid request: it is larger than ${mebibytes(LIMITS.requestBytes)}.`;
  return errorLine((parseJson(found?.[1] ?? "") as RequestId | undefined) ?? null, RPC_ERROR.invalidRequest, message);
}
