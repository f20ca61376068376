import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { checkoutAt } from "../../common/git.ts";
import { selfAndAncestors } from "../../common/paths.ts";
import { gitList } from "../git.ts";
import { decode, type ReadSource } from "../text.ts";

const NEVER_SOURCE = new Set([".git", ".hg", ".svn", ".jj", ".cache", "node_modules", "__pycache__"]);
/** A folder with one of these is a Python environment, a conda environment or a build cache. */
const MARKERS = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

/** Whether a folder below the root holds what is not this project's own code, whatever git thinks of it. */
export function isForeign(folder: string): boolean {
  return (
    NEVER_SOURCE.has(basename(folder)) ||
    MARKERS.some((marker) => existsSync(join(folder, marker))) ||
    checkoutAt(folder)?.kind === "worktree"
  );
}

/** The files that a checkout tracks although its rules ignore them, and the folders above them. */
export async function trackedDespiteRules(root: string): Promise<string[]> {
  // Outside a repository there are none.
  const files = await gitList(root, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]).catch(() => []);
  return files.flatMap((file) => [...selfAndAncestors(join(root, file))]);
}

export function rulesIn(files: readonly string[], read: ReadSource): string {
  return files.map((file) => decode(read(file) ?? Buffer.alloc(0))).join("\n");
}

/** The text of the ignore files that a folder adds to those above it. */
export function ignoreRulesOf(folder: string, read: ReadSource): string {
  const checkout = checkoutAt(folder);
  // A worktree's record lies in `worktrees/`, inside the folder that all checkouts share.
  const excludes = checkout ? [join(checkout.gitDir, checkout.kind === "main" ? "." : "../..", "info", "exclude")] : [];
  return rulesIn([...excludes, join(folder, ".gitignore")], read);
}

/** The ignore rules in force in one folder. The deepest file that has a word on a path decides, as in git. */
export class Ignores {
  private readonly own: Ignore | undefined;
  private readonly outer: Ignores | undefined;

  constructor(
    private readonly folder: string,
    readonly rules: string,
    outer?: Ignores,
  ) {
    this.outer = outer && folder !== outer.folder && !outer.ignores(`${folder}/`) ? outer.reincluding(folder) : outer;
    this.own = rules.trim() ? ignore({ ignorecase: false, allowRelativePaths: true }).add(rules) : undefined;
  }

  /** The path of a folder ends in a slash. */
  ignores(path: string): boolean {
    const verdict = this.own?.test(path.slice(this.folder.length + 1));
    if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    return this.outer?.ignores(path) ?? false;
  }

  /** A rule against a folder covers all that is in it, so one that a deeper file has overruled must go. */
  private reincluding(folder: string): Ignores {
    const path = `${folder.slice(this.folder.length + 1)}/`;
    const [isOverruled, outer] = [this.own?.ignores(path), this.outer?.reincluding(folder)];
    if (!isOverruled && outer === this.outer) return this;
    const exception = isOverruled ? `\n!/${path.replace(/[\\*?[\] ]/g, "\\$&")}` : "";
    return new Ignores(this.folder, this.rules + exception, outer);
  }
}
