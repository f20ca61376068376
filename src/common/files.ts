import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { errnoOf } from "./errors.ts";

export const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(errnoOf(error) ?? "");

/** A file's bytes, or undefined if it does not exist. */
export function readIfExists(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/**
 * Leaves the old content or the new, whatever happens. A new file and its new folders are private. This is for rig's
 * own files; users' files, which others write too, go through `user-files/`.
 */
export function writeAtomically(path: string, content: string | Buffer): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const umask = process.umask(0o077);
  try {
    // The library writes once and ignores the count, so on a nearly full disk it would put half a file in place.
    writeFileAtomic.sync(path, "", { tmpfileCreated: (draft) => writeFileSync(draft, content) });
  } finally {
    process.umask(umask);
  }
}
