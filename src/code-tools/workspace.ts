import { existsSync } from "node:fs";
import pLimit from "p-limit";
import { type Dispose, Emitter } from "../common/async.ts";
import { Mentions } from "./tree/mentions.ts";
import { Scripts } from "./tree/scripts.ts";
import { ProjectTree } from "./tree/tree.ts";
import { Watches } from "./tree/watches.ts";

const FOLDER_CHECK_MS = 2000;

export interface WorkspaceOptions {
  /** Of every file that counts as source code. */
  extensions(): ReadonlySet<string>;
  maxWatchedFolders(): number;
  idleMs(): number;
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

  constructor(
    readonly root: string,
    watches: Watches,
    options: WorkspaceOptions,
  ) {
    this.tree = new ProjectTree(root, watches);
    this.mentions = new Mentions(this.tree, options.extensions);
    this.scripts = new Scripts(this.tree);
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
