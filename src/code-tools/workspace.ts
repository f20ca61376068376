import { existsSync } from "node:fs";
import pLimit from "p-limit";
import { type Dispose, Emitter } from "../common/async.ts";
import { Mentions } from "./tree/mentions.ts";
import { Scripts } from "./tree/scripts.ts";
import { ProjectTree } from "./tree/tree.ts";
import { Watches } from "./tree/watches.ts";
import type { Rewrite } from "./writing/plan.ts";
import type { EditWriter } from "./writing/writer.ts";

const FOLDER_CHECK_MS = 2000;

export interface WorkspaceOptions {
  /** Of every file that counts as source code. */
  extensions(): ReadonlySet<string>;
  maxWatchedFolders(): number;
  idleMs(): number;
  readonly writer: EditWriter;
}

/** What rig knows of one project's files, shared by all agents and backends. */
export class Workspace {
  readonly tree: ProjectTree;
  readonly mentions: Mentions;
  readonly scripts: Scripts;
  /** Edits take turns. */
  readonly inTurn = pLimit(1);
  readonly closed = new Emitter();
  users = 0;
  lastUsedAt = Date.now();
  /** Rises as a write begins and as it ends, so it is odd during one. */
  private writeMarks = 0;

  constructor(
    readonly root: string,
    watches: Watches,
    private readonly options: WorkspaceOptions,
  ) {
    this.tree = new ProjectTree(root, watches);
    this.mentions = new Mentions(this.tree, options.extensions);
    this.scripts = new Scripts(this.tree);
  }

  /** What may be or hold source files, and cannot be looked at. */
  get unreadable(): [path: string, cause: string][] {
    return this.tree.unreadable.flatMap(({ path, cause, isFile }) =>
      !isFile || this.mentions.isSource(path) ? [[path, cause]] : [],
    );
  }

  /** For an edit that has its turn. */
  async write(summary: string, rewrites: readonly Rewrite[], signal: AbortSignal): Promise<void> {
    this.writeMarks++;
    try {
      await this.options.writer.write({ root: this.root, summary, rewrites }, signal);
    } finally {
      this.writeMarks++;
      // A file that changed through another of its hard links raises no event.
      for (const { file } of rewrites) this.tree.suspectChange(file);
    }
  }

  /** Runs a read beside all others. If a write overlaps it, it may have seen half of that, and is run again in turn. */
  async read<Value>(work: () => Promise<Value>): Promise<Value> {
    const mark = this.writeMarks;
    if (mark % 2 === 0) {
      const reading = work();
      await reading.catch(() => {});
      if (mark === this.writeMarks) return reading;
    }
    return this.inTurn(work);
  }
}

/** Keeps a workspace from its first use until it is idle or its folder is gone. */
export class Workspaces {
  private readonly open = new Map<string, Workspace>();
  private readonly watches: Watches;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly options: WorkspaceOptions) {
    this.watches = new Watches(options.maxWatchedFolders);
  }

  hold(root: string): [Workspace, release: Dispose] {
    const workspace = this.open.get(root) ?? new Workspace(root, this.watches, this.options);
    this.open.set(root, workspace);
    this.timer ??= setInterval(() => this.closeUnused(), FOLDER_CHECK_MS).unref();

    workspace.users++;
    const release = (): void => {
      workspace.users--;
      workspace.lastUsedAt = Date.now();
    };
    return [workspace, release];
  }

  private closeUnused(): void {
    for (const [root, workspace] of this.open) {
      const idle = workspace.users === 0 && Date.now() - workspace.lastUsedAt > this.options.idleMs();
      if (!idle && existsSync(root)) continue;
      this.open.delete(root);
      workspace.tree.close();
      workspace.closed.emit();
    }
    if (this.open.size > 0) return;
    clearInterval(this.timer);
    this.timer = undefined;
  }
}
