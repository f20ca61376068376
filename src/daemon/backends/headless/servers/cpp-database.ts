import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SourceText } from "../../../../code-tools/text.ts";
import { eachPaced, filterPaced, mapPaced } from "../../../../code-tools/tree/pace.ts";
import { isInside, selfAndAncestors } from "../../../../common/paths.ts";
import type { ServerContext } from "../server-spec.ts";

export const FLAGS_FILE = "compile_flags.txt";
export const SOURCE = /\.(c|cc|cpp|cxx)$/;
export const HEADER = /\.(h|hh|hpp|hxx)$/;
const MAX_GUESSED_FOLDERS = 100;

/** Those that hold C or C++, at any depth. The files that describe a build lie in them, and git often ignores those. */
export async function foldersOf({ root, files }: ServerContext): Promise<Set<string>> {
  const folders = new Set([root]);
  await eachPaced(files, (file) => {
    for (const folder of SOURCE.test(file) || HEADER.test(file) ? selfAndAncestors(dirname(file)) : []) {
      if (folders.has(folder) || !isInside(folder, root)) break;
      folders.add(folder);
    }
  });
  return folders;
}

/** Writes a compilation database of all the project's sources, since clangd indexes only what one lists. */
export async function writeDatabase(context: ServerContext, database: string): Promise<void> {
  const { root, files, read } = context;
  const flagsIn = new Map<string, string[]>();
  await eachPaced(await foldersOf(context), (folder) => {
    const lines = SourceText.of(join(folder, FLAGS_FILE), read)?.text.split("\n");
    if (lines) flagsIn.set(folder, lines.map((line) => line.trim()).filter(Boolean));
  });
  const guessed = await guessedFlags(context);
  const sources = await filterPaced(files, (file) => SOURCE.test(file));
  // A header gets its command from a source, if there is one.
  const units = sources.length > 0 ? sources : await filterPaced(files, (file) => HEADER.test(file));
  const entries = await mapPaced(units, (file) => {
    const directory = [...selfAndAncestors(dirname(file))].find((folder) => flagsIn.has(folder)) ?? root;
    const command = ["clang", "-ferror-limit=0", ...(flagsIn.get(directory) ?? guessed), file];
    return `${file === units[0] ? "" : ","}${JSON.stringify({ directory, file, arguments: command })}`;
  });
  await writeFile(database, ["[", ...entries, "]"]);
}

/** The folders with headers, and those named `include`. They come after the system's, which they must not hide. */
async function guessedFlags({ root, files }: ServerContext): Promise<string[]> {
  const [named, others] = [new Set([root]), new Set<string>()];
  await eachPaced(files, (file) => {
    if (!HEADER.test(file)) return;
    const folder = /^.*\/(include|src)(?=\/)/.exec(file.slice(root.length))?.[0];
    if (folder) named.add(join(root, folder));
    others.add(dirname(file));
  });
  const flags = [...[...named].map((each) => `-I${each}`), ...[...others].map((each) => `-idirafter${each}`)];
  return flags.slice(0, MAX_GUESSED_FOLDERS);
}
