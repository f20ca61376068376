import { parseJson } from "../../common/json.ts";
import { HEAD_LENGTH } from "../model/reply.ts";

/** Small enough that a piece's text is made in V8's young generation, where it costs next to nothing. */
const PIECE_BYTES = 64 * 1024;
/** A longer key is none that rig looks for. */
const KEY_BYTES = 1024;
const BACKSLASH = "\\".charCodeAt(0);
const BARE_CHARACTERS = " \n\r\t0123456789.+-Etruefalsn";

/** Where a member's value lies, and how it begins. */
export interface Member {
  readonly from: number;
  readonly to: number;
  readonly head: string;
}

/**
 * Finds the members of a JSON-RPC message, and of its `result`, while its bytes arrive. It parses nothing and keeps
 * no chunk, and reads the bytes as Latin-1, so that each character is one byte.
 */
export class Outline {
  readonly envelope = new Map<string, Member>();
  readonly result = new Map<string, Member>();
  /** False if it has a bare word that JSON lacks, such as the NaN that Python writes. */
  wellFormed = true;
  private closedBy: string | undefined;
  private readonly open: ({ key: string; from: number; head: string } | undefined)[] = [];
  private depth = 0;
  private stringFrom = 0;
  private inString = false;
  private escaped = false;
  private offset = 0;
  /** The text just before `offset`, where a key may have begun. */
  private behind = "";

  /** Whether the bytes so far are one whole object. */
  get isWhole(): boolean {
    return this.closedBy === "}";
  }

  scan(chunk: Buffer): void {
    for (let at = 0; at < chunk.length && !this.closedBy; at += PIECE_BYTES) {
      const text = chunk.toString("latin1", at, at + PIECE_BYTES);
      for (const member of this.open) if (member) member.head += text.slice(0, HEAD_LENGTH - member.head.length);
      this.scanPiece(text);
      this.offset += text.length;
      this.behind = (this.behind + text.slice(-KEY_BYTES)).slice(-KEY_BYTES);
    }
  }

  private scanPiece(text: string): void {
    // A piece may end between a backslash and the character that it escapes.
    const start = this.escaped ? 1 : 0;
    this.escaped = false;
    for (let at = start; at < text.length; at++) {
      if (this.inString) {
        const quote = closingQuote(text, at);
        this.inString = quote < 0;
        if (this.inString) this.escaped = isEscaped(text, text.length, at);
        at = this.inString ? text.length : quote;
        continue;
      }
      const character = text[at];
      if (character === '"') {
        this.inString = true;
        this.stringFrom = this.offset + at;
      } else if (character === "{" || character === "[") {
        this.depth++;
      } else if (character === ":") {
        if (this.depth === 1 || (this.depth === 2 && this.open[0]?.key === "result")) this.openMember(text, at);
      } else if (character === "," || character === "}" || character === "]") {
        if (this.depth <= 2) this.closeMember(this.offset + at);
        if (character === "," || --this.depth !== 0) continue;
        this.closedBy = character;
        return;
      } else if (!BARE_CHARACTERS.includes(character as string)) {
        this.wellFormed = false;
      }
    }
  }

  private openMember(text: string, colon: number): void {
    const from = this.stringFrom - this.offset;
    const key = from < 0 ? this.behind.slice(from) + text.slice(0, colon) : text.slice(from, colon);
    const head = text.slice(colon + 1, colon + 1 + HEAD_LENGTH);
    this.open[this.depth - 1] = { key: String(parseJson(asUtf8(key))), from: this.offset + colon + 1, head };
  }

  private closeMember(to: number): void {
    const member = this.open[this.depth - 1];
    if (!member) return;
    const { key, from, head } = member;
    (this.depth === 1 ? this.envelope : this.result).set(key, {
      from,
      to,
      head: asUtf8(head.slice(0, to - from)).trim(),
    });
    this.open[this.depth - 1] = undefined;
  }
}

/** The bytes of a member's value, as views into the parts. */
export function partsAt(parts: readonly Buffer[], { from, to }: Member): Buffer[] {
  const views: Buffer[] = [];
  let offset = 0;
  for (const part of parts) {
    if (offset >= to) break;
    if (offset + part.length > from) views.push(part.subarray(Math.max(0, from - offset), to - offset));
    offset += part.length;
  }
  return views;
}

const asUtf8 = (latin1: string): string => Buffer.from(latin1, "latin1").toString();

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
