import { join, relative } from "node:path";
import { isObject, type JsonObject } from "../../../../../common/json.ts";
import { stringsIn } from "./project-files.ts";

const CONDITIONS = ["types", "node", "default"];

export type ImportMode = "import" | "require";

/** For each subpath of a package (`.`, `./util`, `./*`), the files that it may mean, the likeliest first. */
export type PackageEntries = Record<string, string[]>;

/** Those that the compiler would take come first, and then the others, such as a project's own `source`. */
function targetsOf(value: unknown, mode: ImportMode): string[] {
  if (Array.isArray(value)) return value.flatMap((each) => targetsOf(each, mode));
  if (!isObject(value)) return stringsIn(value);
  const all = Object.keys(value);
  const met = all.filter((condition) => condition === mode || CONDITIONS.includes(condition));
  return [...new Set([...met, ...all])].flatMap((condition) => targetsOf(value[condition], mode));
}

export function entriesOf(folder: string, manifest: JsonObject, mode: ImportMode = "import"): PackageEntries {
  const { exports, types, typings, main, module, source } = manifest;
  const hasSubpaths = isObject(exports) && Object.keys(exports).some((key) => key.startsWith("."));
  const bare = { ".": [types, typings, main, module, source, "index.js"], "./*": "*" };
  const subpaths = hasSubpaths ? exports : exports ? { ".": exports } : bare;
  return Object.fromEntries(
    Object.entries(subpaths).map(([subpath, value]) => [
      subpath,
      targetsOf(value, mode).map((path) => join(folder, path)),
    ]),
  );
}

/** A package.json for `folder` that leads to files outside it, which `exports` may not do and `typesVersions` may. */
export function redirect(folder: string, entries: PackageEntries): string {
  const { ".": [main] = [], ...subpaths } = entries;
  const paths = Object.entries(subpaths).map(([subpath, files]) => [
    subpath.slice(2),
    files.map((file) => relative(folder, file)),
  ]);
  const entry = main && relative(folder, main);
  return JSON.stringify({ types: entry, main: entry, typesVersions: { "*": Object.fromEntries(paths) } });
}
