import type { FSWatcher } from "node:fs";
import { coalesced, type Dispose } from "../../../../common/async.ts";
import type { Problem } from "../../../../common/problem.ts";
import type { Adopter } from "../../../link/adopter.ts";
import type { Feature, Host } from "../../../model/host.ts";
import { watchFolder } from "../../../system/foreign-files.ts";
import { isLoopback } from "../../../system/listeners.ts";
import { discoveryFolders } from "../install/directories.ts";
import { byPid, findMarkers, type Marker, sandboxMarkers } from "../install/markers.ts";
import type { ServerType } from "../servers/server-type.ts";
import { markersFolder, steroidMarkers } from "../steroid/markers.ts";
import type { AdoptedServer } from "./adopted.ts";
import type { RunningIde } from "./running-ide.ts";

const POLL_MS = 1000;
/** Lets a file that is deleted and written again be read whole. */
const SETTLE_MS = 20;

/** Loaded once there is an IDE to talk to. */
async function serverTypes(): Promise<readonly ServerType[]> {
  const { builtInServer } = await import("../servers/built-in.ts");
  const { indexServer, debuggerServer } = await import("../servers/plugins.ts");
  const { steroidServer } = await import("../steroid/steroid.ts");
  return [builtInServer, steroidServer, indexServer, debuggerServer];
}

/** Keeps the registry in step with the running JetBrains IDEs. It only follows files, and scans no ports. */
export class Discovery implements Feature {
  private readonly ides = new Map<number, RunningIde>();
  private readonly adopted = new Set<AdoptedServer>();
  /** The files that led to no IDE, as they then were. Asking again would start `ps` every second on macOS. */
  private dismissed = new Set<string>();
  private closed = false;
  private readonly followMarkers = coalesced(() => this.findNewIdes());

  constructor(private readonly host: Host) {}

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
      for (const folder of [...discoveryFolders(), markersFolder()]) {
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
    const type = (await serverTypes()).find((each) => each.recognises(link.server));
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
    await this.followMarkers();
    await Promise.all([...this.ides.values(), ...this.adopted].map((each) => each.look(thorough)));
  }

  private async findNewIdes(): Promise<void> {
    for (const [pid, ide] of this.ides) if (!ide.checkRunning()) this.ides.delete(pid);
    const open = new Set([...this.ides.values()].flatMap(({ projects }) => projects));
    const groups = byPid([...findMarkers(), ...steroidMarkers(), ...[...open].flatMap(sandboxMarkers)]);
    for (const [pid, ide] of this.ides) ide.follow(groups.get(pid) ?? []);
    const dismissed = new Set<string>();
    const unknown = [...groups].filter(([pid]) => !this.ides.has(pid));
    await Promise.all(
      unknown.map(async ([pid, markers]) => {
        const key = JSON.stringify(markers);
        if (this.dismissed.has(key) || !(await this.identify(pid, markers))) dismissed.add(key);
      }),
    );
    this.dismissed = dismissed;
  }

  private async identify(pid: number, markers: readonly Marker[]): Promise<boolean> {
    const instance = await (await import("../install/instances.ts")).identify(pid, markers);
    if (!instance) return false;
    const [{ RunningIde }, types] = await Promise.all([import("./running-ide.ts"), serverTypes()]);
    if (!this.closed) this.ides.set(pid, new RunningIde(instance, markers, types, this.host.registry));
    return true;
  }

  private async ownerOf(port: number): Promise<RunningIde | undefined> {
    for (const ide of this.ides.values()) {
      if ((await ide.listeners(true))?.some((listener) => listener.port === port)) return ide;
    }
    return undefined;
  }
}
