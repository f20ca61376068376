import { closeSync, constants, openSync } from "node:fs";
import { isMissing } from "../files.ts";
import { libcFunction } from "../libc.ts";

const AT_FDCWD = -100;
/** Linux's RENAME_EXCHANGE and macOS's RENAME_SWAP. */
const EXCHANGE = 2;
const [F_SETSIG, F_SETLEASE, F_RDLCK] = [10, 1024, 0];
/** Ignored by default, whereas the SIGIO that a broken lease sends would end the process. */
const SIGWINCH = 28;
const [COPYFILE_ACL, COPYFILE_XATTR] = [1, 4];
const MAX_ATTRIBUTE_BYTES = 65_536;
const NO_EXCHANGE = ["EINVAL", "ENOSYS", "ENOTSUP"];

const isLinux = process.platform === "linux";

const renameat2 = libcFunction("int renameat2(int, const char *, int, const char *, unsigned int)");
const renamex = libcFunction("int renamex_np(const char *, const char *, unsigned int)");
const fcntl = libcFunction("int fcntl(int, int, ...)");
const listxattr = libcFunction("long listxattr(const char *, void *, size_t)");
const getxattr = libcFunction("long getxattr(const char *, const char *, void *, size_t)");
const setxattr = libcFunction("int setxattr(const char *, const char *, const void *, size_t, int)");
const removexattr = libcFunction("int removexattr(const char *, const char *)");
const copyfile = libcFunction("int copyfile(const char *, const char *, void *, unsigned int)");

/**
 * Has two files trade names in one step. False if their file system cannot, as NFS and FAT cannot. Watchers hear that
 * `watched` left and then came. The other way round, editors take it for deleted.
 */
export function exchange(watched: string, other: string): boolean {
  const code = isLinux ? renameat2(AT_FDCWD, watched, AT_FDCWD, other, EXCHANGE) : renamex(watched, other, EXCHANGE);
  if (typeof code === "number") return true;
  if (NO_EXCHANGE.includes(code)) return false;
  throw Object.assign(new Error(`${code}: the file could not be replaced`), { code });
}

/** Whether any process has a file open for writing. Only Linux tells, by refusing a lease, and only its owner. */
export function isOpenForWriting(path: string): boolean | undefined {
  if (!isLinux) return undefined;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    fcntl(descriptor, F_SETSIG, "int", SIGWINCH);
    const code = fcntl(descriptor, F_SETLEASE, "int", F_RDLCK);
    return typeof code === "number" ? false : code === "EAGAIN" ? true : undefined;
  } catch (error) {
    if (isMissing(error)) return false;
    throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

let scratch: Buffer | undefined;

/**
 * Gives a file another's access list and extended attributes, such as its SELinux label, in place of those that it
 * inherited. One that cannot be set is left out.
 */
export function copyAttributes(from: string, to: string): void {
  if (!isLinux) return void copyfile(from, to, null, COPYFILE_ACL | COPYFILE_XATTR);
  scratch ??= Buffer.allocUnsafe(MAX_ATTRIBUTE_BYTES);
  const buffer = scratch;
  const namesOf = (path: string): string[] => {
    const size = listxattr(path, buffer, buffer.length);
    return typeof size === "number" ? buffer.toString("utf8", 0, size).split("\0").slice(0, -1) : [];
  };
  const wanted = namesOf(from);
  for (const name of namesOf(to)) if (!wanted.includes(name)) removexattr(to, name);
  for (const name of wanted) {
    const size = getxattr(from, name, buffer, buffer.length);
    if (typeof size === "number") setxattr(to, name, buffer, size, 0);
  }
}
