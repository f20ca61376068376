import type { Backend } from "../model/backend.ts";
import { ideOf, isIde } from "../model/backend.ts";

export interface Preferences {
  /** IDE ids or kinds, best first. */
  readonly prefer: readonly string[];
  /** The file that the call is about. */
  readonly file?: string;
  /** The IDE that this agent last used for the project. */
  readonly lastUsed?: string;
}

export function answersTo(backend: Backend, label: string): boolean {
  return ideOf(backend)?.id === label || backend.kind === label || backend.name === label;
}

const suits = (backend: Backend, file: string): boolean | undefined =>
  isIde(backend) ? backend.suits?.(file) : undefined;

/** Each criterion gives a rank, lower is better, and the reason to log if it decides. */
const CRITERIA: readonly [why: string, rank: (backend: Backend, preferences: Preferences) => number][] = [
  ["knows the language", (backend, { file }) => Number(file !== undefined && suits(backend, file) === false)],
  [
    "preferred in the config",
    (backend, { prefer }) => {
      const index = prefer.findIndex((label) => answersTo(backend, label));
      return index < 0 ? prefer.length : index;
    },
  ],
  ["an IDE has the project open", (backend) => Number(backend.role === "headless")],
  ["suits the file", (backend, { file }) => Number(file === undefined || suits(backend, file) !== true)],
  ["last used by this agent", (backend, { lastUsed }) => Number(ideOf(backend)?.id !== lastUsed)],
];

/** Stays the same when an IDE restarts under another pid. */
const stableKey = (backend: Backend): string => `${ideOf(backend)?.id} ${backend.kind} ${backend.name}`;

function compare(a: Backend, b: Backend, preferences: Preferences): [order: number, why: string] {
  for (const [why, rank] of CRITERIA) {
    const order = rank(a, preferences) - rank(b, preferences);
    if (order !== 0) return [order, why];
  }
  return [stableKey(a) < stableKey(b) ? -1 : 1, "first in the stable order"];
}

/** The backends, best first, and why the first beats the second. */
export function rankBackends(
  backends: readonly Backend[],
  preferences: Preferences,
): { ranked: Backend[]; why: string } {
  const ranked = backends.toSorted((a, b) => compare(a, b, preferences)[0]);
  const [best, second] = ranked;
  return { ranked, why: best && second ? compare(best, second, preferences)[1] : "the only one" };
}
