import { type Dirent, lstatSync, readdirSync, type Stats, statSync } from "node:fs";
import { errnoOf } from "./errors.ts";
import { isMissing } from "./files.ts";

/** A loop of links, and a name with a zero in it. */
const LEADS_NOWHERE = ["ELOOP", "ERR_INVALID_ARG_VALUE"];

/** Hears why something that is there cannot be read, such as EACCES. Files that come and go are no failure. */
export type OnUnreadable = (cause: string) => void;

export function noteFailure(error: unknown, onUnreadable: OnUnreadable | undefined): undefined {
  const cause = errnoOf(error) ?? "EIO";
  if (!isMissing(error) && !LEADS_NOWHERE.includes(cause)) onUnreadable?.(cause);
}

export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";

/** A folder made in place of another often gets its inode number, but not its time of birth. */
export const identityOf = (stats: Stats | undefined): string => `${stats?.ino} ${stats?.birthtimeMs}`;

export function statOf(path: string, onUnreadable?: OnUnreadable): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    return noteFailure(error, onUnreadable);
  }
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

export function listing(folder: string, onUnreadable?: OnUnreadable): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return noteFailure(error, onUnreadable) ?? [];
  }
}
