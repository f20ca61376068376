import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { RigError } from "../common/errors.ts";
import { didYouMean } from "../common/suggest.ts";
import type { ConfigEdit } from "./file.ts";
import type { Config } from "./schema.ts";

/** The edits to config.json behind `rigctl remote` and `rigctl share`. */
export class NamedEntries<Entry extends { name: string }> {
  constructor(
    private readonly noun: "remote" | "share",
    private readonly schema: z.ZodType<Entry>,
  ) {}

  checked(value: unknown): Entry {
    const parsed = this.schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const faults = parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)} ${message}`.trim());
    throw new RigError("invalid_arguments", `The ${this.noun} is not valid: ${faults.join("; ")}.`, {
      next: `Run \`rigctl ${this.noun} add --help\` for examples.`,
    });
  }

  /** Nothing, for an entry that is there already. */
  addition(config: Config, entry: Entry): ConfigEdit[] {
    const existing = config[`${this.noun}s`];
    const namesake = existing.find(({ name }) => name === entry.name);
    if (!namesake) return [[[`${this.noun}s`, existing.length], entry]];
    if (isDeepStrictEqual(namesake, entry)) return [];
    throw new RigError("conflict", `A different ${this.noun} named "${entry.name}" exists already.`, {
      next: `Choose another name, or run \`rigctl ${this.noun} remove ${entry.name}\` first.`,
    });
  }

  removal(config: Config, name: string): ConfigEdit[] {
    const names = config[`${this.noun}s`].map((entry) => entry.name);
    if (names.includes(name)) return [[[`${this.noun}s`, names.indexOf(name)], undefined]];
    throw new RigError("not_found", `There is no ${this.noun} "${name}".${didYouMean(name, names)}`, {
      next: `Run \`rigctl ${this.noun} list\`.`,
    });
  }
}
