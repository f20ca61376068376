import { realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** Whether `path` is `folder` or lies below it, on whole segments. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");
}

/** The real path of an absolute path whose last segments need not exist. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(resolve(path));
    return parent === path ? path : join(realPath(parent), basename(resolve(path)));
  }
}

/** The path itself, then each folder above it up to `/`. */
export function* selfAndAncestors(path: string): Generator<string> {
  for (let current = path; ; current = dirname(current)) {
    yield current;
    if (current === dirname(current)) return;
  }
}

/** The working directory; `/`, which is never a project, if it has been deleted. */
export function currentFolder(): string {
  try {
    return process.cwd();
  } catch {
    return "/";
  }
}
