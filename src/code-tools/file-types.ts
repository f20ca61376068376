import { extname } from "node:path";

/** The extensions of the languages that rig has a server for. */
export const EXTENSIONS = {
  typescript: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"],
  python: [".py", ".pyi"],
  go: [".go"],
  rust: [".rs"],
  cpp: [".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"],
  java: [".java"],
};

/** Files that can use a language's symbols, but that its server does not read. */
export const GUESTS: Record<string, readonly string[]> = {
  typescript: [".vue", ".svelte", ".astro"],
  python: [".pyx", ".ipynb"],
  cpp: [".m", ".mm", ".cu", ".inl", ".ipp"],
  java: [".kt", ".scala", ".groovy"],
};

const OTHERS = ".rb .php .cs .fs .swift .dart .lua .zig .ex .exs .erl .hs .ml .clj .jl .nim .pl .sol".split(" ");

/** Every file that is code, served or not: an answer must own up to those that it skipped. */
export const SOURCE_EXTENSIONS = [...Object.values(EXTENSIONS).flat(), ...Object.values(GUESTS).flat(), ...OTHERS];

export const extensionOf = (file: string): string => extname(file).toLowerCase();
