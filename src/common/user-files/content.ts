import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync } from "node:fs";
import { errnoOf } from "../errors.ts";
import { isMissing } from "../files.ts";

/** A file's bytes. Undefined is a file that does not exist. */
export type Content = Buffer | undefined;

export function sameContent(a: Content, b: Content): boolean {
  return a && b ? a.equals(b) : a === b;
}

/** Undefined also for a link, a folder or a pipe, which somebody may have put in a file's place. */
export function contentOf(path: string): Content {
  let descriptor: number;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    if (isMissing(error) || errnoOf(error) === "ELOOP") return undefined;
    throw error;
  }
  try {
    return fstatSync(descriptor).isFile() ? readFileSync(descriptor) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

export function holds(path: string, content: Content): boolean {
  return content ? sameContent(contentOf(path), content) : !lstatSync(path, { throwIfNoEntry: false });
}
