import { diffLines } from "diff";

/** Comparing takes time by the square of this. */
const MAX_DIFFERING_LINES = 1000;

/** Lines `from` up to `to` of the base give way to `text`. */
interface Hunk {
  from: number;
  to: number;
  text: string;
}

export interface Merge {
  readonly bytes: Buffer;
  /** Both sides changed some line, perhaps alike. */
  readonly overlaps: boolean;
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
    return { bytes: theirs, overlaps: true, conflicts: false };
  if (startsWith(theirs, base))
    return { bytes: Buffer.concat([ours, theirs.subarray(base.length)]), overlaps: false, conflicts: false };
  // Latin-1 carries the bytes of any encoding through unchanged.
  const text = base.toString("latin1");
  const [own, others] = [ours, theirs].map((side) => hunksOf(text, side.toString("latin1")));
  if (!own || !others) return { bytes: theirs, overlaps: true, conflicts: true };
  const rivalsOf = (hunk: Hunk): Hunk[] =>
    others.filter(({ from, to }) => (from < hunk.to && hunk.from < to) || (from === hunk.from && to === hunk.to));
  const free = own.filter((hunk) => rivalsOf(hunk).length === 0);
  const isMade = (hunk: Hunk): boolean =>
    rivalsOf(hunk).some((rival) => rival.from <= hunk.from && hunk.to <= rival.to && rival.text.includes(hunk.text));
  const lines = text.split(/(?<=\n)/);
  const parts: string[] = [];
  let at = 0;
  for (const hunk of [...free, ...others].sort((a, b) => a.from - b.from || a.to - b.to)) {
    parts.push(lines.slice(at, hunk.from).join(""), hunk.text);
    at = hunk.to;
  }
  return {
    bytes: Buffer.from(parts.join("") + lines.slice(at).join(""), "latin1"),
    overlaps: free.length < own.length,
    conflicts: own.some((hunk) => !free.includes(hunk) && !isMade(hunk)),
  };
}

function hunksOf(base: string, changed: string): Hunk[] | undefined {
  const changes = diffLines(base, changed, { maxEditLength: MAX_DIFFERING_LINES });
  if (!changes) return undefined;
  const hunks: Hunk[] = [];
  let line = 0;
  for (const { added, removed, count, value } of changes) {
    if ((added || removed) && hunks.at(-1)?.to !== line) hunks.push({ from: line, to: line, text: "" });
    if (!added) line += count;
    const hunk = hunks.at(-1) as Hunk;
    if (added) hunk.text += value;
    else if (removed) hunk.to = line;
  }
  return hunks;
}
