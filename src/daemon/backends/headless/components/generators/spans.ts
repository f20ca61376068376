import { decodedMappings, TraceMap } from "@jridgewell/trace-mapping";
import type { Piece } from "../../../../../code-tools/languages/markup.ts";
import type { Shorthand, Span } from "../translation.ts";

export interface SpanPair {
  readonly source: Span;
  readonly generated: Span;
}

const WORD = /[\p{ID_Continue}$]/u;

const lineStarts = (text: string): number[] => [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];

/** A source map's segments. Each reaches to the next one of its line, and is one character of the source. */
export function segmentsOf(mappings: string, source: string, generated: string): SpanPair[] {
  const [sourceLines, lines] = [lineStarts(source), lineStarts(generated)];
  return decodedMappings(new TraceMap({ version: 3, names: [], sources: [""], mappings })).flatMap((segments, line) =>
    segments.flatMap(([column, , sourceLine, sourceColumn], index): SpanPair[] => {
      const [lineStart, sourceStart] = [lines[line], sourceLines[sourceLine ?? -1]];
      if (lineStart === undefined || sourceStart === undefined) return [];
      const next = segments[index + 1]?.[0];
      const end = next === undefined ? (lines[line + 1] ?? generated.length) : lineStart + next;
      const at = sourceStart + (sourceColumn ?? 0);
      return [{ source: [at, at + 1], generated: [lineStart + column, end] }];
    }),
  );
}

/** The stretches that were copied. A source map may lack a name's first or last character, so they grow to whole words. */
export function copiesAmong(segments: readonly SpanPair[], source: string, generated: string): SpanPair[] {
  const copies: SpanPair[] = [];
  for (const segment of segments) {
    let [start] = segment.generated;
    const shift = segment.source[0] - start;
    const last = copies.at(-1);
    const isSameShift = last && last.source[0] - last.generated[0] === shift;
    const isCopied = (at: number): boolean => generated[at] !== undefined && generated[at] === source[at + shift];
    const isCopiedWord = (at: number): boolean => isCopied(at) && WORD.test(generated[at] as string);
    if (!isCopied(start) || (isSameShift && start < last.generated[1])) continue;
    let end = start + 1;
    while (isCopiedWord(start - 1) && isCopiedWord(start)) start--;
    while (isCopiedWord(end) && isCopiedWord(end - 1)) end++;
    if (isSameShift && generated.slice(last.generated[1], start) === source.slice(last.source[1], start + shift))
      start = (copies.pop() as SpanPair).generated[0];
    copies.push({ source: [start + shift, end + shift], generated: [start, end] });
  }
  return copies;
}

export const spanOf = ({ start, text }: Piece): Span => [start, start + text.length];

/** Svelte's and Astro's, which are written out as `key={value}`. */
export function bracedShorthands(pieces: readonly Piece[], text: string): Shorthand[] {
  return pieces
    .filter(({ role }) => role === "shorthand")
    .map(spanOf)
    .map((name) => {
      const isDirective = text[name[0] - 1] === ":";
      const whole: Span = isDirective ? name : [text.lastIndexOf("{", name[0]), text.indexOf("}", name[1]) + 1];
      return { name, whole, open: "={", close: "}" };
    });
}

/** For each match of a pattern that has the flags `dg`, the spans of its groups. */
export function groupsOf(pattern: RegExp, text: string): Span[][] {
  return [...text.matchAll(pattern)].map(({ indices }) => (indices?.slice(1) ?? []) as Span[]);
}
