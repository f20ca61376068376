import { hash } from "node:crypto";
import type { FSWatcher, Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { coalesced, Emitter } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import { readSource } from "../text.ts";
import { identityOf, listing, stampOf, statOf } from "./disk.ts";
import { Ignores, ignoreRulesOf, isForeign, trackedDespiteRules } from "./ignores.ts";
import { pacer } from "./pace.ts";
import type { Watches } from "./watches.ts";

export const MAX_FILES = 500_000;
/** Two writes this close together may leave the same time stamp, so a younger file is compared by content. */
const STAMP_GRAIN_MS = 2000;
/** A watcher misses a write through a memory map or through a hard link elsewhere. */
const SWEEP_EVERY_MS = 60_000;

/** A folder that is left out counts as one entry, which changes when its own listing does. */
export interface TreeChange {
  readonly path: string;
  readonly kind: "created" | "changed" | "deleted";
}

interface Entry {
  readonly stamp: string;
  readonly digest: string | undefined;
  readonly kind: "file" | "ignored file" | "left-out folder";
}

interface Folder {
  readonly ignores: Ignores;
  identity: string;
  readonly watcher: FSWatcher | undefined;
  entries: Map<string, Entry>;
  subfolders: Set<string>;
}

/** The files of one project, as of the last `refresh`. */
export class ProjectTree {
  readonly changed = new Emitter<readonly TreeChange[]>();
  /** Brings the tree up to the disk as it was at the moment of the call, or later. */
  readonly refresh = coalesced(() => this.catchUp());

  private readonly folders = new Map<string, Folder>();
  private readonly suspect = new Set<string>();
  /** Folders whose changes raise no event here. */
  private readonly unwatched = new Set<string>();
  /** Links to files, and left-out folders: their changes raise no event in the folder that lists them. */
  private readonly silent = new Map<string, string>();
  private changes: TreeChange[] = [];
  private entryCount = 0;
  private tracked: ReadonlySet<string> = new Set();
  /** Something ignored has appeared or changed, and git may track it all the same. */
  private mustAskGit = false;
  private swept = { at: 0, floods: 0 };
  private listed: string[] | undefined;

  constructor(
    readonly root: string,
    private readonly watches: Watches,
  ) {}

  /** Every file that is searched. */
  get files(): readonly string[] {
    this.listed ??= [...this.folders.values()]
      .flatMap(({ entries }) => [...entries].flatMap(([path, { kind }]) => (kind === "file" ? [path] : [])))
      .sort();
    return this.listed;
  }

  get searchedFolders(): string[] {
    return [...this.folders.keys()];
  }

  get leftOutFolders(): string[] {
    return [...this.silent.keys()].filter(
      (path) => this.folders.get(dirname(path))?.entries.get(path)?.kind !== "file",
    );
  }

  /** Whether changes to this file are seen. */
  tracks(file: string): boolean {
    return this.folders.get(dirname(file))?.entries.has(file) ?? false;
  }

  /** The left-out folder that a path lies in, if any. */
  leftOutAround(path: string): string | undefined {
    for (let folder = dirname(path); folder.length > this.root.length; folder = dirname(folder)) {
      if (this.folders.get(dirname(folder))?.entries.get(folder)?.kind === "left-out folder") return folder;
    }
    return undefined;
  }

  close(): void {
    this.forget(this.root);
  }

  private async catchUp(): Promise<void> {
    await this.watches.drained();
    const { floods } = this.watches;
    if (floods !== this.swept.floods || Date.now() - this.swept.at > SWEEP_EVERY_MS) {
      this.swept = { at: Date.now(), floods };
      for (const path of this.folders.keys()) this.suspect.add(path);
    }
    for (const [path, stamp] of this.silent) if (stampOf(statOf(path)) !== stamp) this.suspect.add(dirname(path));
    // A folder above the root can be moved without an event.
    if (this.folders.get(this.root)?.identity !== identityOf(statOf(this.root))) this.suspect.add(this.root);
    const suspects = [...this.suspect, ...this.unwatched];
    this.suspect.clear();
    await this.scanAll(suspects);
    if (this.mustAskGit) {
      const before = this.tracked;
      this.tracked = await trackedDespiteRules(this.root);
      const news = [...before, ...this.tracked].filter((path) => before.has(path) !== this.tracked.has(path));
      await this.scanAll(news.map(dirname));
      this.mustAskGit = false;
    }
    if (this.changes.length === 0) return;
    const changes = this.changes;
    this.changes = [];
    if (changes.some(({ kind }) => kind !== "changed")) this.listed = undefined;

    this.changed.emit(changes);
  }

  private async scanAll(folders: string[]): Promise<void> {
    const queue = new Set(folders.sort());
    const pause = pacer();
    for (const path of queue) {
      this.scan(path, queue);
      if (this.entryCount > MAX_FILES) throw this.tooLarge();
      await pause();
    }
  }

  private scan(path: string, queue: Set<string>): void {
    const outer = this.folders.get(dirname(path));
    if (path !== this.root && !outer?.subfolders.has(path)) return;
    const folder = this.enter(path, outer);
    const entries = new Map<string, Entry>();
    const subfolders = new Set<string>();
    for (const child of listing(path)) {
      const childPath = `${path}/${child.name}`;
      const isFolder = child.isDirectory();
      const ignored = !this.tracked.has(childPath) && folder.ignores.ignores(isFolder ? `${childPath}/` : childPath);
      if (isFolder && !ignored && !isForeign(childPath)) {
        subfolders.add(childPath);
        continue;
      }
      const stats = child.name === ".git" ? undefined : statOf(childPath);
      if (!stats?.isFile() && !stats?.isDirectory()) continue;
      const kind = stats.isDirectory() ? "left-out folder" : ignored ? "ignored file" : "file";
      const before = folder.entries.get(childPath);
      entries.set(childPath, this.compare(childPath, before, stats, kind));
      if (ignored && (isFolder ? before?.stamp !== stampOf(stats) && !isForeign(childPath) : !before))
        this.mustAskGit = true;
      if (!child.isFile()) this.silent.set(childPath, stampOf(stats));
    }
    for (const gone of folder.entries.keys()) if (!entries.has(gone)) this.note(gone, "deleted");
    for (const gone of folder.subfolders) if (!subfolders.has(gone)) this.forget(gone);
    Object.assign(folder, { entries, subfolders });
    for (const child of subfolders) {
      const known = this.folders.get(child);
      if (known?.identity === identityOf(statOf(child))) continue;
      queue.delete(child);
      queue.add(child);
    }
    // A checkout fills its folder only after making it, so the folder may have been taken for the project's own.
    if (outer && path !== this.root && isForeign(path)) {
      queue.delete(dirname(path));
      queue.add(dirname(path));
    }
  }

  /** The record of a folder; a new one if the folder was replaced or its rules changed. */
  private enter(path: string, outer: Folder | undefined): Folder {
    const identity = identityOf(statOf(path));
    const known = this.folders.get(path);
    if (known?.identity === identity && known.ignores.rules === ignoreRulesOf(path)) return known;
    this.forget(path);
    // Watched before it is read, so that no change falls between the two.
    const watcher = this.watches.add(path, (mayBeGone) => {
      this.suspect.add(path);
      if (mayBeGone) folder.identity = "";
    });
    if (!watcher) this.unwatched.add(path);
    const ignores = new Ignores(path, ignoreRulesOf(path), outer?.ignores);
    const folder = { identity, watcher, ignores, entries: new Map(), subfolders: new Set<string>() };
    this.folders.set(path, folder);
    return folder;
  }

  private compare(path: string, before: Entry | undefined, stats: Stats, kind: Entry["kind"]): Entry {
    const stamp = stampOf(stats);
    const young = Date.now() - stats.ctimeMs < STAMP_GRAIN_MS;
    const bytes = young || before?.digest ? readSource(path) : undefined;
    const digest = bytes && hash("sha1", bytes);
    if (before && before.kind !== kind) this.listed = undefined;
    if (!before) this.note(path, "created");
    else if (before.stamp !== stamp || (before.digest && before.digest !== digest)) this.note(path, "changed");
    return { stamp, kind, digest: young ? digest : undefined };
  }

  private forget(path: string): void {
    const folder = this.folders.get(path);
    if (!folder) return;
    folder.watcher?.close();
    this.folders.delete(path);
    this.unwatched.delete(path);
    for (const entry of folder.entries.keys()) this.note(entry, "deleted");
    for (const child of folder.subfolders) this.forget(child);
  }

  private note(path: string, kind: TreeChange["kind"]): void {
    this.changes.push({ path, kind });
    if (kind === "created") this.entryCount++;
    if (kind !== "deleted") return;
    this.entryCount--;
    this.silent.delete(path);
  }

  private tooLarge(): RigError {
    this.close();
    this.changes = [];
    return new RigError("limit_exceeded", `${basename(this.root)} has over ${MAX_FILES} files that are not ignored.`, {
      next: "Add the folders that hold no source code to .gitignore.",
    });
  }
}
