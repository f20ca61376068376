import { execFile } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { basicEnvironment } from "../common/environment.ts";
import { checkoutAt } from "../common/git.ts";
import { selfAndAncestors } from "../common/paths.ts";
import { statOf } from "./tree/disk.ts";

/** An older lock was left by a crash, or belongs to a commit whose message is being written. */
const LOCK_COUNTS_MS = 5000;
/** `git stash` and `git rebase` are several commands, with no lock between them. */
const BETWEEN_COMMANDS_MS = 50;
const MAX_QUIET_WAIT_MS = 300;
const POLL_MS = 5;

export function gitFolderOf(root: string): string | undefined {
  return [...selfAndAncestors(root)].map(checkoutAt).find(Boolean)?.gitDir;
}

/** Waits for a checkout, a stash or the like that is under way. It takes no lock, which would make git fail. */
export async function untilGitRests(gitFolder: string | undefined): Promise<void> {
  if (!gitFolder) return;
  const began = performance.now();
  const isRecent = (path: string, ageMs: number, waitMs: number): boolean =>
    Math.abs(Date.now() - (statOf(path)?.mtimeMs ?? 0)) < ageMs && performance.now() - began < waitMs;
  const lock = join(gitFolder, "index.lock");
  while (isRecent(lock, LOCK_COUNTS_MS, LOCK_COUNTS_MS) || isRecent(gitFolder, BETWEEN_COMMANDS_MS, MAX_QUIET_WAIT_MS))
    await sleep(POLL_MS);
}

/** The entries that a git command lists with `-z`. A downloaded repository's config can name programs, which stay off. */
export async function gitList(
  folder: string,
  args: readonly string[],
  switchedOff: readonly string[] = [],
): Promise<string[]> {
  const keys = ["core.fsmonitor", ...switchedOff];
  const overrides = keys.flatMap((key, index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, ""],
  ]);
  const env = { ...basicEnvironment(), ...Object.fromEntries(overrides), GIT_CONFIG_COUNT: String(keys.length) };
  const { stdout } = await promisify(execFile)("git", ["--no-optional-locks", ...args], {
    cwd: folder,
    env,
    maxBuffer: 2 ** 28,
  });
  return stdout.split("\0").filter(Boolean);
}

/** The staged, unstaged and untracked files under a folder, from its repository's root. Submodules are not entered. */
export async function gitChanges(folder: string): Promise<string[]> {
  const filters = (await gitList(folder, ["config", "-z", "--list", "--name-only"])).filter((key) =>
    key.startsWith("filter."),
  );
  const status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all", "."];
  return (await gitList(folder, status, filters)).map((entry) => entry.slice(3));
}
