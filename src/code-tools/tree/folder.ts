import { hash } from "node:crypto";
import type { Dirent, FSWatcher, Stats } from "node:fs";
import { readdir } from "node:fs/promises";
import { listing, noteFailure, type OnUnreadable, stampOf } from "../../common/disk.ts";
import type { ReadSource } from "../text.ts";
import type { Ignores } from "./ignores.ts";

/** Two writes this close together may leave the same time stamp, so a younger file is compared by content. */
const STAMP_GRAIN_MS = 2000;
/** A folder of this size has thousands of entries, and is listed on another thread. */
const LARGE_FOLDER_BYTES = 64 * 1024;

/** A file or folder that is there, but cannot be looked at. */
export interface UnreadableEntry {
  readonly path: string;
  readonly cause: string;
  readonly isFile: boolean;
}

export interface TreeEntry {
  readonly stamp: string;
  readonly digest: string | undefined;
  readonly kind: "file" | "ignored file" | "left-out folder";
}

/** One folder of a project, as it was when it was last read. */
export interface TreeFolder {
  readonly path: string;
  readonly ignores: Ignores;
  readonly isCheckout: boolean;
  identity: string;
  readonly watcher: FSWatcher | undefined;
  entries: Map<string, TreeEntry>;
  subfolders: Set<string>;
  /** It, or entries of it. */
  unreadable: UnreadableEntry[];
}

export async function childrenOf(
  folder: string,
  stats: Stats | undefined,
  onUnreadable: OnUnreadable,
): Promise<Dirent[]> {
  if ((stats?.size ?? 0) < LARGE_FOLDER_BYTES) return listing(folder, onUnreadable);
  return readdir(folder, { withFileTypes: true }).catch((error) => noteFailure(error, onUnreadable) ?? []);
}

/** What to remember of a file, and whether it differs from what was remembered `before`. */
export function compareEntry(
  path: string,
  before: TreeEntry | undefined,
  stats: Stats,
  read: ReadSource,
): Omit<TreeEntry, "kind"> & { isChanged: boolean } {
  const stamp = stampOf(stats);
  const young = Date.now() - stats.ctimeMs < STAMP_GRAIN_MS;
  const bytes = young || before?.digest ? read(path) : undefined;
  const digest = bytes && hash("sha1", bytes);
  const isChanged = before?.stamp !== stamp || (before.digest !== undefined && before.digest !== digest);
  return { stamp, digest: young ? digest : undefined, isChanged };
}
