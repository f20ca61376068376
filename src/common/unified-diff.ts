import { linesOf, type Replacement, replacements } from "./line-diff.ts";

export interface DiffStyle {
  /** Unchanged lines around each change. */
  readonly context: number;
  /** Cuts a long line. `column` is where it first differs from its counterpart. */
  readonly shorten?: (line: string, column: number) => string;
}

/** The hunks of a unified diff of two texts, without the lines that name them. */
export function unifiedDiff(before: string, after: string, style: DiffStyle): string[] {
  const [old, now] = [[...linesOf(before)], [...linesOf(after)]];
  return hunkLines([...replacements(old, now)], old, now, style);
}

/** The same, for a caller that finds the changes at its own pace. */
export function hunkLines(
  changes: readonly Replacement[],
  old: readonly string[],
  now: readonly string[],
  style: DiffStyle,
): string[] {
  const hunks: Replacement[][] = [];
  for (const change of changes) {
    const hunk = hunks.at(-1);
    if (hunk && change.oldFrom - (hunk.at(-1) as Replacement).oldTo <= 2 * style.context) hunk.push(change);
    else hunks.push([change]);
  }
  return hunks.flatMap((hunk) => linesOfHunk(hunk, old, now, style));
}

function linesOfHunk(
  hunk: readonly Replacement[],
  old: readonly string[],
  now: readonly string[],
  { context, shorten = String }: DiffStyle,
): string[] {
  const marked = (mark: string, lines: readonly string[], counterparts: readonly string[] = []): string[] =>
    lines.flatMap((line, index) => {
      const other = counterparts[index] ?? "";
      let column = 0;
      while (column < other.length && line.charCodeAt(column) === other.charCodeAt(column)) column++;
      const isEnded = line.endsWith("\n");
      const shown = mark + shorten(isEnded ? line.slice(0, -1) : line, column);
      return isEnded ? shown : [shown, "\\ No newline at end of file"];
    });
  const [first, last] = [hunk[0], hunk.at(-1)] as [Replacement, Replacement];
  const [head, tail] = [Math.min(context, first.oldFrom), Math.min(context, old.length - last.oldTo)];
  const span = (from: number, to: number): string => `${to > from ? from + 1 : from},${to - from}`;
  const lines = [
    `@@ -${span(first.oldFrom - head, last.oldTo + tail)} +${span(first.newFrom - head, last.newTo + tail)} @@`,
  ];
  let at = first.oldFrom - head;
  const body = hunk.flatMap(({ oldFrom, oldTo, newFrom, newTo }) => {
    const [same, removed, added] = [old.slice(at, oldFrom), old.slice(oldFrom, oldTo), now.slice(newFrom, newTo)];
    at = oldTo;
    return [...marked(" ", same), ...marked("-", removed, added), ...marked("+", added, removed)];
  });
  return [...lines, ...body, ...marked(" ", old.slice(at, at + tail))];
}
