import { closest, distance } from "fastest-levenshtein";

/** ` Did you mean "x"?` for a near miss, or nothing. */
export function didYouMean(typed: string, known: readonly string[]): string {
  if (known.length === 0 || typed.length > 200) return "";
  const best = closest(typed, known);
  return distance(typed, best) <= Math.max(2, typed.length / 3) ? ` Did you mean "${best}"?` : "";
}
