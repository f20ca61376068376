import type { FSWatcher } from "node:fs";
import { coalesced, type Dispose } from "../../../../common/async.ts";
import type { Problem } from "../../../../common/problem.ts";
import type { Adopter } from "../../../link/adopter.ts";
import type { Feature, Host } from "../../../model/host.ts";
import { watchFolder } from "../../../system/foreign-files.ts";
import { isLoopback } from "../../../system/listeners.ts";
import { byPid, findLeads, type Lead, sandboxLeads } from "../install/markers.ts";
import type { ServerType } from "../servers/server-type.ts";
import type { AdoptedServer } from "./adopted.ts";
import type { RunningIde } from "./running-ide.ts";

const POLL_MS = 1000;
/** Lets a file that is deleted and written again be read whole. */
const SETTLE_MS = 20;

export interface Sources {
  /** The plugins' own markers. */
  leads(): Lead[];
  /** Where a change of a file tells of a change in an IDE. */
  folders(): string[];
  /** Loaded once there is an IDE to talk to. */
  types(): Promise<readonly ServerType[]>;
}

/** Keeps the registry in step with the running JetBrains IDEs. It only follows files, and scans no ports. */
export class Discovery implements Feature {
  private readonly ides = new Map<number, RunningIde>();
  private readonly adopted = new Set<AdoptedServer>();
  /** The files that led to no IDE, as they then were. Asking again would start `ps` every second on macOS. */
  private dismissed = new Set<string>();
  private closed = false;
  private readonly followLeads = coalesced(() => this.meetNewIdes());

  constructor(
    private readonly host: Host,
    private readonly sources: Sources,
  ) {}

  scan(): Promise<void> {
    return this.look(true);
  }

  watch(): Dispose {
    const watchers = new Map<string, FSWatcher | undefined>();
    let settling: NodeJS.Timeout | undefined;
    const look = (): void => {
      settling = undefined;
      this.look(false).catch((err) => this.host.log.error({ err }, "a scan failed"));
    };
    const changed = (): void => {
      settling ??= setTimeout(look, SETTLE_MS);
    };
    const watchFolders = (): void => {
      for (const folder of this.sources.folders()) {
        if (!watchers.get(folder)) watchers.set(folder, watchFolder(folder, changed));
      }
    };
    watchFolders();
    const timer = setInterval(() => {
      watchFolders();
      look();
    }, POLL_MS);
    return () => {
      clearInterval(timer);
      clearTimeout(settling);
      for (const watcher of watchers.values()) watcher?.close();
    };
  }

  readonly adopt: Adopter = async (link, { id, url }) => {
    const address = url === undefined ? undefined : new URL(url);
    // On another machine, the same path is another checkout.
    if (address && !isLoopback(address)) return undefined;
    const type = (await this.sources.types()).find((each) => each.recognises(link.server));
    if (!type) return undefined;
    const [{ AdoptedServer, ideBehind }] = await Promise.all([import("./adopted.ts"), this.scan()]);
    const port = Number(address?.port);
    const ide = ideBehind(id, link.server, type, await this.ownerOf(port));
    const isDiscovered = (): boolean => [...this.ides.values()].some((each) => each.serves(port));
    const server = new AdoptedServer(type, link, ide, this.host.registry, isDiscovered);
    if (!(await server.isLocal())) return undefined;
    this.adopted.add(server);
    await server.look(true);
    return () => {
      this.adopted.delete(server);
      server.close();
    };
  };

  problems(): Problem[] {
    return [...this.ides.values(), ...this.adopted].flatMap((each) => each.problems());
  }

  close(): void {
    this.closed = true;
    for (const ide of this.ides.values()) ide.close();
  }

  private async look(thorough: boolean): Promise<void> {
    if (thorough) this.dismissed.clear();
    await this.followLeads();
    await Promise.all([...this.ides.values(), ...this.adopted].map((each) => each.look(thorough)));
  }

  private async meetNewIdes(): Promise<void> {
    for (const [pid, ide] of this.ides) if (!ide.checkRunning()) this.ides.delete(pid);
    const open = new Set([...this.ides.values()].flatMap(({ projects }) => projects));
    const groups = byPid([...findLeads(), ...this.sources.leads(), ...[...open].flatMap(sandboxLeads)]);
    for (const [pid, ide] of this.ides) ide.follow(groups.get(pid) ?? []);
    const dismissed = new Set<string>();
    const strangers = [...groups].filter(([pid]) => !this.ides.has(pid));
    await Promise.all(
      strangers.map(async ([pid, leads]) => {
        const key = JSON.stringify(leads);
        if (this.dismissed.has(key) || !(await this.meet(pid, leads))) dismissed.add(key);
      }),
    );
    this.dismissed = dismissed;
  }

  private async meet(pid: number, leads: readonly Lead[]): Promise<boolean> {
    const instance = await (await import("../install/instances.ts")).identify(pid, leads);
    if (!instance) return false;
    const [{ RunningIde }, types] = await Promise.all([import("./running-ide.ts"), this.sources.types()]);
    if (!this.closed) this.ides.set(pid, new RunningIde(instance, leads, types, this.host.registry));
    return true;
  }

  private async ownerOf(port: number): Promise<RunningIde | undefined> {
    for (const ide of this.ides.values()) {
      if ((await ide.listeners(true))?.some((listener) => listener.port === port)) return ide;
    }
    return undefined;
  }
}
