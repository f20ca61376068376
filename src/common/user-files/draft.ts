import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  fsyncSync,
  ftruncateSync,
  linkSync,
  lstatSync,
  openSync,
  renameSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { errnoOf } from "../errors.ts";
import { isMissing } from "../files.ts";
import { openWithoutLinks, realPath } from "../paths.ts";
import { type Content, contentOf, holds } from "./content.ts";
import { exchange, isOpenForWriting } from "./syscalls.ts";

export const accessOf = (stats: Stats | undefined): string | undefined =>
  stats && `${stats.mode} ${stats.uid} ${stats.gid} ${stats.nlink}`;

/**
 * A file of rig's that trades places with a user's. Nothing is overwritten: what was replaced lies at `path`
 * afterwards, where it is compared once more, and from where it can go back.
 */
export class Draft {
  /** It went to the file's place, and has not come back. */
  isOut = false;

  constructor(
    readonly path: string,
    readonly file: string,
    /** What lies at `path` as far as rig knows. Any difference is another writer's. */
    public content: Content,
    /** The file has other names or another owner, which a new one in its place would lose. */
    readonly keepsInode = false,
    /** The file's `accessOf` when the draft was made like it. A change of that is another writer's too. */
    private access?: string,
  ) {}

  /** Changes the file from `expected` to `next`. False if it holds something else, which then stays. */
  put(expected: Content, next: Content): boolean {
    const change = (file: string): boolean =>
      this.keepsInode && expected && next ? this.rewrite(file, expected, next) : this.swap(file, expected);
    return inPinnedFolder(this.file, change);
  }

  private swap(file: string, expected: Content): boolean {
    const { path, content } = this;
    if (!holds(file, expected)) return false;
    const own = accessOf(lstatSync(path, { throwIfNoEntry: false }));
    if (!trade(path, file, content, expected)) return false;
    this.content = expected;
    this.isOut = true;
    if (holds(path, expected) && (this.keepsInode || !this.access || this.access === accessOf(lstatSync(path)))) {
      this.access = own;
      return true;
    }
    this.comeBack(file, expected, content);
    return false;
  }

  private comeBack(file: string, replaced: Content, own: Content): void {
    if (!trade(this.path, file, replaced, own)) return;
    this.content = own;
    this.isOut = false;
  }

  /** The draft stands in while the file itself is rewritten out of everyone's way. */
  private rewrite(file: string, expected: Buffer, next: Buffer): boolean {
    const { path, content: standIn } = this;
    const { ino } = lstatSync(path);
    if (!this.swap(file, expected)) return false;
    const isUndisturbed = (): boolean => lstatSync(file, { throwIfNoEntry: false })?.ino === ino;
    try {
      if (isOpenForWriting(path) || !holds(path, expected)) return false;
      this.overwrite(next);
      if (isUndisturbed()) return true;
      this.overwrite(expected);
      return false;
    } finally {
      if (isUndisturbed()) this.comeBack(file, expected, standIn);
    }
  }

  /** Writes into the inode at `path`. If that fails, the old bytes go back into the room that they had. */
  overwrite(bytes: Buffer): void {
    const old = contentOf(this.path) as Buffer;
    try {
      writeInPlace(this.path, bytes);
    } catch (error) {
      writeInPlace(this.path, old);
      throw error;
    } finally {
      this.content = contentOf(this.path);
    }
  }
}

/**
 * Gives `change` a name for a file that leads into its present folder, even if that is replaced by a link meanwhile.
 * Only Linux has such a name. False if the folder is gone, or is reached through a link already.
 */
function inPinnedFolder(file: string, change: (name: string) => boolean): boolean {
  const folder = dirname(file);
  if (process.platform !== "linux") return realPath(folder) === folder && change(file);
  const descriptor = existsSync(folder) ? openWithoutLinks(folder) : undefined;
  if (descriptor === undefined) return false;
  try {
    return change(`/proc/self/fd/${descriptor}/${basename(file)}`);
  } finally {
    closeSync(descriptor);
  }
}

function writeInPlace(path: string, bytes: Buffer): void {
  const descriptor = openSync(path, constants.O_WRONLY | constants.O_NOFOLLOW);
  try {
    writeFileSync(descriptor, bytes);
    ftruncateSync(descriptor, bytes.length);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Where a replaced file lies for a moment, on a file system that cannot exchange two files in one step. */
export const inTransit = (path: string): string => `${path}.replaced`;

/** Has two paths trade what they hold, which may be nothing. False if the file has come or gone meanwhile. */
export function trade(path: string, file: string, atPath: Content, atFile: Content): boolean {
  try {
    if (!atPath) renameSync(file, path);
    else if (!atFile) {
      duplicate(path, file);
      unlinkSync(path);
    } else if (!exchange(file, path)) {
      duplicate(file, inTransit(path));
      renameSync(path, file);
      renameSync(inTransit(path), path);
    }
    return true;
  } catch (error) {
    if (isMissing(error) || errnoOf(error) === "EEXIST") return false;
    throw error;
  }
}

/** Unlike a rename, it replaces nothing. */
function duplicate(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch (error) {
    // FAT and some network shares have no hard links.
    if (!["EPERM", "ENOTSUP", "ENOSYS"].includes(errnoOf(error) ?? "")) throw error;
    copyFileSync(from, to, constants.COPYFILE_EXCL);
  }
}
