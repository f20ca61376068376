import { replacements } from "../line-diff.ts";

/** Gives an edit that came back with LF only the line ends of the original. A new line ends like the one beside it. */
export function withLineEndsOf(original: string, edited: string): string {
  if (!original.includes("\r\n") || edited.includes("\r\n")) return edited;
  const ends = original.match(/\r?\n/g) ?? [];
  const lines = edited.split("\n");
  const sources: number[] = [];
  let next = 0;
  for (const { oldFrom, oldTo, newFrom, newTo } of replacements(original.split(/\r?\n/), lines)) {
    while (sources.length < newFrom) sources.push(next++);
    for (let at = oldFrom; sources.length < newTo; at++) sources.push(Math.max(0, Math.min(at, oldTo - 1)));
    next = oldTo;
  }
  while (sources.length < lines.length) sources.push(next++);
  const endOf = (index: number): string => ends[Math.min(sources[index] ?? 0, ends.length - 1)] ?? "\n";
  return lines.map((line, index) => (index < lines.length - 1 ? line + endOf(index) : line)).join("");
}
