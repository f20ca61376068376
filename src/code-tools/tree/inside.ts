import { closeSync, fstatSync, readFileSync } from "node:fs";
import { noteFailure, type OnUnreadable } from "../../common/disk.ts";
import { isInside, openWithoutLinks, realPath } from "../../common/paths.ts";
import { MAX_SOURCE_BYTES } from "../text.ts";

/** As `readSource`, for a file that lies in `root` at the very moment that it is opened. Any other does not exist. */
export function readInside(root: string, file: string, onUnreadable?: OnUnreadable): Buffer | undefined {
  const real = realPath(file);
  let descriptor: number | undefined;
  try {
    descriptor = isInside(real, root) ? openWithoutLinks(real) : undefined;
    if (descriptor === undefined) return undefined;
    const stats = fstatSync(descriptor);
    return stats.isFile() && stats.size <= MAX_SOURCE_BYTES ? readFileSync(descriptor) : undefined;
  } catch (error) {
    return noteFailure(error, onUnreadable);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
