import { isObject, parseJson } from "../../common/json.ts";
import { RawJson } from "../model/reply.ts";
import type { Message } from "./transport.ts";

/** Below this size, parsing a message is as cheap as finding its members. */
const PARSE_BELOW_BYTES = 32 * 1024;
const WALK_BYTES = 256;
const MAX_WINDOW_BYTES = 32 * 1024;

const byteOf = (character: string): number => character.charCodeAt(0);
const QUOTE = byteOf('"');
const BACKSLASH = byteOf("\\");
const COMMA = byteOf(",");
const COLON = byteOf(":");
const SPACE = byteOf(" ");
const OPEN_OBJECT = byteOf("{");
const CLOSE_OBJECT = byteOf("}");
const OPEN_ARRAY = byteOf("[");
const CLOSE_ARRAY = byteOf("]");

/** The messages in one body, line or event; none if it is not JSON-RPC. A large result is left unparsed. */
export function decodeMessages(bytes: Buffer): Message[] {
  const large = bytes.length >= PARSE_BELOW_BYTES ? largeResult(bytes) : undefined;
  if (large) return [large];
  const value = parseJson(bytes.toString());
  return (Array.isArray(value) ? value : [value]).filter(isObject);
}

function largeResult(bytes: Buffer): Message | undefined {
  const [envelope, members] = scanEnvelope(bytes) ?? [];
  const [id, result] = [envelope?.get("id"), envelope?.get("result")];
  if (!id || !members || result?.[0] !== OPEN_OBJECT) return undefined;
  // Line breaks in JSON can only be white space, and would split the line that goes to the agent.
  for (const lineBreak of [0x0a, 0x0d]) {
    for (let at = result.indexOf(lineBreak); at >= 0; at = result.indexOf(lineBreak, at)) result[at] = SPACE;
  }
  return { id: parseJson(id.toString()) as number, result: new RawJson(result, members) };
}

type Members = Map<string, Buffer>;

/** The members of a message and of its `result`, in one pass; undefined if it is not one whole object. */
function scanEnvelope(bytes: Buffer): [envelope: Members, result: Members] | undefined {
  const found: [Members, Members] = [new Map(), new Map()];
  const open: ({ key: string; from: number } | undefined)[] = [];
  let depth = 0;
  let stringFrom = 0;
  let stringTo = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      stringFrom = at;
      at = closingQuote(bytes, at);
      stringTo = at + 1;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      depth++;
    } else if (byte === COLON) {
      if (depth === 1 || (depth === 2 && open[0]?.key === "result")) {
        open[depth - 1] = { key: String(parseJson(bytes.toString("utf8", stringFrom, stringTo))), from: at + 1 };
      }
    } else if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
      const member = depth <= 2 ? open[depth - 1] : undefined;
      if (member) {
        found[depth - 1]?.set(member.key, trim(bytes, member.from, at));
        open[depth - 1] = undefined;
      }
      if (byte !== COMMA && --depth === 0) return byte === CLOSE_OBJECT ? found : undefined;
    }
  }
  return undefined;
}

/** Short strings are walked. Long ones are searched as text, a window at a time, which is six times as fast. */
function closingQuote(bytes: Buffer, opening: number): number {
  let at = opening + 1;
  for (const stop = Math.min(bytes.length, at + WALK_BYTES); at < stop; at++) {
    if (bytes[at] === QUOTE) return at;
    if (bytes[at] === BACKSLASH) at++;
  }
  for (let size = WALK_BYTES; at < bytes.length; at += size) {
    size = Math.min(2 * size, MAX_WINDOW_BYTES);
    const window = bytes.toString("latin1", at, at + size);
    for (let quote = window.indexOf('"'); quote >= 0; quote = window.indexOf('"', quote + 1)) {
      let backslashes = 0;
      while (bytes[at + quote - backslashes - 1] === BACKSLASH) backslashes++;
      if (backslashes % 2 === 0) return at + quote;
    }
  }
  return bytes.length;
}

function trim(bytes: Buffer, start: number, end: number): Buffer {
  let [from, to] = [start, end];
  while (from < to && (bytes[from] as number) <= SPACE) from++;
  while (to > from && (bytes[to - 1] as number) <= SPACE) to--;
  return bytes.subarray(from, to);
}
