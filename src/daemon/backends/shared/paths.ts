import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import type { JsonObject } from "../../../common/json.ts";
import { isInside, realPath, selfAndAncestors } from "../../../common/paths.ts";

const NAMES_A_FILE = /file|path|dir/i;

/** The project that the IDEs choose for a path: the deepest one around it. */
export function deepestAround(path: string, open: readonly string[]): string | undefined {
  return [...selfAndAncestors(path)].find((folder) => open.includes(folder));
}

/** Whether a folder above this project is open, or looks like one that could have been opened a moment ago. */
export function liesInAnother(path: string, open: ReadonlySet<string>): boolean {
  return [...selfAndAncestors(dirname(path))].some(
    (folder) => open.has(folder) || existsSync(`${folder}/.idea`) || existsSync(`${folder}/.git`),
  );
}

/** The IDEs resolve no symlinks, so an absolute file must be spelled from the same root as its project. */
export function respelled(input: JsonObject, realRoot: string, theirRoot: string): JsonObject {
  const respell = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(respell);
    if (typeof value !== "string" || !isAbsolute(value) || isInside(value, theirRoot)) return value;
    const real = isInside(value, realRoot) ? value : realPath(value);
    return isInside(real, realRoot) ? join(theirRoot, relative(realRoot, real)) : value;
  };
  return Object.fromEntries(
    Object.entries(input).map(([key, value]) => [key, NAMES_A_FILE.test(key) ? respell(value) : value]),
  );
}
