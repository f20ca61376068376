import type { Workspace } from "../../../code-tools/workspace.ts";
import { abortable, Emitter } from "../../../common/async.ts";
import { RigError } from "../../../common/errors.ts";
import type { Host } from "../../model/host.ts";
import type { ProjectToolContext } from "../../model/tool.ts";
import { removeLeftovers } from "./folders.ts";
import { type Located, locateOptions, locateServer } from "./locate.ts";
import { type LanguageServer, ServerGone } from "./server.ts";
import { Slot } from "./slot.ts";
import type { ConfiguredServer } from "./table.ts";

export interface UseOptions {
  /** The answer depends on generated code too. */
  readonly checksCode?: boolean;
  /** No other question may run meanwhile. The work must end by itself when it is cancelled. */
  readonly alone?: boolean;
}

/** The running language servers: one for each project and language, whoever asks. */
export class ServerPool {
  /** Spent ones stay until their last call has left. */
  private readonly slots = new Set<Slot>();
  private readonly freed = new Emitter();

  constructor(private readonly host: Pick<Host, "settings" | "trust" | "log">) {
    removeLeftovers();
    // A server watches the build's files by itself, so it must not run on until the next call.
    host.trust.changed.on(() => {
      for (const slot of this.slots) if (slot.trusted && !host.trust.isTrusted(slot.workspace.root)) this.remove(slot);
    });
  }

  /** Runs `work` on a server that knows the disk. No question changes anything, so one that met a crash is put again. */
  async use<Result>(
    workspace: Workspace,
    spec: ConfiguredServer,
    context: ProjectToolContext,
    work: (server: LanguageServer) => Promise<Result>,
    { checksCode, alone }: UseOptions = {},
  ): Promise<Result> {
    for (let crashes = 0; ; crashes++) {
      const slot = await this.acquire(workspace, spec, context);
      try {
        const server = await abortable(slot.started, context.signal);
        if (!server.isReady) context.waitingFor(`${server.name} to load ${context.project.name}`);
        await abortable(server.untilReady(), context.signal);
        const failure = await abortable(server.loadFailure(), context.signal);
        if (failure !== undefined) {
          slot.spent = true;
          throw new RigError("backend_unavailable", `${server.name} could not load the project: ${failure}.`, {
            next: `Build the project once. If the server lacks something to download, ask the user to set languages.${spec.syntax.id}.online in rig's config.json.`,
          });
        }
        const working = slot.access[alone ? "alone" : "shared"](async () => {
          if (checksCode) await slot.noteGenerated();
          await slot.sync();
          // A cancelled question that the server never answers must not keep the others out.
          return alone ? work(server) : abortable(work(server), context.signal);
        });
        // A server may take its time over a cancel, and an edit would hold the project's turn meanwhile.
        return await abortable(working, context.signal);
      } catch (error) {
        if (!(error instanceof ServerGone)) throw error;
        slot.spent = true;
        if (crashes === 0 && this.slots.has(slot)) continue;
        throw new RigError("backend_unavailable", `The ${spec.syntax.title} server failed: ${error.message}`, {
          next: "Check that it runs in this project by itself; `rigctl doctor` shows which one rig uses.",
        });
      } finally {
        this.release(slot);
      }
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.slots].map((slot) => this.remove(slot)));
  }

  private async acquire(workspace: Workspace, spec: ConfiguredServer, context: ProjectToolContext): Promise<Slot> {
    const { settings, trust, log } = this.host;
    let found: { located: Located; trusted: boolean } | undefined;
    for (;;) {
      context.signal.throwIfAborted();
      const trusted = trust.isTrusted(workspace.root);
      const located = found?.trusted === trusted ? found.located : undefined;
      let slot = this.current(workspace, spec, trusted);
      if (!slot && !located) {
        found = {
          trusted,
          located: await locateServer(spec, locateOptions(trust, workspace.root, context.agent.env.PATH)),
        };
        continue;
      }
      if (!slot && located && this.makeRoom()) {
        const created = new Slot(workspace, spec, trusted, located, () => settings.current.languageServerWaitMs, log);
        this.slots.add(created);
        created.cleanups.push(workspace.closed.on(() => this.remove(created)));
        slot = created;
      }
      if (slot) {
        slot.users++;
        return slot;
      }
      context.waitingFor("a busy language server to make room (maxLanguageServers)");
      let stop = (): void => {};
      const freed = new Promise<void>((resolve) => {
        stop = this.freed.on(resolve);
      });
      await abortable(freed, context.signal).finally(stop);
    }
  }

  private current(workspace: Workspace, spec: ConfiguredServer, trusted: boolean): Slot | undefined {
    for (const slot of this.slots) {
      if (slot.workspace !== workspace || slot.spec.syntax.id !== spec.syntax.id) continue;
      if (slot.spec.fingerprint !== spec.fingerprint || slot.trusted !== trusted) slot.spent = true;
      if (slot.stamp !== spec.stamp?.(workspace.root) || slot.server?.isOutdated) slot.spent = true;
      if (!slot.spent) return slot;
      if (slot.users === 0) this.remove(slot);
    }
    return undefined;
  }

  private makeRoom(): boolean {
    const { maxLanguageServers } = this.host.settings.current;
    const unused = [...this.slots].filter(({ users }) => users === 0);
    for (const slot of unused.sort((a, b) => Number(b.spent) - Number(a.spent) || a.lastUsedAt - b.lastUsedAt)) {
      if (this.slots.size >= maxLanguageServers) this.remove(slot);
    }
    return this.slots.size < maxLanguageServers;
  }

  private release(slot: Slot): void {
    slot.lastUsedAt = Date.now();
    if (--slot.users > 0) return;
    clearTimeout(slot.idleTimer);
    if (slot.spent) this.remove(slot);
    else {
      slot.trim();
      const stopIfIdle = (): unknown => slot.users === 0 && this.remove(slot);
      slot.idleTimer = setTimeout(stopIfIdle, this.host.settings.current.languageServerIdleMs).unref();
    }
    this.freed.emit();
  }

  private remove(slot: Slot): Promise<void> {
    this.slots.delete(slot);
    return slot.stop();
  }
}
