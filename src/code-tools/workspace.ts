import { existsSync } from "node:fs";
import { type Dispose, Emitter } from "../common/async.ts";
import { isInside, labelIn } from "../common/paths.ts";
import { EditTurns } from "./edit-turns.ts";
import { builtInSyntaxOf } from "./languages/index.ts";
import type { Syntax } from "./languages/syntax.ts";
import type { Spelling } from "./parser/spelling.ts";
import { SpellingCache, spellingsIn } from "./parser/spellings.ts";
import type { UnreadableEntry } from "./tree/folder.ts";
import { Manifests } from "./tree/manifests.ts";
import { Mentions } from "./tree/mentions.ts";
import { Scripts } from "./tree/scripts.ts";
import { ProjectTree } from "./tree/tree.ts";
import type { Unread } from "./tree/unreadable.ts";
import { Watches } from "./tree/watches.ts";
import type { Rewrite } from "./writing/plan.ts";
import type { EditWriter } from "./writing/writer.ts";

const FOLDER_CHECK_MS = 2000;

/** The built-in languages and the config's. */
export interface Languages {
  /** Of every file that counts as source code. */
  readonly sourceExtensions: ReadonlySet<string>;
  syntaxOf(file: string): Syntax | undefined;
  /** The languages whose servers read a file as a manifest. */
  readersOf(file: string): Syntax[];
  isManifest(file: string): boolean;
}

export interface WorkspaceOptions {
  languages(): Languages;
  maxWatchedFolders(): number;
  idleMs(): number;
  readonly writer: EditWriter;
}

/** What rig knows of one project's files, shared by all agents and backends. A share's agents have a confined one. */
export class Workspace {
  readonly tree: ProjectTree;
  readonly mentions: Mentions;
  readonly scripts: Scripts;
  readonly closed = new Emitter();
  users = 0;
  lastUsedAt = Date.now();
  readonly manifests: Manifests;
  private readonly parsed: SpellingCache;

  constructor(
    readonly root: string,
    isConfined: boolean,
    readonly turns: EditTurns,
    watches: Watches,
    private readonly options: WorkspaceOptions,
  ) {
    this.tree = new ProjectTree(root, watches, isConfined);
    this.mentions = new Mentions(this.tree, () => options.languages().sourceExtensions);
    this.parsed = new SpellingCache(this.tree);
    this.scripts = new Scripts(this.tree);
    this.manifests = new Manifests(this.tree, (file) => options.languages().isManifest(file));
  }

  /** A language from the config may have taken over the extension of a built-in one, which is still written the same. */
  syntaxOf(file: string): Syntax | undefined {
    const [configured, builtIn] = [this.options.languages().syntaxOf(file), builtInSyntaxOf(file)];
    if (!configured || !builtIn || configured.id === builtIn.id) return configured ?? builtIn;
    return { ...builtIn, extensions: configured.extensions };
  }

  isManifest(file: string): boolean {
    return this.options.languages().isManifest(file);
  }

  readersOf(manifest: string): Syntax[] {
    return this.options.languages().readersOf(manifest);
  }

  /** Each place in a file on the disk that spells a name, and what it is there. */
  spellings(file: string, name: string): Promise<Spelling[]> {
    return this.parsed.of(file, name, async () => {
      const text = this.mentions.textOf(file);
      return text ? spellingsIn(file, text, name, this.syntaxOf(file)) : [];
    });
  }

  /** A path as agents see it. */
  label(file: string): string {
    return this.tree.isConfined && !isInside(file, this.root) ? "<outside the share>" : labelIn(this.root, file);
  }

  /** What cannot be looked at, and may be source files, hold some, or say how to read them. */
  async unreadable(under = this.root): Promise<Unread[]> {
    const matters = ({ path, isFile }: UnreadableEntry): boolean =>
      isInside(path, under) && (!isFile || this.mentions.isSource(path) || this.isManifest(path));
    const unlisted = this.tree.unreadable.filter(matters).map(({ path, cause }): Unread => [path, cause]);
    return [...unlisted, ...(await this.manifests.unreadable())];
  }

  /** For an edit that has its turn. */
  async write(summary: string, rewrites: readonly Rewrite[], signal: AbortSignal): Promise<void> {
    const writing = this.options.writer.write({ root: this.root, summary, rewrites }, signal).finally(() => {
      // A file that changed through another of its hard links raises no event.
      for (const { file } of rewrites) this.tree.suspectChange(file);
    });
    this.turns.noteWrite(writing);
    await writing;
  }
}

/** Keeps a workspace from its first use until it is idle or its folder is gone. */
export class Workspaces {
  private readonly open = new Set<Workspace>();
  private readonly watches: Watches;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly options: WorkspaceOptions) {
    this.watches = new Watches(options.maxWatchedFolders);
  }

  hold(root: string, isConfined = false): [Workspace, release: Dispose] {
    const views = [...this.open].filter((each) => each.root === root);
    const workspace =
      views.find(({ tree }) => tree.isConfined === isConfined) ??
      new Workspace(root, isConfined, views[0]?.turns ?? new EditTurns(), this.watches, this.options);
    this.open.add(workspace);
    this.timer ??= setInterval(() => this.closeUnused(), FOLDER_CHECK_MS).unref();

    workspace.users++;
    const release = (): void => {
      workspace.users--;
      workspace.lastUsedAt = Date.now();
    };
    return [workspace, release];
  }

  private closeUnused(): void {
    for (const workspace of this.open) {
      const idle = workspace.users === 0 && Date.now() - workspace.lastUsedAt > this.options.idleMs();
      if (!idle && existsSync(workspace.root)) continue;
      this.open.delete(workspace);
      workspace.tree.close();
      workspace.closed.emit();
    }
    if (this.open.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }
}
