import { existsSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { python as syntax } from "../../../../code-tools/languages/python.ts";
import { listing, stampOf, statOf } from "../../../../common/disk.ts";
import { inUserHome } from "../../../../common/home.ts";
import type { JsonObject } from "../../../../common/json.ts";
import type { ServerContext, ServerSpec } from "../server-spec.ts";

function environmentOf(root: string): string | undefined {
  return [".venv", "venv"].map((name) => join(root, name)).find((each) => existsSync(join(each, "pyvenv.cfg")));
}

function packageFolders(environment: string | undefined): string[] {
  return environment
    ? listing(join(environment, "lib")).map(({ name }) => join(environment, "lib", name, "site-packages"))
    : [];
}

/** The server runs the interpreter to learn its paths, so the project's own is used only in a trusted folder. */
function settingsFor({ root, trusted, path }: ServerContext): JsonObject {
  const environment = environmentOf(root);
  if (environment && trusted) return { python: { pythonPath: join(environment, "bin", "python") } };
  const analysis = { extraPaths: packageFolders(environment), autoSearchPaths: true };
  const pythonPath = which.sync("python3", { path, nothrow: true }) ?? "/usr/bin/python3";
  return { python: { pythonPath, analysis }, basedpyright: { analysis } };
}

export const python: ServerSpec = {
  syntax,
  commands: () => ["basedpyright-langserver", "pyright-langserver"],
  install: "npm install --global basedpyright",
  launch: (context) => ({ args: ["--stdio"], settings: settingsFor(context), libraries: [inUserHome(".local/lib")] }),
  manifests: /^(pyrightconfig\.json|pyproject\.toml|requirements.*\.txt|(uv|poetry)\.lock)$/,
  stamp: (root) =>
    packageFolders(environmentOf(root))
      .map((folder) => stampOf(statOf(folder)))
      .join(),
  isLoaded: (method, { message }) =>
    (method === "window/logMessage" && /^(Found \d+|No) source files?/.test(String(message))) || undefined,
  editingCommands: /^(based)?pyright\.organizeimports$/,
  maxOpen: 500,
  opensChanged: true,
  pullsDiagnostics: true,
};
