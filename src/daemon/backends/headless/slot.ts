import { basename } from "node:path";
import type { Logger } from "pino";
import { extensionOf } from "../../../code-tools/languages/index.ts";
import { eachPaced, mapPaced } from "../../../code-tools/tree/pace.ts";
import type { TreeChange } from "../../../code-tools/tree/tree.ts";
import type { Workspace } from "../../../code-tools/workspace.ts";
import { coalesced, type Dispose } from "../../../common/async.ts";
import { ServerAccess } from "./access.ts";
import { uriOf } from "./convert.ts";
import { makeDataFolder, removeFolder } from "./folders.ts";
import { GeneratedFiles } from "./generated.ts";
import { load } from "./loading.ts";
import type { Located } from "./locate.ts";
import { LanguageServer } from "./server.ts";
import type { ConfiguredServer } from "./table.ts";

const CHANGE_TYPES = { created: 1, changed: 2, deleted: 3 };

/** One project's server for one language, kept in step with the disk. */
export class Slot {
  readonly started: Promise<LanguageServer>;
  /** Tells the server of every change that the tree has seen. */
  readonly sync = coalesced(() => this.tell());
  readonly access = new ServerAccess();
  users = 0;
  lastUsedAt = Date.now();
  /** It must not take another call: it died, or a fresh start is surer than catching up. */
  spent = false;
  private readonly pending = new Map<string, TreeChange["kind"]>();
  /** Run when it stops. */
  readonly cleanups: Dispose[] = [];
  idleTimer: NodeJS.Timeout | undefined;
  readonly stamp: string | undefined;
  server: LanguageServer | undefined;
  private readonly generated: GeneratedFiles;

  constructor(
    readonly workspace: Workspace,
    readonly spec: ConfiguredServer,
    readonly trusted: boolean,
    located: Located,
    waitMs: () => number,
    private readonly log: Logger,
  ) {
    this.stamp = spec.stamp?.(workspace.root);
    this.generated = new GeneratedFiles(workspace.tree, (file) => spec.syntax.extensions.includes(extensionOf(file)));
    this.cleanups.push(workspace.tree.changed.on((changes) => this.note(changes)));
    this.started = this.start(located, waitMs);
    this.started.catch(() => {
      this.spent = true;
    });
  }

  /** Has the next `sync` tell of changes in ignored folders too. */
  async noteGenerated(): Promise<void> {
    for (const { path, kind } of await this.generated.changes()) this.pending.set(path, kind);
  }

  /** For when no call uses it. */
  trim(): void {
    this.server?.documents.trim();
  }

  async stop(): Promise<void> {
    this.spent = true;
    clearTimeout(this.idleTimer);
    for (const cleanup of this.cleanups) cleanup();
    this.server?.child.kill();
    const server = await this.started.catch(() => undefined);
    server?.child.kill();
    await server?.child.ended;
  }

  private async start(located: Located, waitMs: () => number): Promise<LanguageServer> {
    const { root, tree } = this.workspace;
    const dataFolder = makeDataFolder(this.spec.syntax.id);
    const { files, read, isConfined } = tree;
    const context = { root, files, read, isConfined, trusted: this.trusted, dataFolder, ...located };
    const server = await LanguageServer.start(this.spec, context, waitMs);
    this.server = server;
    const about = { project: root, server: server.name, serverPid: server.child.pid };
    this.log.info(about, "language server started");
    server.child.ended.then((exitCause) => {
      this.log.info({ ...about, fate: this.spent ? "stopped" : exitCause }, "language server ended");
      this.spent = true;
      removeFolder(dataFolder);
    });
    await server.initialize();
    return server;
  }

  private note(changes: readonly TreeChange[]): void {
    const { spec } = this;
    for (const { path, kind } of changes) {
      const name = basename(path);
      if (spec.manifests?.test(name)) this.spent = true;
      if (!spec.syntax.extensions.includes(extensionOf(name)) && !spec.alsoReads?.test(name)) continue;
      const before = this.pending.get(path);
      const replaced = before === "deleted" && kind === "created";
      this.pending.set(path, replaced ? "changed" : before === "created" && kind === "changed" ? before : kind);
    }
    if (spec.opensChanged && this.pending.size > spec.maxOpen) this.spent = true;
  }

  private async tell(): Promise<void> {
    const server = await this.started;
    const { documents } = server;
    const { opensChanged, closesOnChange, settle } = this.spec;
    // Nothing reports a change to a file in an ignored folder, which a call may have had opened by name.
    const { tree } = this.workspace;
    await eachPaced(documents.files, (file) => tree.tracks(file) || documents.reload(file));
    if (this.pending.size === 0) return;
    const changes = [...this.pending];
    this.pending.clear();
    documents.forgetFindings();
    if (closesOnChange) for (const file of documents.files) documents.close(file);
    const events = await mapPaced(changes, ([file, kind]) => {
      documents.outlines.delete(file);
      documents.reload(file);
      return { uri: uriOf(file), type: CHANGE_TYPES[kind] };
    });
    server.notify("workspace/didChangeWatchedFiles", { changes: events });
    if (opensChanged)
      await load(
        server,
        changes.flatMap(([file, kind]) => (kind !== "deleted" && tree.tracks(file) ? [file] : [])),
      );
    await settle?.(server);
  }
}
