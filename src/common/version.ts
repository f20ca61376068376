import { version } from "../../package.json";

export const VERSION: string = version;

/** Compares dotted versions by their numbers; a pre-release suffix is ignored. */
export function isNewer(candidate: string, than: string): boolean {
  const numbers = (text: string): number[] => text.split(".").map((part) => Number.parseInt(part, 10) || 0);
  const [left, right] = [numbers(candidate), numbers(than)];
  for (const [index, number] of left.entries()) {
    const other = right[index] ?? 0;
    if (number !== other) return number > other;
  }
  return false;
}
