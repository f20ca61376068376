import type { Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { coalesced, Emitter } from "../../common/async.ts";
import { identityOf, isLink, type OnUnreadable, stampOf, statOf } from "../../common/disk.ts";
import { RigError } from "../../common/errors.ts";
import { checkoutAt } from "../../common/git.ts";
import { isInside, realPath } from "../../common/paths.ts";
import { type ReadSource, readSource } from "../text.ts";
import { childrenOf, compareEntry, type TreeEntry, type TreeFolder, type UnreadableEntry } from "./folder.ts";
import { Ignores, ignoreRulesOf, isForeign, trackedDespiteRules } from "./ignores.ts";
import { readInside } from "./inside.ts";
import { OuterRules } from "./outer-rules.ts";
import { eachPaced, filterPaced, pause } from "./pace.ts";
import { unreadableError } from "./unreadable.ts";
import type { Watches } from "./watches.ts";

export const MAX_FILES = 500_000;
/** A watcher misses a write through a memory map or through a hard link elsewhere. */
const SWEEP_EVERY_MS = 60_000;
const CHANGES_AT_ONCE = 2000;

/** A folder that is left out counts as one entry, which changes when its own listing does. */
export interface TreeChange {
  readonly path: string;
  readonly kind: "created" | "changed" | "deleted";
}

/** The files of one project, as of the last `refresh`. */
export class ProjectTree {
  readonly changed = new Emitter<readonly TreeChange[]>();
  /** Brings the tree up to the disk as it was at the moment of the call, or later. */
  readonly refresh = coalesced(() => this.catchUp());

  /** Whatever reads this project's files reads them through this. */
  readonly read: ReadSource;

  private readonly outerRules: OuterRules | undefined;
  private readonly folders = new Map<string, TreeFolder>();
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
  private listed: readonly string[] = [];
  private isListed = false;
  private readonly withUnreadable = new Set<TreeFolder>();
  /** Access can come back without an event, as when macOS grants it. */
  private readonly retried = new Set<string>();

  constructor(
    readonly root: string,
    private readonly watches: Watches,
    /** Nothing outside the root exists for it, wherever a link leads. */
    readonly isConfined: boolean,
  ) {
    this.read = isConfined ? (file, onUnreadable) => readInside(root, file, onUnreadable) : readSource;
    this.outerRules = isConfined ? undefined : new OuterRules(root);
  }

  /** Every file that is searched. */
  get files(): readonly string[] {
    return this.listed;
  }

  /** What is missing from `files` though it is there. */
  get unreadable(): UnreadableEntry[] {
    return [...this.withUnreadable].flatMap(({ unreadable }) => unreadable);
  }

  /** The files in the same folder as a path. */
  filesBeside(path: string): string[] {
    return [...(this.folders.get(dirname(path))?.entries.keys() ?? [])];
  }

  /** The root, and the submodules and clones inside it. */
  checkouts(): Promise<string[]> {
    return filterPaced(this.folders.keys(), (path) => path === this.root || this.folders.get(path)?.isCheckout);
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

  /** Has the next refresh look at a file, whether or not an event names it. */
  suspectChange(file: string): void {
    this.suspect.add(dirname(file));
  }

  /** Counts a file as changed once it can be read again. */
  retryUntilReadable(file: string): void {
    this.retried.add(file);
  }

  close(): Promise<void> {
    return this.forget(this.root);
  }

  private async catchUp(): Promise<void> {
    await this.watches.drained();
    const { floods } = this.watches;
    const sweeps = floods !== this.swept.floods || Date.now() - this.swept.at > SWEEP_EVERY_MS;
    if (await this.outerRules?.refresh(sweeps)) await this.forget(this.root);
    if (sweeps) {
      this.swept = { at: Date.now(), floods };
      for (const path of this.folders.keys()) this.suspect.add(path);
    }
    for (const [path, stamp] of this.silent) if (stampOf(statOf(path)) !== stamp) this.suspect.add(dirname(path));
    // No event comes when a folder above the root is moved, or git's `info/exclude` is changed.
    const top = this.folders.get(this.root);
    if (top?.identity !== identityOf(statOf(this.root)) || top.ignores.rules !== ignoreRulesOf(this.root, this.read))
      this.suspect.add(this.root);
    await eachPaced(this.retried, (file) => {
      if (!this.tracks(file)) this.retried.delete(file);
      else if (this.read(file) && this.retried.delete(file)) this.note(file, "changed");
    });
    const unreadable = [...this.withUnreadable].map(({ path }) => path);
    const suspects = [...this.suspect, ...this.unwatched, ...unreadable];
    this.suspect.clear();
    await this.scanAll(suspects);
    if (this.mustAskGit) {
      const before = this.tracked;
      this.tracked = new Set((await Promise.all((await this.checkouts()).map(trackedDespiteRules))).flat());
      const news = [...before, ...this.tracked].filter((path) => before.has(path) !== this.tracked.has(path));
      await this.scanAll(news.map(dirname));
      this.mustAskGit = false;
    }
    if (!this.isListed) await this.list();
    const changes = this.changes;
    this.changes = [];
    for (let from = 0; from < changes.length; from += CHANGES_AT_ONCE) {
      if (from > 0) await pause();
      this.changed.emit(changes.slice(from, from + CHANGES_AT_ONCE));
    }
    const cause = this.folders.get(this.root)?.unreadable.find(({ path }) => path === this.root)?.cause;
    if (cause) throw unreadableError(`The project's folder ${this.root}`, cause);
  }

  /** Folder by folder. Within one, the entries are in the order of their names already. */
  private async list(): Promise<void> {
    const files: string[] = [];
    await eachPaced([...this.folders.keys()].sort(), (folder) => {
      for (const [path, { kind }] of this.folders.get(folder)?.entries ?? []) if (kind === "file") files.push(path);
    });
    this.listed = files;
    this.isListed = true;
  }

  private async scanAll(folders: string[]): Promise<void> {
    const queue = new Set(folders.sort());
    await eachPaced(queue, (path) => this.scan(path, queue));
  }

  private async scan(path: string, queue: Set<string>): Promise<void> {
    const outer = this.folders.get(dirname(path));
    if (path !== this.root && !outer?.subfolders.has(path)) return;
    const own = statOf(path);
    const folder = await this.enter(path, identityOf(own), outer);
    const entries = new Map<string, TreeEntry>();
    const subfolders = new Set<string>();
    const unreadable: UnreadableEntry[] = [];
    const children = await childrenOf(path, own, (cause) => unreadable.push({ path, cause, isFile: false }));
    await eachPaced(children, (child) => {
      if (this.entryCount > MAX_FILES) return this.refuseAsTooLarge();
      const childPath = `${path}/${child.name}`;
      if (this.isConfined && child.isSymbolicLink() && !isInside(realPath(childPath), this.root)) return;
      const isFolder = child.isDirectory();
      const ignored = !this.tracked.has(childPath) && folder.ignores.ignores(isFolder ? `${childPath}/` : childPath);
      const note: OnUnreadable = (cause) => ignored || unreadable.push({ path: childPath, cause, isFile: !isFolder });
      // Node has no string for such a name, and what it gives instead leads nowhere.
      if (child.name.includes("\uFFFD") && !statOf(childPath) && !isLink(childPath))
        return note("its name is not UTF-8");
      if (isFolder && !ignored && !isForeign(childPath)) return subfolders.add(childPath);
      const stats = child.name === ".git" ? undefined : statOf(childPath, note);
      if (!stats?.isFile() && !stats?.isDirectory()) return;
      const kind = stats.isDirectory() ? "left-out folder" : ignored ? "ignored file" : "file";
      const before = folder.entries.get(childPath);
      entries.set(childPath, this.compare(childPath, before, stats, kind));
      if (ignored && (isFolder ? before?.stamp !== stampOf(stats) && !isForeign(childPath) : !before))
        this.mustAskGit = true;
      if (!child.isFile()) this.silent.set(childPath, stampOf(stats));
    });
    await eachPaced(folder.entries.keys(), (gone) => entries.has(gone) || this.note(gone, "deleted"));
    await eachPaced(folder.subfolders, (gone) => subfolders.has(gone) || this.forget(gone));
    Object.assign(folder, { entries, subfolders, unreadable });
    this.withUnreadable[unreadable.length > 0 ? "add" : "delete"](folder);
    await eachPaced(subfolders, (child) => {
      if (this.folders.get(child)?.identity === identityOf(statOf(child))) return;
      queue.delete(child);
      queue.add(child);
    });
    // A checkout fills its folder only after making it, so the folder may have been taken for the project's own.
    if (outer && path !== this.root && isForeign(path)) {
      queue.delete(dirname(path));
      queue.add(dirname(path));
    }
  }

  /** The record of a folder; a new one if the folder was replaced or its rules changed. */
  private async enter(path: string, identity: string, outer: TreeFolder | undefined): Promise<TreeFolder> {
    const known = this.folders.get(path);
    const isCheckout = checkoutAt(path) !== undefined;
    if (
      known?.identity === identity &&
      known.isCheckout === isCheckout &&
      known.ignores.rules === ignoreRulesOf(path, this.read)
    )
      return known;
    await this.forget(path);
    // Watched before it is read, so that no change falls between the two.
    const watcher = this.watches.add(path, (mayBeGone) => {
      this.suspect.add(path);
      if (mayBeGone) folder.identity = "";
    });
    if (!watcher) this.unwatched.add(path);
    const above = !outer ? this.outerRules?.ignores : isCheckout ? this.outerRules?.forCheckout(path) : outer.ignores;
    const ignores = new Ignores(path, ignoreRulesOf(path, this.read), above);
    const folder: TreeFolder = {
      path,
      identity,
      watcher,
      ignores,
      isCheckout,
      entries: new Map(),
      subfolders: new Set(),
      unreadable: [],
    };
    this.folders.set(path, folder);
    return folder;
  }

  private compare(path: string, before: TreeEntry | undefined, stats: Stats, kind: TreeEntry["kind"]): TreeEntry {
    const { isChanged, ...entry } = compareEntry(path, before, stats, this.read);
    if (before && before.kind !== kind) this.isListed = false;
    if (isChanged) this.note(path, before ? "changed" : "created");
    return { ...entry, kind };
  }

  private async forget(path: string): Promise<void> {
    const folder = this.folders.get(path);
    if (!folder) return;
    folder.watcher?.close();
    this.folders.delete(path);
    this.unwatched.delete(path);
    this.withUnreadable.delete(folder);
    await eachPaced(folder.entries.keys(), (entry) => this.note(entry, "deleted"));
    await eachPaced(folder.subfolders, (child) => this.forget(child));
  }

  private note(path: string, kind: TreeChange["kind"]): void {
    this.changes.push({ path, kind });
    if (kind !== "changed") this.isListed = false;
    if (kind === "created") this.entryCount++;
    if (kind !== "deleted") return;
    this.entryCount--;
    this.silent.delete(path);
  }

  private async refuseAsTooLarge(): Promise<never> {
    await this.close();
    this.changes = [];
    this.entryCount = 0;
    throw new RigError("limit_exceeded", `${basename(this.root)} has over ${MAX_FILES} files that are not ignored.`, {
      next: "Add the folders that hold no source code to .gitignore.",
    });
  }
}
