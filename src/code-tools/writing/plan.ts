import { existsSync, lstatSync } from "node:fs";
import { dirname } from "node:path";
import { selfAndAncestors } from "../../common/paths.ts";
import { type Content, sameContent } from "../../common/user-files/content.ts";
import { mustKeepInode, nearestFolder } from "../../common/user-files/staging.ts";
import { eachPaced } from "../tree/pace.ts";
import { gitFoldersOf } from "./index-lock.ts";
import type { EditPlan, FileEdit } from "./record.ts";
import { blaming, FileFault } from "./transaction.ts";

/** One file before and after an edit. */
export interface Rewrite {
  readonly file: string;
  readonly before: Content;
  after: Content;
  /** The file that it was moved from. */
  origin?: Rewrite;
}

export interface WriteRequest {
  readonly root: string;
  /** What is done, such as `Renamed a to b`. */
  readonly summary: string;
  readonly rewrites: readonly Rewrite[];
}

/** Decides how each file is written, and in which order. */
export async function planWrites({ root, summary, rewrites }: WriteRequest): Promise<EditPlan> {
  const files: FileEdit[] = [];
  const createdFolders = new Set<string>();
  const linked = new Map<string, Rewrite>();
  const origins = new Set(rewrites.map(({ origin }) => origin));
  // Removals come last, so that a moved file is never in neither place.
  const ordered = [...rewrites.filter(({ after }) => after), ...rewrites.filter(({ after }) => !after)];
  await eachPaced(ordered, (rewrite) => {
    const { file, before, after, origin } = rewrite;
    const stats = before && blaming(file, () => lstatSync(file));
    if (stats && stats.nlink > 1) {
      const other = linked.get(`${stats.dev} ${stats.ino}`);
      if (origins.has(rewrite) || (other && !sameContent(other.after, after)))
        throw new FileFault(file, false, "could not be written: that would part it from its other hard links");
      if (other && after) return;
      linked.set(`${stats.dev} ${stats.ino}`, rewrite);
    }
    const missing = stats ? [] : [...selfAndAncestors(dirname(file))].filter((folder) => !existsSync(folder));
    for (const folder of missing.reverse()) createdFolders.add(folder);
    const inode = stats && after && mustKeepInode(stats) ? stats.ino : undefined;
    files.push({ file, before, after, inode, origin: origin?.file, beside: nearestFolder(file) });
  });
  const gitFolders = await gitFoldersOf(files.map(({ beside }) => beside));
  return { root, summary, gitFolders, createdFolders: [...createdFolders], files };
}
