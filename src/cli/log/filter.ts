import type { LogEntry } from "../../common/review/call-log/format.ts";
import { matchesWildcard } from "../../common/wildcard.ts";

export const FILTER_KEYS = [
  "id",
  "agent",
  "share",
  "project",
  "backend",
  "tool",
  "class",
  "decision",
  "outcome",
] as const;

/** Patterns by key, all of which must match. */
export interface LogFilter extends Partial<Record<(typeof FILTER_KEYS)[number], string>> {
  /** Any outcome but `ok`. */
  failed?: boolean;
  /** Only calls that ended at or after this epoch millisecond. */
  sinceMs?: number;
  ignoreCase?: boolean;
}

const FAILED = /outcome":"(?!ok")/;

/** A filter, with tests on the stored text that spare most lines from being parsed. */
export class Sieve {
  private readonly patterns: [key: (typeof FILTER_KEYS)[number], pattern: string][];
  private readonly needles: string[];

  constructor(private readonly filter: LogFilter) {
    this.patterns = FILTER_KEYS.flatMap((key) => (filter[key] === undefined ? [] : [[key, this.folded(filter[key])]]));
    // Without its first quote: a search is quicker for a rare first byte.
    const stored = ([key, pattern]: [string, string]): string => `${this.folded(key)}":${JSON.stringify(pattern)}`;
    this.needles = this.patterns.flatMap((pair) => stored(pair).split("*")).sort((a, b) => b.length - a.length);
  }

  mayBeIn(block: Buffer): boolean {
    const stored = this.filter.ignoreCase && this.needles.length > 0 ? this.folded(block.toString()) : block;
    const hasAll = this.needles.every((needle) => stored.includes(needle));
    return hasAll && (!this.filter.failed || FAILED.test(block.toString("latin1")));
  }

  mayBe(line: string): boolean {
    const stored = this.folded(line);
    return this.needles.every((needle) => stored.includes(needle)) && (!this.filter.failed || FAILED.test(line));
  }

  passes(entry: LogEntry): boolean {
    const fits = this.patterns.every(
      ([key, pattern]) => entry[key] !== undefined && matchesWildcard(pattern, this.folded(entry[key])),
    );
    return fits && !(this.filter.failed && entry.outcome === "ok") && !this.isTooOld(entry);
  }

  /** Entries are written as calls end, so all before a finished one that is too old are too. */
  endsSearch(entry: LogEntry): boolean {
    return entry.durationMs !== undefined && this.isTooOld(entry);
  }

  private folded(text: string): string {
    return this.filter.ignoreCase ? text.toLowerCase() : text;
  }

  private isTooOld({ time, durationMs = 0 }: LogEntry): boolean {
    return this.filter.sinceMs !== undefined && Date.parse(time) + durationMs < this.filter.sinceMs;
  }
}
