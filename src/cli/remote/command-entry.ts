import { resolve } from "node:path";

/** A command line as an entry of the config holds it. The daemon does not run in this folder. */
export function commandEntry([first, ...args]: readonly [string, ...string[]]): { command: string; args: string[] } {
  return { command: first.includes("/") ? resolve(first) : first, args };
}
