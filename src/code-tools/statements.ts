import type { Resolver } from "./probe.ts";
import type { Place } from "./provider.ts";

/** Finds the statement of `pattern` that holds a place. Each file is scanned once. */
export function statementFinder(
  resolver: Resolver,
  pattern: RegExp | undefined,
): (place: Place) => RegExpExecArray | undefined {
  const known = new Map<string, RegExpExecArray[]>();
  return ({ file, range }) => {
    const text = resolver.text(file);
    if (!text || !pattern) return undefined;
    if (!known.has(file)) known.set(file, [...text.text.matchAll(pattern)]);
    const offset = text.document.offsetAt(range.start);
    const match = lastFrom(known.get(file) ?? [], offset);
    return match && offset < match.index + match[0].length ? match : undefined;
  };
}

/** The last match that begins no later than `offset`, by bisection. */
function lastFrom(matches: readonly RegExpExecArray[], offset: number): RegExpExecArray | undefined {
  let [low, high] = [0, matches.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((matches[middle] as RegExpExecArray).index <= offset) low = middle + 1;
    else high = middle;
  }
  return matches[low - 1];
}
