import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import type { JsonObject } from "../../../../common/json.ts";
import { isInside, realPath, selfAndAncestors } from "../../../../common/paths.ts";
import type { BackendCall } from "../../../model/backend.ts";
import { mapArguments } from "../../../routing/argument-paths.ts";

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
export function respelled(call: BackendCall, realRoot: string, theirRoot: string): JsonObject {
  return mapArguments(call.tool, call.arguments, (path) => {
    if (!isAbsolute(path) || isInside(path, theirRoot)) return path;
    const real = isInside(path, realRoot) ? path : realPath(path);
    return isInside(real, realRoot) ? join(theirRoot, relative(realRoot, real)) : path;
  });
}
