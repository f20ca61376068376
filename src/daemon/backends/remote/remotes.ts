import * as z from "zod";
import type { Dispose } from "../../../common/async.ts";
import type { Environment } from "../../../common/environment.ts";
import type { Problem } from "../../../common/problem.ts";
import type { RemoteSettings } from "../../../config/sections/remotes.ts";
import type { Feature, Host } from "../../model/host.ts";
import { KeptFile } from "../../store/kept-file.ts";
import { reconcile } from "../../store/reconcile.ts";
import { projectsSchema } from "./overview.ts";
import { Remote, type RemoteOwner } from "./remote.ts";

const FORMAT_VERSION = 1;
/** Links outlast their last user by this long, so that a run of commands logs in once. */
const LINGER_MS = 60_000;
/** Gathers the first answers of many remotes into one write. */
const SAVE_AFTER_MS = 500;

const lastSeenSchema = z.object({ remotes: z.array(z.object({ name: z.string(), projects: projectsSchema })) });

/** Keeps one `Remote` for each entry of the config, connected while somebody here may call it. */
export class Remotes implements Feature {
  private readonly live = new Map<string, Remote>();
  private readonly lastSeen: KeptFile<{ remotes: Remote["remote"][] }>;
  private readonly owner: RemoteOwner;
  private watching = false;
  private restTimer: NodeJS.Timeout | undefined;
  private saveTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: Host,
    login: () => Promise<Environment>,
  ) {
    this.lastSeen = new KeptFile("remotes.json", FORMAT_VERSION, lastSeenSchema, host.log);
    this.owner = { login, isWanted: () => this.isWanted(), projectsChanged: () => this.saveSoon() };
    host.settings.changed.on(() => this.reconcile());
    // When the last agent leaves, the watch ends only just after this event.
    host.presence.changed.on(() => queueMicrotask(() => this.connectOrRest()));
    this.reconcile(this.lastSeen.read()?.remotes);
  }

  /** There is no `scan`: local calls wait for scans, and no remote may hold one up. */
  watch(): Dispose {
    const set = (watching: boolean): void => {
      this.watching = watching;
      this.connectOrRest();
    };
    set(true);
    return () => set(false);
  }

  list(): Remote[] {
    return [...this.live.values()];
  }

  /** Tries each remote now, for a command that reports on them. Resolves when each has answered or failed. */
  async reach(remotes: readonly Remote[]): Promise<void> {
    this.connectOrRest();
    await Promise.all(remotes.map(({ connection }) => connection.open()));
  }

  problems(): Problem[] {
    const down = this.list().flatMap(({ settings, failure }) =>
      failure
        ? { code: "remote_down", message: `The remote ${settings.name} is down. ${failure.cause}`, mend: failure.mend }
        : [],
    );
    return [...down, ...this.lastSeen.problems()];
  }

  close(): void {
    if (this.saveTimer) this.save();
    for (const remote of this.live.values()) remote.close();
    this.live.clear();
  }

  /** Other rigs' links do not count, or two rigs that have added each other would keep each other awake for ever. */
  private isWanted(): boolean {
    const agents = [...this.host.presence.agents];
    return this.watching && (agents.length === 0 || agents.some(({ fromRemote, share }) => !fromRemote && !share));
  }

  private connectOrRest(): void {
    clearTimeout(this.restTimer);
    if (this.live.size === 0) return;
    if (this.isWanted()) for (const { connection } of this.live.values()) connection.openInTurn();
    else this.restTimer = setTimeout(() => this.rest(), Math.min(LINGER_MS, this.host.settings.current.idleExitMs));
  }

  private rest(): void {
    const isBusy = ({ callsInFlight, connection }: Remote): boolean => callsInFlight > 0 || connection.isDialling;
    for (const remote of this.live.values()) if (!isBusy(remote)) remote.rest();
    if (this.list().some(isBusy)) this.connectOrRest();
  }

  private reconcile(lastSeen: readonly Remote["remote"][] = []): void {
    const start = (settings: RemoteSettings): Remote =>
      new Remote(settings, lastSeen.find(({ name }) => name === settings.name)?.projects ?? [], this.host, this.owner);
    reconcile(this.live, this.host.settings.current.remotes, start, (remote) => {
      remote.close();
      this.saveSoon();
    });
    this.connectOrRest();
  }

  private saveSoon(): void {
    this.saveTimer ??= setTimeout(() => this.save(), SAVE_AFTER_MS);
  }

  private save(): void {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    this.lastSeen.save({ remotes: this.list().map(({ remote }) => remote) });
  }
}
