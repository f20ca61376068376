import { createHash } from "node:crypto";
import { basename, dirname } from "node:path";
import { selfAndAncestors } from "../../common/paths.ts";

/** A folder's name, less the signs that mean something in a project's name and any that steer a terminal. */
function plain(folder: string): string {
  return basename(folder).replace(/[@~:/\p{Cc}]/gu, "-") || "root";
}

/**
 * The first free name for a folder: `shop`, then `shop~work` after its parent, then after more of its
 * ancestors. A linked worktree is `<mainName>@<folder>`. With `coded`, it has a code of the path that no other
 * folder can have had.
 */
export function chooseName(
  path: string,
  mainName: string | undefined,
  isTaken: (name: string) => boolean,
  coded = false,
): string {
  const code = coded ? `~${createHash("sha256").update(path).digest("hex").slice(0, 6)}` : "";
  const base = (mainName === undefined ? plain(path) : `${mainName}@${plain(path)}`) + code;
  if (!isTaken(base)) return base;
  let name = base;
  for (const ancestor of selfAndAncestors(dirname(path))) {
    name += `~${plain(ancestor)}`;
    if (!isTaken(name)) return name;
  }
  let number = 2;
  while (isTaken(`${base}~${number}`)) number++;
  return `${base}~${number}`;
}

export interface ProjectReference {
  /** A name, or an absolute path. */
  project: string;
  remote?: string;
  pin?: string;
}

/** Splits `box/shop:goland`. A remote gets the rest whole; a path keeps a colon that is part of it. */
export function parseReference(text: string, exists: (path: string) => boolean): ProjectReference {
  const slash = text.indexOf("/");
  if (slash > 0) return { remote: text.slice(0, slash), project: text.slice(slash + 1) };
  const [, project, pin] = /^(.+):([\w.-]+)$/s.exec(text) ?? [];
  return project === undefined || (slash === 0 && exists(text)) ? { project: text } : { project, pin };
}
