import { isObject, parseJson } from "../../common/json.ts";
import { joinParts, sizeOf } from "../../common/lines.ts";
import { RPC_ERROR } from "../../common/rpc.ts";
import { RawJson } from "../model/reply.ts";
import { outline, partsAt, type Span, textAt } from "./outline.ts";
import type { Message } from "./transport.ts";

/** Below this size, parsing a message is as cheap as finding its members. */
const PARSE_BELOW_BYTES = 32 * 1024;
const HUGE_BYTES = 512 * 1024;
const HEAD_BYTES = 256;
const [CR, LF, SPACE] = [0x0d, 0x0a, 0x20];

/** A number with this many digits may not survive parsing. */
const LONG_NUMBER = /[:,[]\s*-?\d{16}/;

/** The messages in one body, line or event; none if it is not JSON-RPC. A large result is left unparsed. */
export function decodeMessages(parts: Buffer[]): Message[] {
  const small = sizeOf(parts) < PARSE_BELOW_BYTES ? joinParts(parts).toString() : undefined;
  const raw = small === undefined || LONG_NUMBER.test(small) ? rawResult(parts) : undefined;
  if (raw) return [raw];
  const value = parseJson(small ?? joinParts(parts).toString());
  return value === undefined ? brokenAnswer(parts) : [value].flat().filter(isMessage);
}

/** Servers print log lines among their messages, and some of those are JSON too. */
function isMessage(value: unknown): value is Message {
  if (!isObject(value)) return false;
  return value.method === undefined ? "result" in value || "error" in value : typeof value.method === "string";
}

/** An answer that is not JSON still ends its request, if it can be told which. */
function brokenAnswer(parts: Buffer[]): Message[] {
  const envelope = outline(parts)?.envelope;
  const id = envelope?.has("result") && envelope.get("id");
  const error = { code: RPC_ERROR.parse, message: "its answer is not valid JSON" };
  return id ? [{ id: parseJson(textAt(parts, id)) as number, error }] : [];
}

function rawResult(parts: Buffer[]): Message | undefined {
  const found = outline(parts);
  const [id, span] = [found?.envelope.get("id"), found?.envelope.get("result")];
  if (!found?.wellFormed || !id || !span || found.result.size === 0) return undefined;
  if (span[1] - span[0] > HUGE_BYTES) collectGarbageLessOften();
  const result = partsAt(parts, span);
  // Line breaks in JSON can only be white space, and would split the line that goes to the agent.
  for (const part of result) {
    for (const lineBreak of [CR, LF]) {
      for (let at = part.indexOf(lineBreak); at >= 0; at = part.indexOf(lineBreak, at)) part[at] = SPACE;
    }
  }
  const head = ([from, to]: Span): string => textAt(parts, [from, Math.min(to, from + HEAD_BYTES)]).trim();
  const heads = new Map([...found.result].map(([key, member]) => [key, head(member)]));
  return { id: parseJson(textAt(parts, id)) as number, result: new RawJson(result, heads) };
}

/**
 * Buffers count against V8's heap limit, which in so small a heap means a full collection for every few
 * megabytes relayed. Not set at start-up, since any flag makes Node compile its own modules anew.
 */
function collectGarbageLessOften(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=400");
}
