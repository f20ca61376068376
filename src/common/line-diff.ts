import { diffArrays } from "diff";

/** Comparing takes time by the square of the lines that differ, so long texts are compared a stretch at a time. */
const STRETCH_LINES = 250;

/** Old lines that give way to new ones, counted from 0. */
export interface Replacement {
  oldFrom: number;
  oldTo: number;
  newFrom: number;
  newTo: number;
}

/** With their line ends. */
export function* linesOf(text: string): Generator<string> {
  for (let from = 0; from < text.length; ) {
    const to = text.indexOf("\n", from) + 1 || text.length;
    yield text.slice(from, to);
    from = to;
  }
}

/** The differences in their order, each worked out only when it is asked for. Two may touch. */
export function* replacements(old: readonly string[], now: readonly string[]): Generator<Replacement> {
  let [oldAt, newAt, oldEnd, newEnd] = [0, 0, old.length, now.length];
  const skipCommon = (): void => {
    for (; oldAt < oldEnd && newAt < newEnd && old[oldAt] === now[newAt]; oldAt++) newAt++;
  };
  skipCommon();
  for (; oldAt < oldEnd && newAt < newEnd && old[oldEnd - 1] === now[newEnd - 1]; oldEnd--) newEnd--;
  for (; oldAt < oldEnd || newAt < newEnd; skipCommon()) {
    const [oldTo, newTo] = [Math.min(oldEnd, oldAt + STRETCH_LINES), Math.min(newEnd, newAt + STRETCH_LINES)];
    const changes = diffArrays(old.slice(oldAt, oldTo), now.slice(newAt, newTo));
    // What follows the last common line may have its counterpart in the next stretch.
    const common = changes.findLastIndex(({ added, removed }) => !added && !removed);
    let open: Pick<Replacement, "oldFrom" | "newFrom"> | undefined;
    for (const { added, removed, count } of common < 0 ? changes : changes.slice(0, common + 1)) {
      if (added || removed) open ??= { oldFrom: oldAt, newFrom: newAt };
      else if (open) {
        yield { ...open, oldTo: oldAt, newTo: newAt };
        open = undefined;
      }
      if (!added) oldAt += count;
      if (!removed) newAt += count;
    }
    if (open) yield { ...open, oldTo: oldAt, newTo: newAt };
  }
}

export const linesIn = ({ oldFrom, oldTo, newFrom, newTo }: Replacement): number => oldTo - oldFrom + newTo - newFrom;
