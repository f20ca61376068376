import { linesIn, linesOf, replacements } from "../line-diff.ts";

/** Past this many changed lines, a side is taken for another text altogether. */
const MAX_DIFFERING_LINES = 4000;

/** Lines `from` up to `to` of the base give way to `text`. */
interface Hunk {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

export interface Merge {
  readonly bytes: Buffer;
  /** Theirs had some of our change already. */
  readonly isShared: boolean;
  /** Some of our change is not in `bytes`. */
  readonly conflicts: boolean;
}

export function startsWith(bytes: Buffer, start: Buffer): boolean {
  return bytes.subarray(0, start.length).equals(start);
}

/** A three-way merge by lines. Where both sides changed a line, theirs stays. */
export function merge(base: Buffer, ours: Buffer, theirs: Buffer): Merge {
  // Appending is common, and needs no comparison. Nothing can be told from a side that was only cut short.
  if (theirs.equals(ours) || (startsWith(theirs, ours) && !startsWith(base, ours)))
    return { bytes: theirs, isShared: true, conflicts: false };
  if (startsWith(theirs, base))
    return { bytes: Buffer.concat([ours, theirs.subarray(base.length)]), isShared: false, conflicts: false };
  const lines = linesIn8Bit(base);
  const [own, others] = [ours, theirs].map((side) => hunksOf(lines, linesIn8Bit(side)));
  if (!own || !others) return { bytes: theirs, isShared: false, conflicts: true };
  const lacking = own.filter((hunk) => !others.some((other) => includes(other, hunk)));
  const free = lacking.filter((hunk) => !others.some((other) => collide(other, hunk)));
  const parts: string[] = [];
  let at = 0;
  for (const hunk of [...free, ...others].sort((a, b) => a.from - b.from || a.to - b.to)) {
    parts.push(lines.slice(at, hunk.from).join(""), hunk.text);
    at = hunk.to;
  }
  return {
    bytes: Buffer.from(parts.join("") + lines.slice(at).join(""), "latin1"),
    isShared: lacking.length < own.length,
    conflicts: free.length < lacking.length,
  };
}

/** Latin-1 carries the bytes of any encoding through unchanged. */
const linesIn8Bit = (bytes: Buffer): string[] => [...linesOf(bytes.toString("latin1"))];

const includes = (outer: Hunk, { from, to, text }: Hunk): boolean =>
  outer.from <= from && to <= outer.to && (text ? `\n${outer.text}`.includes(`\n${text}`) : !outer.text);

const collide = (a: Hunk, b: Hunk): boolean => (a.from < b.to && b.from < a.to) || (a.from === b.from && a.to === b.to);

function hunksOf(base: readonly string[], changed: readonly string[]): Hunk[] | undefined {
  const hunks: Hunk[] = [];
  let differing = 0;
  for (const each of replacements(base, changed)) {
    differing += linesIn(each);
    if (differing > MAX_DIFFERING_LINES) return undefined;
    const lines = changed.slice(each.newFrom, each.newTo);
    const { oldFrom: from, oldTo: to } = each;
    // Lines that each took the place of one do not depend on their neighbours.
    if (lines.length === to - from)
      hunks.push(...lines.map((text, at) => ({ from: from + at, to: from + at + 1, text })));
    else hunks.push({ from, to, text: lines.join("") });
  }
  return hunks;
}
