import { linesIn, linesOf, type Replacement, replacements } from "../../common/line-diff.ts";
import type { Inquiry } from "../inquiry.ts";
import { counted, excerpt } from "../render.ts";
import { decode } from "../text.ts";
import { collectPaced, pause } from "../tree/pace.ts";
import type { Rewrite } from "../writing/plan.ts";

const MAX_LINES = 1000;
const MAX_CHARACTERS = 60_000;
/** Changes that are this close share a hunk, since each has one line of context. */
const MAX_GAP = 2;

/** The beginning of a unified diff. Of a long line it shows only the part around the first change. */
export async function diffOf(inquiry: Inquiry, rewrites: readonly Rewrite[]): Promise<string> {
  const shown: string[] = [];
  let characters = 0;
  for (const [index, rewrite] of rewrites.entries()) {
    for (const line of await linesFor(inquiry, rewrite)) {
      characters += line.length;
      if (shown.length === MAX_LINES || characters > MAX_CHARACTERS)
        return [...shown, `(the diff is cut here; it goes on in ${counted(rewrites.length - index, "file")})`].join(
          "\n",
        );
      shown.push(line);
    }
  }
  return shown.join("\n");
}

/** Sorted, with a moved file once, at its destination. */
export function shownRewrites(rewrites: readonly Rewrite[]): Rewrite[] {
  const moved = new Set(rewrites.map(({ origin }) => origin));
  return rewrites.filter((rewrite) => !moved.has(rewrite)).sort((a, b) => (a.file < b.file ? -1 : 1));
}

async function linesFor(inquiry: Inquiry, rewrite: Rewrite): Promise<string[]> {
  const { file: oldFile, before } = rewrite.origin ?? rewrite;
  const [old, now] = [await linesOfFile(before), await linesOfFile(rewrite.after)];
  const hunks: Replacement[][] = [];
  let differing = 0;
  for (const each of replacements(old, now)) {
    const hunk = hunks.at(-1);
    if (hunk && each.oldFrom - (hunk.at(-1) as Replacement).oldTo <= MAX_GAP) hunk.push(each);
    else hunks.push([each]);
    differing += linesIn(each);
    if (differing > MAX_LINES) break;
    await pause();
  }
  return [
    `--- ${before ? `a/${inquiry.label(oldFile)}` : "/dev/null"}`,
    `+++ ${rewrite.after ? `b/${inquiry.label(rewrite.file)}` : "/dev/null"}`,
    ...hunks.flatMap((hunk) => hunkLines(hunk, old, now)),
  ];
}

const linesOfFile = (bytes: Buffer | undefined): Promise<string[]> => collectPaced(linesOf(bytes ? decode(bytes) : ""));

function hunkLines(hunk: readonly Replacement[], old: readonly string[], now: readonly string[]): string[] {
  const [first, last] = [hunk[0], hunk.at(-1)] as [Replacement, Replacement];
  const [lead, tail] = [Math.min(1, first.oldFrom), Math.min(1, old.length - last.oldTo)];
  const span = (from: number, to: number): string => `${to > from ? from + 1 : from},${to - from}`;
  const lines = [
    `@@ -${span(first.oldFrom - lead, last.oldTo + tail)} +${span(first.newFrom - lead, last.newTo + tail)} @@`,
  ];
  let at = first.oldFrom - lead;
  for (const { oldFrom, oldTo, newFrom, newTo } of hunk) {
    const [removed, added] = [old.slice(oldFrom, oldTo), now.slice(newFrom, newTo)];
    lines.push(...marked(" ", old.slice(at, oldFrom)), ...marked("-", removed, added), ...marked("+", added, removed));
    at = oldTo;
  }
  return [...lines, ...marked(" ", old.slice(at, at + tail))];
}

function marked(mark: string, lines: readonly string[], counterparts: readonly string[] = []): string[] {
  return lines.flatMap((line, index) => {
    const other = counterparts[index] ?? "";
    let column = 0;
    while (column < other.length && line.charCodeAt(column) === other.charCodeAt(column)) column++;
    const isEnded = line.endsWith("\n");
    const shown = mark + excerpt(isEnded ? line.slice(0, -1) : line, column);
    return isEnded ? shown : [shown, "\\ No newline at end of file"];
  });
}
