import { hash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { listing, statOf } from "../../../common/disk.ts";
import { changeOwn, inRigHome } from "../../../common/home.ts";

const CACHE_KEPT_MS = 14 * 24 * 60 * 60_000;

const scratch = (): string => inRigHome("language-servers");
const caches = (): string => inRigHome("language-caches");

/** A private folder for one run of a server. */
export function makeDataFolder(languageId: string): string {
  return changeOwn(scratch(), () => {
    mkdirSync(scratch(), { recursive: true, mode: 0o700 });
    return mkdtempSync(join(scratch(), `${languageId}-`));
  });
}

/** A private folder for an index that is worth keeping from one run to the next. */
export function cacheFolder(languageId: string, root: string): string {
  const folder = join(caches(), `${languageId}-${hash("sha256", root).slice(0, 16)}`);
  changeOwn(folder, () => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    utimesSync(folder, new Date(), new Date());
  });
  return folder;
}

export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // It costs only space, and the next daemon tries again.
  }
}

/** Removes what the servers of a killed daemon left, and the indexes of projects that are no longer used. */
export function removeLeftovers(): void {
  const stale = listing(caches())
    .map(({ name }) => join(caches(), name))
    .filter((folder) => Date.now() - (statOf(folder)?.mtimeMs ?? 0) > CACHE_KEPT_MS);
  for (const folder of [scratch(), ...stale]) removeFolder(folder);
}
