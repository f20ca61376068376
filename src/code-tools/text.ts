import { readFileSync, statSync } from "node:fs";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Position, Range } from "./provider.ts";

/** A larger file is data or generated, and is neither searched nor edited. */
export const MAX_SOURCE_BYTES = 16 * 1024 * 1024;

/** In code, whatever is neither ASCII nor blank belongs to a name. Unicode's own classes take milliseconds to compile. */
export const WORD_CHARACTER = String.raw`(?:[\w$]|[^\s\0-\x7f])`;
const WORDS = new RegExp(`#?${WORD_CHARACTER}+`, "g");
const AFTER_WORD = new RegExp(`(?<=${WORD_CHARACTER})`, "y");
const BEFORE_WORD = new RegExp(WORD_CHARACTER, "y");
const COMMENT = /^\s*(\/\/|\/?\*|#\s)|\s(\/\/|#)\s/;

/** The bytes of a regular file of a size that rig reads, if there is one. */
export function readSource(file: string): Buffer | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_SOURCE_BYTES ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

/** Without the byte-order mark, as positions count. */
export const decode = (bytes: Buffer): string => new TextDecoder().decode(bytes);

export const hasByteOrderMark = (bytes: Buffer): boolean => bytes.toString("utf8", 0, 3) === "\uFEFF";

export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Where `name` stands and is not part of a longer one. A pattern made for each name would take far longer to compile. */
export function wordOffsets(text: string, name: string): number[] {
  const offsets: number[] = [];
  for (let at = name ? text.indexOf(name) : -1; at >= 0; at = text.indexOf(name, at + 1)) {
    AFTER_WORD.lastIndex = at;
    BEFORE_WORD.lastIndex = at + name.length;
    if (!AFTER_WORD.test(text) && !BEFORE_WORD.test(text)) offsets.push(at);
  }
  return offsets;
}

export const comparePositions = (a: Position, b: Position): number => a.line - b.line || a.character - b.character;

export function contains({ start, end }: Range, position: Position): boolean {
  return comparePositions(start, position) <= 0 && comparePositions(position, end) <= 0;
}

/** A file's text, addressed by position. */
export class SourceText {
  readonly document: TextDocument;

  constructor(readonly text: string) {
    this.document = TextDocument.create("", "", 0, text);
  }

  static of(file: string): SourceText | undefined {
    const bytes = readSource(file);
    return bytes && new SourceText(decode(bytes));
  }

  /** Without its line end. */
  line(line: number): string {
    const whole = this.document.getText({ start: { line, character: 0 }, end: { line: line + 1, character: 0 } });
    return whole.replace(/\r?\n$|\r$/, "");
  }

  /** The part of its line that precedes a position. */
  before({ line, character }: Position): string {
    return this.line(line).slice(0, character);
  }

  /** The rest of its line. */
  after({ line, character }: Position): string {
    return this.line(line).slice(character);
  }

  /** By the look of its line alone. */
  seemsComment(position: Position): boolean {
    return COMMENT.test(this.before(position));
  }

  /** A line from its first character that is not blank. */
  rangeOfLine(line: number): Range {
    const text = this.line(line);
    return { start: { line, character: Math.max(0, text.search(/\S/)) }, end: { line, character: text.length } };
  }

  /** The name that stands at a position, or nothing. */
  wordAt({ line, character }: Position): string {
    const words = this.line(line).matchAll(WORDS);
    for (const { index, 0: word } of words) if (index + word.length > character) return index <= character ? word : "";
    return "";
  }

  /** Where `name` stands as a whole word, in comments and strings too. */
  occurrences(name: string, within?: Range): Range[] {
    const from = within ? this.document.offsetAt(within.start) : 0;
    return wordOffsets(this.document.getText(within), name).map((index) => ({
      start: this.document.positionAt(from + index),
      end: this.document.positionAt(from + index + name.length),
    }));
  }
}
