import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Place } from "../provider.ts";
import { filterPaced } from "../tree/pace.ts";

const ALL = "all";

export interface DecisionInput {
  include?: string[];
  exclude?: string[];
}

/** What the agent has said of the possible places. A place that it names outranks `all`. */
export class Decisions {
  readonly isGiven: boolean;
  private readonly named = new Map<string, "include" | "exclude">();
  private readonly rest: "include" | "exclude" | undefined;

  constructor(inquiry: Inquiry, { include = [], exclude = [] }: DecisionInput) {
    this.isGiven = include.length + exclude.length > 0;
    const both = include.find((each) => exclude.includes(each));
    if (both) throw invalid(`"${both}" is in both include and exclude.`);
    for (const [choice, entries] of [
      ["include", include],
      ["exclude", exclude],
    ] as const) {
      for (const entry of entries) {
        const [, file, position] = /^(.+?)(:\d+(?::\d+)?)$/.exec(entry) ?? [];
        if (entry === ALL) this.rest = choice;
        else if (file) this.named.set(inquiry.path(file) + position, choice);
        else throw invalid(`"${entry.slice(0, 200)}" in ${choice} is not file:line, file:line:column or "all".`);
      }
    }
  }

  /** Only what the agent said of this very place. */
  namedFor(place: Place): "include" | "exclude" | undefined {
    return keysOf(place)
      .map((key) => this.named.get(key))
      .find(Boolean);
  }

  on(place: Place): "include" | "exclude" | undefined {
    return this.namedFor(place) ?? this.rest;
  }

  /** Throws for an entry that names none of these, which is a slip or a file that has changed. */
  async check(inquiry: Inquiry, open: readonly Place[], name: string): Promise<void> {
    if (this.named.size === 0) return;
    const known = new Set((await filterPaced(open, (place) => this.namedFor(place))).flatMap(keysOf));
    const stray = [...this.named.keys()].find((key) => !known.has(key));
    if (stray) throw invalid(`${inquiry.label(stray)} is not a place where ${name} is in doubt.`);
  }
}

const keysOf = ({ file, range: { start } }: Place): string[] => [
  `${file}:${start.line + 1}:${start.character + 1}`,
  `${file}:${start.line + 1}`,
];

const invalid = (message: string): RigError =>
  new RigError("invalid_arguments", message, { next: "Call without include and exclude to see the possible places." });
