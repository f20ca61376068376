import { readFileSync, statSync } from "node:fs";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Position, Range } from "./provider.ts";

/** A larger file is data or generated, and is neither searched nor edited. */
export const MAX_SOURCE_BYTES = 16 * 1024 * 1024;

const WORD_CHARACTER = String.raw`[\p{ID_Continue}$]`;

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

/** Matches `name` where it is not part of a longer one. */
export function wordPattern(name: string, flags = ""): RegExp {
  return new RegExp(`(?<!${WORD_CHARACTER})${literally(name)}(?!${WORD_CHARACTER})`, `u${flags}`);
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

  /** A line from its first character that is not blank. */
  rangeOfLine(line: number): Range {
    const text = this.line(line);
    return { start: { line, character: Math.max(0, text.search(/\S/)) }, end: { line, character: text.length } };
  }

  /** The name that stands at a position, or nothing. */
  wordAt({ line, character }: Position): string {
    const words = this.line(line).matchAll(new RegExp(`#?${WORD_CHARACTER}+`, "gu"));
    for (const { index, 0: word } of words) if (index + word.length > character) return index <= character ? word : "";
    return "";
  }

  /** Where `name` stands as a whole word, in comments and strings too. */
  occurrences(name: string, within?: Range): Range[] {
    const from = within ? this.document.offsetAt(within.start) : 0;
    return [...this.document.getText(within).matchAll(wordPattern(name, "g"))].map(({ index }) => ({
      start: this.document.positionAt(from + index),
      end: this.document.positionAt(from + index + name.length),
    }));
  }
}
