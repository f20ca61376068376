import { abortable } from "../../common/async.ts";
import { checkedInput } from "../../common/tool-input.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogEntry, Offer } from "../catalog/entries.ts";
import type { Backend } from "../model/backend.ts";
import { isEndpoint, type RemoteBackend } from "../model/backend.ts";
import type { Oversight } from "../model/call.ts";
import type { Host } from "../model/host.ts";
import type { Project } from "../model/project.ts";
import type { Reply } from "../model/reply.ts";
import type { OwnTool, ToolContext } from "../model/tool.ts";
import { atMostOnce, MOVED } from "./at-most-once.ts";
import type { BackendFinder } from "./backend-finder.ts";
import { connected, hasLostBackend } from "./connected.ts";
import type { ProjectFinder, ProjectTarget } from "./project-finder.ts";
import type { RunningCall } from "./running-call.ts";

/** The one way of a call: project, backend, policy, link. */
export class Dispatcher {
  constructor(
    private readonly host: Pick<Host, "registry" | "presence">,
    private readonly catalog: Catalog,
    private readonly projects: ProjectFinder,
    private readonly backends: BackendFinder,
    private readonly oversight: Oversight,
  ) {}

  async dispatch(call: RunningCall): Promise<Reply> {
    const entry = this.catalog.find(call.tool) ?? (await this.awaitTool(call));
    call.class = entry.class;
    const { own } = entry;
    // `box/shop` and `box//home/me/shop` are for the remote to deal with.
    const named = own?.scope === "global" && own.projectArgument && call.given[own.projectArgument];
    const remoteNamed = this.projects.remoteIn(named, call.agent);
    if (own?.scope === "global" && !remoteNamed) return this.runOwn(call, own);
    const { project_name: projectName, ...input } = call.given;
    const prefix = entry.sources[0]?.toolPrefix;
    // An endpoint's tool may have an argument of that name for itself.
    if (!prefix || !("project_name" in entry.definition.inputSchema.properties)) call.arguments = input;
    if (prefix) return atMostOnce(call, () => this.toEndpoint(call, prefix));

    const target = await this.projects.find(call, remoteNamed ? named : projectName);
    call.project = target.project;
    const { remote } = target;
    if (remote) return atMostOnce(call, () => this.toRemote(call, remote.backend, remote.project));
    return atMostOnce(call, () => (own ? this.runOwn(call, own, target) : this.toIde(call, entry, target)));
  }

  /** A tool that nobody knows may belong to a server that is only now connecting. */
  private async awaitTool(call: RunningCall): Promise<CatalogEntry> {
    const endpoint = this.host.registry.backends
      .filter(isEndpoint)
      .find(({ toolPrefix }) => call.tool.startsWith(`${toolPrefix}__`));
    const server = endpoint ?? this.projects.remoteIn(call.given.project_name, call.agent);
    await (server?.ready(call.signal) ?? abortable(this.host.presence.scanned(), call.signal));
    const entry = this.catalog.find(call.tool);
    if (!entry) throw this.catalog.missing(call.tool);
    return entry;
  }

  private async toEndpoint(call: RunningCall, prefix: string): Promise<Reply | typeof MOVED> {
    const backend = this.host.registry.backends
      .filter(isEndpoint)
      .find((each) => each.toolPrefix === prefix && each.serves(call.agent));
    if (backend) await connected(call, backend);
    const offer = backend && this.catalog.offersOf(backend).get(call.tool);
    if (!offer) throw this.catalog.missing(call.tool);
    return this.send(call, backend, "its own endpoint", offer);
  }

  private async toRemote(
    call: RunningCall,
    backend: RemoteBackend,
    theirProject: Project,
  ): Promise<Reply | typeof MOVED> {
    await connected(call, backend);
    if (!this.host.registry.backends.includes(backend)) throw this.catalog.missing(call.tool);
    return this.send(
      call,
      backend,
      "the project's remote",
      this.catalog.offersOf(backend).get(call.tool),
      theirProject,
    );
  }

  private async toIde(call: RunningCall, entry: CatalogEntry, target: ProjectTarget): Promise<Reply | typeof MOVED> {
    const { backend, offer, why } =
      this.backends.choose(call, entry, target) ?? (await this.backends.waitForOne(call, entry, target));
    this.backends.noteUse(call.agent, target.project, backend);
    return this.send(call, backend, why, offer, target.project);
  }

  private async send(
    call: RunningCall,
    backend: Backend,
    why: string,
    offer?: Offer,
    project?: Project,
  ): Promise<Reply | typeof MOVED> {
    call.backend = backend;
    call.why = why;
    call.asksItself = offer?.tool.asksItself === true;
    // The stricter class stands, whichever server's word it is.
    if (offer && call.class !== "execute" && offer.tool.class !== "read") call.class = offer.tool.class;
    call.agent.fence?.check(call);
    const review = this.oversight.admit(call);
    if (review) {
      call.hold();
      await review;
      if (hasLostBackend(call, this.host.registry)) return MOVED;
    }
    if (call.isHeld) await this.release(call);
    this.begin(call);
    const { agent, signal, progress, waitingFor } = call;
    const tool = offer?.tool.definition.name ?? call.tool;
    return backend.call({ tool, arguments: call.arguments, project, agent, signal, progress, waitingFor });
  }

  private async runOwn(call: RunningCall, tool: OwnTool, target?: ProjectTarget): Promise<Reply> {
    const submitted = checkedInput(tool, call.arguments);
    if (tool.scope === "global") call.project = tool.projectOf?.(submitted);
    call.agent.fence?.check(call);
    const review = this.oversight.admit(call);
    if (review) call.hold();
    await review;
    if (call.isHeld) await this.release(call);
    const { agent, signal, progress, waitingFor } = call;
    const servedBy: ToolContext["servedBy"] = (backend, why) => {
      call.backend = backend;
      call.why = why;
    };
    const context = { agent, signal, progress, waitingFor, servedBy };
    // Checked again, since a reviewer may have edited the arguments.
    const input = checkedInput(tool, call.arguments);
    if (tool.scope === "project" && target) {
      if (target.pin) await this.host.presence.scanned();
      const backends = this.backends.ranked(call, target);
      this.begin(call);
      return tool.run(input, { ...context, project: target.project, pin: target.pin, backends });
    }
    this.begin(call);
    return (tool as Extract<OwnTool, { scope: "global" }>).run(input, context);
  }

  private async release(call: RunningCall): Promise<void> {
    await call.release();
    // A suspended shim answers late, and the policy may have changed by then.
    this.oversight.screen(call);
  }

  private begin(call: RunningCall): void {
    call.signal.throwIfAborted();
    call.agent.fence?.check(call);
    call.delivered = true;
    call.waiting = undefined;
  }
}
