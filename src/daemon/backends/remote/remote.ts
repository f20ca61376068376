import { normalize } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { abortable } from "../../../common/async.ts";
import type { Environment } from "../../../common/environment.ts";
import { RigError } from "../../../common/errors.ts";
import type { RemoteSettings } from "../../../config/sections/remotes.ts";
import { LinkError } from "../../link/errors.ts";
import {
  type BackendCall,
  type BackendState,
  type BackendTool,
  type Progress,
  type ProjectListing,
  type RemoteBackend,
  remoteBackendName,
} from "../../model/backend.ts";
import type { Host } from "../../model/host.ts";
import type { Reply } from "../../model/reply.ts";
import { mapArguments } from "../../routing/argument-paths.ts";
import { PathMap } from "../../routing/path-map.ts";
import { unreachable } from "./connect.ts";
import { RemoteConnection } from "./connection.ts";
import type { Overview } from "./overview.ts";
import type { Failure } from "./ssh.ts";
import { translated } from "./translate.ts";

const TRY_AGAIN_MS = 1000;
const REMOVED: Failure = { cause: "It was removed or changed meanwhile.", mend: "Run `rigctl remote list`." };

export interface RemoteOwner {
  isWanted(): boolean;
  login(): Promise<Environment>;
  projectsChanged(): void;
}

/** Another rig, as one backend. It does its own routing, launching and review. */
export class Remote implements RemoteBackend {
  readonly role = "remote";
  readonly kind = "remote";
  readonly projects = [];
  readonly name: string;
  readonly product: string;
  readonly connection: RemoteConnection;
  remote: { readonly name: string; readonly projects: readonly ProjectListing[] };
  state: BackendState = "starting";
  tools: readonly BackendTool[] = [];
  failure: Failure | undefined;
  callsInFlight = 0;
  private readonly outward: PathMap;
  private readonly inward: PathMap;
  /** When a link that had worked was lost. */
  private droppedAt = Number.NEGATIVE_INFINITY;
  private closed = false;

  constructor(
    readonly settings: RemoteSettings,
    lastSeen: readonly ProjectListing[],
    private readonly host: Host,
    private readonly owner: RemoteOwner,
  ) {
    this.name = remoteBackendName(settings.name);
    this.product = `rig on ${settings.name}`;
    this.remote = { name: settings.name, projects: lastSeen };
    this.outward = new PathMap((settings.paths ?? []).map(({ local, remote }) => [local, remote]));
    this.inward = this.outward.reversed();
    this.connection = new RemoteConnection(settings, {
      ...owner,
      overview: (overview) => this.take(overview),
      lost: (failure) => this.lose(failure),
    });
    host.registry.put(this);
  }

  /** A link that has just dropped gets as long to come back as an IDE does. */
  async ready(signal: AbortSignal): Promise<void> {
    for (;;) {
      await abortable(this.connection.refresh(), signal);
      if (this.closed) throw unreachable(this.settings.name, REMOVED);
      if (this.state === "ready") return;
      const outOfPatience = performance.now() - this.droppedAt > this.host.settings.current.ideWaitMs;
      if (this.failure && (outOfPatience || this.failure.lasting)) throw unreachable(this.settings.name, this.failure);
      await sleep(TRY_AGAIN_MS, undefined, { signal });
    }
  }

  async call({ tool, arguments: input, project, signal, progress, waitingFor }: BackendCall): Promise<Reply> {
    const { live } = this.connection;
    if (!live) throw new LinkError("it is not connected", { delivered: false });
    const where = { [tool === "open_project" ? "path" : "project_name"]: this.theirName(project?.name ?? "") };
    const theirInput = { ...mapArguments(tool, input, (path) => this.outward.path(path)), ...where };
    const report = (update: Progress): void => {
      const message =
        typeof update.message === "string"
          ? this.inward.text(
              update.message,
              String,
              this.remote.projects.map(({ path }) => path),
            )
          : undefined;
      const awaited = /^Waiting for (.+)/s.exec(message ?? "")?.[1];
      if (awaited) waitingFor?.(`${this.product}, which last said that it waits for ${awaited}`);
      else progress({ ...update, message });
    };
    this.callsInFlight++;
    try {
      // A call written to a link that died in our sleep would have an unknown outcome for no reason.
      const doubt = live.heartbeat.settleDoubt();
      if (doubt) await abortable(doubt, signal);
      const reply = await live.link.callTool(tool, theirInput, { signal, progress: report });
      // The agent's next call may be for the project and the tools that this one brought.
      if (tool === "open_project") await this.connection.refresh();
      return translated(reply, tool, this.remote, this.inward);
    } finally {
      this.callsInFlight--;
    }
  }

  /** Lets the remote's daemon sleep. Its projects and tools stay listed, and a call connects again. */
  rest(): void {
    this.connection.hangUp();
    this.state = "starting";
    this.failure = undefined;
    this.host.registry.put(this);
  }

  close(): void {
    this.closed = true;
    this.connection.end();
    this.host.registry.remove(this);
  }

  /** An empty name would let the remote choose a project by the call's files. */
  private theirName(reference: string): string {
    const [, path = reference, pin = ""] = /^(.+)(:[\w.-]+)$/s.exec(reference) ?? [];
    const theirs = this.outward.path(path);
    const ours = this.inward.path(normalize(theirs));
    // Policy found no listed project at the remote's own spelling of a mapped path, and so did not judge it as that.
    if (theirs === path && ours !== normalize(path)) {
      throw new RigError("unknown_project", `${path} on ${this.settings.name} is mapped to ${ours}.`, {
        next: `Pass ${this.settings.name}/${ours}.`,
      });
    }
    return theirs + pin || "/";
  }

  private take({ projects, tools }: Overview): void {
    const listed = projects.map((project) => ({ ...project, path: this.inward.path(project.path) }));
    if (!isDeepStrictEqual(listed, this.remote.projects)) {
      this.remote = { name: this.settings.name, projects: listed };
      this.owner.projectsChanged();
    }
    if (!isDeepStrictEqual(tools, this.tools)) this.tools = tools;
    this.state = "ready";
    this.failure = undefined;
    this.host.registry.put(this);
  }

  private lose(failure: Failure): void {
    if (failure.cause !== this.failure?.cause) this.host.log.warn({ remote: this.name, ...failure }, "remote is down");
    if (this.state === "ready") this.droppedAt = performance.now();
    this.state = "lost";
    this.failure = failure;
    this.host.registry.put(this);
  }
}
