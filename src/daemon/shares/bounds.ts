import { lstatSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { checkoutAt } from "../../common/git.ts";
import { isInside, selfAndAncestors } from "../../common/paths.ts";
import type { ShareSettings } from "../../config/sections/remotes.ts";
import { PathMap } from "../routing/path-map.ts";

// Following a path takes system calls for each of its segments.
const MAX_PATH_LENGTH = 4096;
const MAX_PATH_SEGMENTS = 64;
/**
 * Spellings that some IDE would read differently than the kernel does: a scheme, `~`, a `$MACRO$`, a backslash,
 * the inside of an archive, and white space that it would trim.
 */
const DOUBTFUL = /^[a-z][\w+.-]*:\/|^~|^\$\w+\$|\\|!\/|^\s|\s$|\p{Cc}/iu;

export type SharedFolder = Pick<ShareSettings, "path" | "as">;

/** Which of this machine's paths lie in a share, and how its agents spell them. */
export class ShareBounds {
  /** A real path. */
  readonly root: string;
  /** From this machine's paths to the agent's. */
  readonly outward: PathMap;

  constructor(readonly folder: SharedFolder) {
    this.root = folder.path;
    this.outward = new PathMap([[folder.path, folder.as]]);
  }

  reaches(file: string): boolean {
    return this.leadsTo(file) !== undefined;
  }

  /** Where a path really leads, if that is in this project. A linked worktree inside it is another. */
  protected leadsTo(given: string): string | undefined {
    const path = plainPath(given);
    const spelt = path === undefined ? undefined : resolve(this.root, path);
    const real = spelt && isInside(spelt, this.root) ? destinationOf(spelt) : undefined;
    if (!real || !isInside(real, this.root)) return undefined;
    const below = [...selfAndAncestors(real)].filter((folder) => folder.length > this.root.length);
    return below.some((folder) => checkoutAt(folder)?.kind === "worktree") ? undefined : real;
  }
}

/** A path or file URI as a path. Undefined if it could mean more than one thing; `..` after a link does. */
export function plainPath(given: string): string | undefined {
  if (given.length > MAX_PATH_LENGTH || given.split("/").length > MAX_PATH_SEGMENTS) return undefined;
  try {
    const path = given.startsWith("file:///") && !/[?#]/.test(given) ? fileURLToPath(given) : given;
    const climbs = /(^|[/{,!])(\.|%2e){2}($|[/},])/i.test(given);
    return climbs || DOUBTFUL.test(path) ? undefined : path;
  } catch {
    return undefined;
  }
}

/** The real path of a file that need not exist. Undefined behind a dangling link, where a write would go anywhere. */
export function destinationOf(path: string): string | undefined {
  try {
    for (const existing of selfAndAncestors(path)) {
      if (lstatSync(existing, { throwIfNoEntry: false })) {
        return join(realpathSync.native(existing), relative(existing, path));
      }
    }
  } catch {
    // A dangling link, a loop, or a folder that may not be read.
  }
  return undefined;
}
