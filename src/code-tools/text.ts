import { readFileSync, statSync } from "node:fs";
import { TextDocument } from "vscode-languageserver-textdocument";
import { noteFailure, type OnUnreadable } from "../common/disk.ts";
import { decode } from "./encodings.ts";
import type { Place, Position, Range } from "./provider.ts";

export { decode };

/** A larger file is data or generated, and no server is given it. */
export const MAX_SOURCE_BYTES = 16 * 1024 * 1024;

/** In code, whatever is neither ASCII nor blank belongs to a name. Unicode's own classes take milliseconds to compile. */
export const WORD_CHARACTER = String.raw`(?:[\w$]|[^\s\0-\x7f])`;
const WORDS = new RegExp(`#?${WORD_CHARACTER}+`, "g");
const AFTER_WORD = new RegExp(`(?<=${WORD_CHARACTER})`, "y");
const BEFORE_WORD = new RegExp(WORD_CHARACTER, "y");
/** How much of a line counts as a place's surroundings. A minified line has megabytes, and thousands of places. */
const NEARBY = 500;
const MINIFIED_BYTES = 50_000;
const MINIFIED_LINE_BYTES = 1000;

export type ReadSource = typeof readSource;

/** The bytes of a regular file of a size that rig reads, if there is one. */
export function readSource(file: string, onUnreadable?: OnUnreadable): Buffer | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_SOURCE_BYTES ? readFileSync(file) : undefined;
  } catch (error) {
    return noteFailure(error, onUnreadable);
  }
}

/** Whether it is large, and its lines are far longer than anyone writes them. */
export function isMinified(bytes: Buffer | undefined): boolean {
  if (!bytes || bytes.length < MINIFIED_BYTES) return false;
  let lines = 1;
  for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) {
    if (++lines * MINIFIED_LINE_BYTES > bytes.length) return false;
  }
  return true;
}

/** Where `name` stands and is not part of a longer one. A pattern made for each name would take far longer to compile. */
export function* wordOffsets(text: string, name: string): Generator<number> {
  for (let at = name ? text.indexOf(name) : -1; at >= 0; at = text.indexOf(name, at + 1)) {
    AFTER_WORD.lastIndex = at;
    BEFORE_WORD.lastIndex = at + name.length;
    if (!AFTER_WORD.test(text) && !BEFORE_WORD.test(text)) yield at;
  }
}

export const hasWord = (text: string, name: string): boolean => !wordOffsets(text, name).next().done;

export const hyphenate = (name: string): string => name.replace(/\B[A-Z]/g, "-$&").toLowerCase();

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

  static of(file: string, read: ReadSource = readSource): SourceText | undefined {
    const bytes = read(file);
    return bytes && new SourceText(decode(bytes));
  }

  /** Without its line end. */
  line(line: number): string {
    const whole = this.document.getText({ start: { line, character: 0 }, end: { line: line + 1, character: 0 } });
    return whole.slice(0, whole.length - (/\r?\n$|\r$/.exec(whole.slice(-2))?.[0].length ?? 0));
  }

  /** What stands just before a position on its line. */
  before({ line, character }: Position): string {
    return this.line(line).slice(Math.max(0, character - NEARBY), character);
  }

  /** What stands just after it. */
  after({ line, character }: Position): string {
    return this.line(line).slice(character, character + NEARBY);
  }

  /** A line from its first character that is not blank. */
  rangeOfLine(line: number): Range {
    const text = this.line(line);
    return { start: { line, character: Math.max(0, text.search(/\S/)) }, end: { line, character: text.length } };
  }

  /** The name that stands at a position, or nothing. */
  wordAt(position: Position): string {
    const before = this.before(position);
    for (const { index, 0: word } of (before + this.after(position)).matchAll(WORDS)) {
      if (index + word.length > before.length) return index <= before.length ? word : "";
    }
    return "";
  }

  /** Where `name` stands as a whole word, in comments and strings too. Each is found only when it is asked for. */
  *occurrences(name: string, within?: Range): Generator<Range> {
    const from = within ? this.document.offsetAt(within.start) : 0;
    for (const index of wordOffsets(this.document.getText(within), name)) {
      const start = this.document.positionAt(from + index);
      yield { start, end: { line: start.line, character: start.character + name.length } };
    }
  }

  firstOccurrence(name: string, within?: Range): Range | undefined {
    const [first] = this.occurrences(name, within);
    return first;
  }

  /** The last one that stands just before a position. */
  occurrenceBefore(name: string, end: Position): Range | undefined {
    const start = { ...end, character: Math.max(0, end.character - NEARBY) };
    return [...this.occurrences(name, { start, end })].at(-1);
  }
}

/** Each place in these files that spells a name. */
export function* spellings(
  name: string,
  files: Iterable<string>,
  textOf: (file: string) => SourceText | undefined,
): Generator<Place> {
  for (const file of files) for (const range of textOf(file)?.occurrences(name) ?? []) yield { file, range };
}

/** The first items of a sequence that may be very long. */
export function firstOf<Item>(items: Iterable<Item>, count: number): Item[] {
  const first: Item[] = [];
  for (const item of items) if (first.push(item) >= count) break;
  return first;
}
