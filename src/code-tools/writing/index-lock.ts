import { lstatSync, readlinkSync, symlinkSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listing } from "../../common/disk.ts";
import { errnoOf } from "../../common/errors.ts";
import { checkoutAt } from "../../common/git.ts";
import { selfAndAncestors } from "../../common/paths.ts";
import { eachPaced } from "../tree/pace.ts";

// git takes index.lock before it reads or writes a work tree. While rig holds it, no checkout overwrites half of an
// edit, and no stash or commit takes half of one in.

/** An older lock was left by a crash, or belongs to a commit whose message is being written. */
const LOCK_COUNTS_MS = 5000;
/** `git stash` and `git rebase` are several commands, with no lock between them. */
const BETWEEN_COMMANDS_MS = 50;
const MAX_QUIET_WAIT_MS = 300;
const POLL_MS = 5;
const AT_WORK = /^index\.(lock$|stash\.)/;

/** When rig last changed a git folder itself, which is no sign of git at work. */
let ownChangeAt = 0;

const changedAt = (path: string): number => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const holder = (id: string): string => `held by rig for edit ${id}`;

/** Those of the checkouts, submodules among them, that hold these folders. Sorted, as locks must be taken. */
export async function gitFoldersOf(folders: readonly string[]): Promise<string[]> {
  const found = new Set<string>();
  const seen = new Set<string>();
  await eachPaced(folders, (start) => {
    for (const folder of selfAndAncestors(start)) {
      if (seen.has(folder)) return;
      seen.add(folder);
      const checkout = checkoutAt(folder);
      if (checkout) return found.add(checkout.gitDir);
    }
  });
  return [...found].sort();
}

/** Waits for a git command that is under way. Where the lock cannot be had, the edit goes on without it. */
export async function lockIndex(gitFolder: string, id: string): Promise<void> {
  const began = performance.now();
  const isRecent = (path: string, ageMs: number, waitMs: number): boolean =>
    Math.abs(Date.now() - changedAt(path)) < ageMs && performance.now() - began < waitMs;
  const isBusy = (): boolean =>
    listing(gitFolder).some(
      ({ name }) => AT_WORK.test(name) && isRecent(join(gitFolder, name), LOCK_COUNTS_MS, LOCK_COUNTS_MS),
    ) ||
    (changedAt(gitFolder) !== ownChangeAt && isRecent(gitFolder, BETWEEN_COMMANDS_MS, MAX_QUIET_WAIT_MS));
  for (;;) {
    try {
      while (isBusy()) await sleep(POLL_MS);
      // A link gets its name and its text in one step, so the next daemon can always tell that it is rig's.
      return symlinkSync(holder(id), join(gitFolder, "index.lock"));
    } catch (error) {
      const isGit = errnoOf(error) === "EEXIST" && isBusy();
      if (!isGit) return;
    }
  }
}

export function unlockIndex(gitFolder: string, id: string): void {
  const lock = join(gitFolder, "index.lock");
  try {
    if (readlinkSync(lock) !== holder(id)) return;
    unlinkSync(lock);
    ownChangeAt = changedAt(gitFolder);
  } catch {
    // There is none, or it is git's own.
  }
}
