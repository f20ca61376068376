import {
  closeSync,
  constants,
  existsSync,
  type FSWatcher,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  watch,
} from "node:fs";

// Other programs write these files and delete them as they please, so every failure here means "not there".
// Most are missing each time, and asking first is far cheaper than the exception.

const MAX_FILE_BYTES = 4 * 1024 * 1024;

export interface ForeignFile {
  readonly path: string;
  readonly text: string;
  /** Epoch milliseconds. */
  readonly writtenAt: number;
}

export function namesIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : [];
  } catch {
    return [];
  }
}

/** The text of a small, ordinary file. */
export function readForeignFile(path: string): ForeignFile | undefined {
  if (!existsSync(path)) return undefined;
  let descriptor: number | undefined;
  try {
    // Opening a named pipe would otherwise stop the whole daemon.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    return { path, text: new TextDecoder().decode(readFileSync(descriptor)), writtenAt: stats.mtimeMs };
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Undefined if the folder is missing, or the system has no watches left. Events can be lost, so poll as well. */
export function watchFolder(folder: string, changed: () => void): FSWatcher | undefined {
  try {
    if (!existsSync(folder)) return undefined;
    return watch(folder, { persistent: false }, changed).on("error", () => {});
  } catch {
    return undefined;
  }
}
