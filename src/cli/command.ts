import { type Command, type CommandOptions, Option } from "commander";

export const EXIT = { done: 0, failed: 1, usage: 2, daemonDown: 3 } as const;

/** The command line is wrong in a way that commander cannot see. Exits with 2. */
export class UsageError extends Error {}

/** Each command's examples, for its help and for the reference in the docs. */
export const examplesOf = new WeakMap<Command, readonly string[]>();

/** Adds a subcommand. `usage` is its name and arguments, as commander reads them. Every command has an example. */
export function command(
  parent: Command,
  usage: string,
  description: string,
  examples: readonly [string, ...string[]],
  options?: CommandOptions,
): Command {
  const added = parent.command(usage, options).description(description);
  examplesOf.set(added, examples);
  const heading = examples.length === 1 ? "Example" : "Examples";
  return added.addHelpText("after", `\n${heading}:\n${examples.map((example) => `  ${example}`).join("\n")}`);
}

export const jsonOption = (): Option => new Option("--json", "print the data as JSON");

export interface JsonOption {
  json?: boolean;
}

/** Gathers an option that may be given many times. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
