import { closeSync, constants, openSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const O_NOFOLLOW_ANY = process.platform === "darwin" ? 0x20000000 : 0;

/** Whether `path` is `folder` or lies below it, on whole segments. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");
}

/** A path for people and agents: relative inside `root`, and absolute outside. */
export function labelIn(root: string, path: string): string {
  return isInside(path, root) ? path.slice(root.length + 1) || "." : path;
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

/** Opens a real path for reading. Undefined if a part of it has become a link: the kernel decides, so there is no race. */
export function openWithoutLinks(path: string): number | undefined {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | O_NOFOLLOW_ANY);
  if (O_NOFOLLOW_ANY || readlinkSync(`/proc/self/fd/${descriptor}`).replace(/ \(deleted\)$/, "") === path)
    return descriptor;
  closeSync(descriptor);
  return undefined;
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
