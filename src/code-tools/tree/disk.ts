import { type Dirent, lstatSync, readdirSync, type Stats, statSync } from "node:fs";

// What cannot be read counts as absent: files come and go while a project is read.

export const stampOf = (stats: Stats | undefined): string =>
  stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";

/** A folder made in place of another often gets its inode number, but not its time of birth. */
export const identityOf = (stats: Stats | undefined): string => `${stats?.ino} ${stats?.birthtimeMs}`;

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

export function listing(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
