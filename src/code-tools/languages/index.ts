import { extname } from "node:path";
import { cpp } from "./cpp.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";
import type { Syntax } from "./syntax.ts";
import { typescript } from "./typescript.ts";

/** The languages that rig has a server for. */
export const SYNTAXES: readonly Syntax[] = [typescript, python, go, rust, cpp, java];

const OTHERS = ".rb .php .cs .fs .swift .dart .lua .zig .ex .exs .erl .hs .ml .clj .jl .nim .pl .sol".split(" ");

/** Every file that is code, served or not: an answer must name those that it skipped. */
export const SOURCE_EXTENSIONS = [
  ...SYNTAXES.flatMap((each) => [...each.extensions, ...(each.usedFrom ?? [])]),
  ...OTHERS,
];

export const extensionOf = (file: string): string => extname(file).toLowerCase();

export function builtInSyntaxOf(file: string): Syntax | undefined {
  const extension = extensionOf(file);
  return SYNTAXES.find(({ extensions }) => extensions.includes(extension));
}
