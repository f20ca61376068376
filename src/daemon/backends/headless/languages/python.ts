import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { EXTENSIONS } from "../../../../code-tools/file-types.ts";
import type { JsonObject } from "../../../../common/json.ts";
import type { Language, Site } from "../language.ts";

/** The server runs the interpreter to learn its paths, so the project's own is used only in a trusted folder. */
function settingsFor({ root, trusted, path }: Site): JsonObject {
  const environment = [".venv", "venv"]
    .map((name) => join(root, name))
    .find((each) => existsSync(join(each, "pyvenv.cfg")));
  if (environment && trusted) return { python: { pythonPath: join(environment, "bin", "python") } };
  const lib = environment && join(environment, "lib");
  const extraPaths =
    lib && existsSync(lib) ? readdirSync(lib).map((version) => join(lib, version, "site-packages")) : [];
  const analysis = { extraPaths, autoSearchPaths: true };
  const pythonPath = which.sync("python3", { path, nothrow: true }) ?? "/usr/bin/python3";
  return { python: { pythonPath, analysis }, basedpyright: { analysis } };
}

export const python: Language = {
  id: "python",
  title: "Python",
  extensions: EXTENSIONS.python,
  commands: () => ["basedpyright-langserver", "pyright-langserver"],
  install: "npm install --global basedpyright",
  launch: (site) => ({ args: ["--stdio"], settings: settingsFor(site) }),
  manifests: /^(pyrightconfig\.json|pyproject\.toml|requirements.*\.txt|(uv|poetry)\.lock|\.?venv)$/,
  isLoaded: (method, { message }) =>
    (method === "window/logMessage" && /^(Found \d+|No) source files?/.test(String(message))) || undefined,
  maxOpen: 500,
  opensChanged: true,
  pullsDiagnostics: true,
};
