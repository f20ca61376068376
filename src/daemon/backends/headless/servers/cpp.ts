import { existsSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { cpp as syntax } from "../../../../code-tools/languages/cpp.ts";
import { filterPaced } from "../../../../code-tools/tree/pace.ts";
import { listing, stampOf, statOf } from "../../../../common/disk.ts";
import { cacheFolder } from "../folders.ts";
import type { ServerContext, ServerSpec } from "../server-spec.ts";
import { FLAGS_FILE, foldersOf, writeDatabase } from "./cpp-database.ts";
import { reviewHeaders } from "./cpp-headers.ts";

const DATABASE = "compile_commands.json";
/** Debian and Ubuntu install it under its version. */
const VERSIONED = Array.from({ length: 13 }, (_, index) => `clangd-${26 - index}`);

/** The one at the root, or in a build folder directly under it. */
function databaseOf(root: string): string | undefined {
  const builds = listing(root)
    .map(({ name }) => name)
    .filter((name) => /^(build|out|cmake-build)/.test(name));
  return [".", ...builds.sort()].map((folder) => join(root, folder, DATABASE)).find(existsSync);
}

const nestedDatabases = ({ files, root }: ServerContext): string[] =>
  files.filter((file) => basename(file) === DATABASE && file !== join(root, DATABASE));

/** clangd looks in each folder above a file and in their `build`, or where a .clangd says. */
async function findsOwnDatabase(context: ServerContext): Promise<boolean> {
  const hasOne = (folder: string): boolean =>
    [".", "build"].some((name) => existsSync(join(folder, name, DATABASE))) ||
    Boolean(context.read(join(folder, ".clangd"))?.includes("CompilationDatabase:"));
  return (await filterPaced(await foldersOf(context), hasOne)).length > 0;
}

async function databaseArguments(context: ServerContext): Promise<string[]> {
  const database = databaseOf(context.root);
  if (nestedDatabases(context).some((other) => other !== database)) return [];
  if (!database && (await findsOwnDatabase(context))) return [];
  // clangd writes its index beside the database, so a link keeps that out of the project.
  const folder = cacheFolder(context.isConfined ? "cpp-shared" : "cpp", context.root);
  rmSync(join(folder, DATABASE), { force: true });
  if (database) symlinkSync(database, join(folder, DATABASE));
  else await writeDatabase(context, join(folder, DATABASE));
  return [`--compile-commands-dir=${folder}`];
}

export const cpp: ServerSpec = {
  syntax,
  documentIds: { ".c": "c" },
  commands: () => ["clangd", ...VERSIONED],
  install: process.platform === "darwin" ? "xcode-select --install" : "sudo apt install clangd",
  launch: async (context) => ({
    args: [
      "--log=error",
      // Otherwise an edit that is only tried would not reach the files that include a header.
      "--use-dirty-headers",
      `--clang-tidy=${context.files.some((file) => basename(file) === ".clang-tidy")}`,
      "--limit-results=0",
      "--limit-references=0",
      "--rename-file-limit=0",
      ...(await databaseArguments(context)),
    ],
    // Without a command, a header is taken for C++, and its functions are then not those of the C files.
    initializationOptions: context.files.some((file) => /\.(cc|cpp|cxx)$/.test(file)) ? {} : { fallbackFlags: ["-xc"] },
  }),
  manifests: /^(compile_commands\.json|compile_flags\.txt|\.clangd|\.clang-tidy)$/,
  stamp: (root) => stampOf(statOf(databaseOf(root) ?? join(root, FLAGS_FILE))),
  indexes: true,
  maxOpen: 50,
  opensChanged: true,
  closesOnChange: true,
  hasSymbolAt: async (server, at) => (await server.request<unknown[]>("textDocument/symbolInfo", at)).length > 0,
  review: reviewHeaders,
  editingCommands: /^clangd\.apply(Fix|Tweak)$/,
  caveat(context) {
    const described =
      databaseOf(context.root) || nestedDatabases(context)[0] || existsSync(join(context.root, FLAGS_FILE));
    return described ? undefined : `The project has no ${DATABASE}, so clangd guessed its include paths and flags.`;
  },
};
