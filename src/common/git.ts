import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { realPath } from "./paths.ts";

// Reads git's files instead of running git: this is asked on the way of every call.

const MAX_POINTER_BYTES = 8192;

export type Checkout =
  /** A clone or a submodule. */
  | { kind: "main"; gitDir: string }
  /** A linked worktree. `main` is the checkout, or the bare repository, that it belongs to. */
  | { kind: "worktree"; gitDir: string; main: string };

/** What kind of checkout has its root at `folder`, if any. */
export function checkoutAt(folder: string): Checkout | undefined {
  const dotGit = join(folder, ".git");
  if (!existsSync(dotGit)) return undefined;
  if (statSync(dotGit).isDirectory()) return { kind: "main", gitDir: dotGit };
  const pointer = /^gitdir: (.+)/.exec(firstLine(dotGit))?.[1];
  if (!pointer) return undefined;
  const gitDir = resolve(folder, pointer);
  const common = firstLine(join(gitDir, "commondir"));
  // A worktree whose repository has moved or gone is still not part of the folder around it.
  const orphaned = !existsSync(gitDir) && basename(dirname(gitDir)) === "worktrees";
  if (!common && !orphaned) return { kind: "main", gitDir };
  const commonDir = realPath(resolve(gitDir, common || "../.."));
  return { kind: "worktree", gitDir, main: basename(commonDir).startsWith(".") ? dirname(commonDir) : commonDir };
}

/** The linked worktrees of a main checkout that still exist. */
export function linkedWorktrees(gitDir: string): string[] {
  const records = join(gitDir, "worktrees");
  if (!existsSync(records)) return [];
  return readdirSync(records).flatMap((name) => {
    const pointer = firstLine(join(records, name, "gitdir"));
    const dotGit = resolve(records, name, pointer);
    return pointer && existsSync(dotGit) ? [realPath(dirname(dotGit))] : [];
  });
}

function firstLine(file: string): string {
  try {
    // Reading a pipe would never end, and whoever writes in a project can put one here.
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_POINTER_BYTES) return "";
    return readFileSync(file, "utf8").split(/\r?\n/, 1)[0] ?? "";
  } catch {
    return "";
  }
}
