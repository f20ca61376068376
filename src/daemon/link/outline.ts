import { parseJson } from "../../common/json.ts";

/** Small enough that a piece's text is made in V8's young generation, where it costs next to nothing. */
const PIECE_BYTES = 64 * 1024;
const BACKSLASH = "\\".charCodeAt(0);
const BARE_CHARACTERS = " \n\r\t0123456789.+-Etruefalsn";

export type Span = readonly [from: number, to: number];

/** Where each member's value lies in a JSON-RPC message, and in its `result`. */
export interface Outline {
  readonly envelope: Map<string, Span>;
  readonly result: Map<string, Span>;
  /** False if it has a bare word that JSON lacks, such as the NaN that Python writes. */
  readonly wellFormed: boolean;
}

/** Finds the members in one pass, with no parsing and no copy. Undefined if the bytes are not one whole object. */
export function outline(parts: readonly Buffer[]): Outline | undefined {
  const found = [new Map<string, Span>(), new Map<string, Span>()] as const;
  const open: ({ key: string; from: number } | undefined)[] = [];
  let depth = 0;
  let stringFrom = 0;
  let inString = false;
  let escaped = false;
  let wellFormed = true;
  let offset = 0;
  for (const text of pieces(parts)) {
    // A piece may end between a backslash and the character that it escapes.
    const start: number = escaped ? 1 : 0;
    escaped = false;
    for (let at = start; at < text.length; at++) {
      if (inString) {
        const quote = closingQuote(text, at);
        inString = quote < 0;
        if (inString) escaped = isEscaped(text, text.length, at);
        at = inString ? text.length : quote;
        continue;
      }
      const character = text[at];
      if (character === '"') {
        inString = true;
        stringFrom = offset + at;
      } else if (character === "{" || character === "[") {
        depth++;
      } else if (character === ":") {
        if (depth === 1 || (depth === 2 && open[0]?.key === "result")) {
          open[depth - 1] = { key: String(parseJson(textAt(parts, [stringFrom, offset + at]))), from: offset + at + 1 };
        }
      } else if (character === "," || character === "}" || character === "]") {
        const member = depth <= 2 ? open[depth - 1] : undefined;
        if (member) {
          found[depth - 1]?.set(member.key, [member.from, offset + at]);
          open[depth - 1] = undefined;
        }
        if (character !== "," && --depth === 0)
          return character === "}" ? { envelope: found[0], result: found[1], wellFormed } : undefined;
      } else if (!BARE_CHARACTERS.includes(character as string)) {
        wellFormed = false;
      }
    }
    offset += text.length;
  }
  return undefined;
}

/** The bytes of a span, as views into the parts. */
export function partsAt(parts: readonly Buffer[], [from, to]: Span): Buffer[] {
  const views: Buffer[] = [];
  let offset = 0;
  for (const part of parts) {
    if (offset >= to) break;
    if (offset + part.length > from) views.push(part.subarray(Math.max(0, from - offset), to - offset));
    offset += part.length;
  }
  return views;
}

export function textAt(parts: readonly Buffer[], span: Span): string {
  return Buffer.concat(partsAt(parts, span)).toString();
}

/** As Latin-1, so that each character is one byte. */
function* pieces(parts: readonly Buffer[]): Generator<string> {
  for (const part of parts) {
    for (let at = 0; at < part.length; at += PIECE_BYTES) yield part.toString("latin1", at, at + PIECE_BYTES);
  }
}

function closingQuote(text: string, from: number): number {
  let quote = text.indexOf('"', from);
  while (quote >= 0 && isEscaped(text, quote, from)) quote = text.indexOf('"', quote + 1);
  return quote;
}

function isEscaped(text: string, position: number, from: number): boolean {
  let at = position;
  while (at > from && text.charCodeAt(at - 1) === BACKSLASH) at--;
  return (position - at) % 2 === 1;
}
