import { join, relative } from "node:path";
import { isObject, type JsonObject } from "../../../../../common/json.ts";
import { stringsIn } from "./checkout.ts";

const CONDITIONS = ["types", "import", "node", "default", "require"];

/** For each subpath of a package (`.`, `./util`, `./*`), the files that it may mean, the likeliest first. */
export type Entries = Record<string, string[]>;

/** The usual conditions come first, and a project's own, such as `source`, after them. */
function targetsOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(targetsOf);
  if (!isObject(value)) return stringsIn(value);
  const usual = CONDITIONS.filter((condition) => condition in value);
  return [...new Set([...usual, ...Object.keys(value)])].flatMap((condition) => targetsOf(value[condition]));
}

export function entriesOf(folder: string, manifest: JsonObject): Entries {
  const { exports, types, typings, main, module, source } = manifest;
  const hasSubpaths = isObject(exports) && Object.keys(exports).some((key) => key.startsWith("."));
  const bare = { ".": [types, typings, main, module, source, "index.js"], "./*": "*" };
  const subpaths = hasSubpaths ? exports : exports ? { ".": exports } : bare;
  return Object.fromEntries(
    Object.entries(subpaths).map(([subpath, value]) => [subpath, targetsOf(value).map((path) => join(folder, path))]),
  );
}

/** A package.json for `folder` that leads to files outside it, which `exports` may not do and `typesVersions` may. */
export function redirect(folder: string, entries: Entries): string {
  const { ".": [main] = [], ...subpaths } = entries;
  const paths = Object.entries(subpaths).map(([subpath, files]) => [
    subpath.slice(2),
    files.map((file) => relative(folder, file)),
  ]);
  return JSON.stringify({ types: main && relative(folder, main), typesVersions: { "*": Object.fromEntries(paths) } });
}
