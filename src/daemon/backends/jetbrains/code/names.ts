import { Declined } from "../../../../code-tools/inquiry.ts";
import type { Place, Range } from "../../../../code-tools/provider.ts";
import { type SourceText, WORD_CHARACTER } from "../../../../code-tools/text.ts";
import { isInside } from "../../../../common/paths.ts";
import type { CodeIde } from "./ide.ts";

/** Comments, annotations, decorators, attributes, type parameters and a Go method's receiver. */
const AROUND_A_NAME =
  /\/\*.*?\*\/|\/\/[^\n]*|#\[[^\n]*|@(?!interface)[\w.]+(\([^)]*\))?|<[^<>(){}]*>|(?<=^func )\([^)]*\)|(?<=pub)\([^)]*\)/gs;
const END_OF_HEAD = /[({[=;,]|(?<!:):(?!:)|\b(extends|implements|permits)\b/;
const WORD = new RegExp(`${WORD_CHARACTER}+`, "g");
const MAX_HEAD_CHARACTERS = 20_000;

/** The name that a whole declaration declares. `search_symbol` gives nothing but its range. */
export function declaredName(file: string, text: SourceText, range: Range): { name: string; range: Range } | undefined {
  const { document } = text;
  const blanked = document
    .getText(range)
    .slice(0, MAX_HEAD_CHARACTERS)
    .replace(AROUND_A_NAME, (part) => " ".repeat(part.length));
  const words = [...(blanked.split(END_OF_HEAD, 1)[0] ?? "").matchAll(WORD)];
  // Go alone puts the type after the name.
  const word = file.endsWith(".go") ? words.find(([each]) => !/^(func|type|var|const)$/.test(each)) : words.at(-1);
  if (!word) return undefined;
  const start = document.offsetAt(range.start) + word.index;
  return {
    name: word[0],
    range: { start: document.positionAt(start), end: document.positionAt(start + word[0].length) },
  };
}

export interface Spot {
  file: string;
  line: number;
  column?: number | null;
}

/**
 * The place of `name` on a line that the IDE gave, counted from 1. Declines if the disk has no such name
 * there, unless the line is the one that the IDE quoted, as with a use under an alias.
 */
export function placeOfName(ide: CodeIde, { file: path, line, column }: Spot, name: string, quoted?: string): Place {
  const file = ide.absolute(path);
  const start = { line: line - 1, character: (column ?? 1) - 1 };
  const asGiven = { file, range: { start, end: start } };
  if (!isInside(file, ide.workspace.root)) return asGiven;
  const text = ide.workspace.mentions.textOf(file);
  const [range] = text?.occurrences(name, { start, end: text.rangeOfLine(start.line).end }) ?? [];
  if (range) return { file, range };
  if (quoted?.trim() && text?.line(start.line).trim() === quoted.trim()) return asGiven;
  throw new Declined();
}
