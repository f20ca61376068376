import { RigError } from "../../common/errors.ts";
import { checkoutAt } from "../../common/git.ts";
import { isInside } from "../../common/paths.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { type CatalogEntry, misfit, type Offer } from "../catalog/entries.ts";
import type { Agent } from "../model/agent.ts";
import type { Backend } from "../model/backend.ts";
import { type IdeBackend, ideOf, isIde, isUp } from "../model/backend.ts";
import type { Call, Launcher, Oversight } from "../model/call.ts";
import type { Host } from "../model/host.ts";
import type { LastIde, Project } from "../model/project.ts";
import { backendsFor } from "../registry/listing.ts";
import { answersTo, type Preferences, rankBackends } from "../routing/backend.ts";
import { fileArguments } from "../routing/project.ts";
import { type ProjectTarget, passOneOf } from "./project-finder.ts";
import { graceLeftMs, projectState } from "./project-state.ts";

export interface Choice {
  readonly backend: Backend;
  readonly offer: Offer;
  readonly why: string;
}

/** Decides which backend takes a call, waiting for one or having one launched if need be. */
export class BackendFinder {
  private readonly lastUsed = new WeakMap<Agent, Map<string, string | undefined>>();

  constructor(
    private readonly host: Pick<Host, "registry" | "presence" | "settings">,
    private readonly catalog: Catalog,
    private readonly launcher: Launcher,
    private readonly oversight: Oversight,
  ) {}

  /** For rig's own tools, which never launch an IDE. */
  ranked(call: Call, { project, pin }: ProjectTarget): Backend[] {
    const usable = backendsFor(this.host.registry, project.path).filter(
      (backend) => (!pin || answersTo(backend, pin)) && backend.state !== "lost",
    );
    if (pin && usable.length === 0) {
      throw new RigError("project_not_open", `${project.name} is not open in "${pin}".`, {
        next: `Leave ":${pin}" out, or call open_project.`,
      });
    }
    return rankBackends(usable, this.preferences(call, project)).ranked;
  }

  noteUse(agent: Agent, project: Project, backend: Backend): void {
    if (!this.lastUsed.has(agent)) this.lastUsed.set(agent, new Map());
    this.lastUsed.get(agent)?.set(project.path, ideOf(backend)?.id);
  }

  /** A live backend that can take the call now, if there is one. */
  choose(call: Call, entry: CatalogEntry, target: ProjectTarget): Choice | undefined {
    const offering = this.holders(target).flatMap((backend) => {
      const offer = this.catalog.offersOf(backend).get(call.tool);
      return offer ? [{ backend, offer, fault: misfit(offer, entry, call.arguments) }] : [];
    });
    const fitting = offering.filter(({ fault }) => !fault);
    if (offering[0] && fitting.length === 0) {
      const { backend, offer, fault } = offering[0];
      throw new RigError("invalid_arguments", `${call.tool} in ${backend.product} ${fault}.`, {
        next: `There it takes: ${JSON.stringify(offer.definition.inputSchema)}`,
      });
    }
    const live = fitting.map(({ backend }) => backend).filter((backend) => isUp(backend, target.project.path));
    const { ranked, why } = rankBackends(live, this.preferences(call, target.project));
    const best = fitting.find(({ backend }) => backend === ranked[0]);
    return best && { backend: best.backend, offer: best.offer, why: target.pin ? "pinned" : why };
  }

  /** For a call that `choose` had no backend for. */
  async waitForOne(call: Call, entry: CatalogEntry, target: ProjectTarget): Promise<Choice> {
    const { registry, presence, settings } = this.host;
    const { project } = target;
    const { ideWaitMs } = settings.current;
    const look = (): Choice | undefined => this.choose(call, entry, target);
    const patienceEnds = performance.now() + ideWaitMs;
    await this.until(call, presence.rescan(), look);
    /** The latest launch for this call, with the crash that it answered and why it failed. */
    let launch: { crash?: LastIde; failure: unknown } | undefined;
    for (;;) {
      const choice = look();
      if (choice) return choice;
      const holders = this.holders(target);
      const last = this.lastIde(target, holders);
      const state = projectState(project.path, holders, last);
      // A further crash calls for a further launch.
      if ((state.is === "never opened" && !launch) || (state.is === "crashed" && state.crash !== launch?.crash)) {
        launch = { crash: last, failure: await this.launch(call, entry, target, look) };
        continue;
      }
      const unanswering = state.is === "unanswering" ? state.backend : undefined;
      const leftMs = Math.max(
        graceLeftMs(holders, last, ideWaitMs),
        unanswering ? patienceEnds - performance.now() : 0,
      );
      if (leftMs <= 0) throw launch?.failure ?? this.giveUp(call, target, holders, unanswering);
      call.waitingFor(
        `${unanswering?.product ?? last?.id} to ${last?.departure ? "come back with" : "serve"} ${project.name}`,
      );
      await registry.changed.until(() => true, { withinMs: leftMs, signal: call.signal });
    }
  }

  /** With a pin, another IDE's leaving says nothing. */
  private lastIde({ project, pin }: ProjectTarget, holders: readonly Backend[]): LastIde | undefined {
    const last = this.host.registry.lastIde(project.path);
    return !pin || last?.id === pin || holders.length > 0 ? last : undefined;
  }

  /** Returns why the launch failed, if it did: the IDE may still come back by itself. */
  private async launch(
    call: Call,
    entry: CatalogEntry,
    { project, pin }: ProjectTarget,
    look: () => unknown,
  ): Promise<unknown> {
    this.refuseIfOpenInside(project);
    this.oversight.screen(call);
    const { agent, signal, progress, waitingFor } = call;
    const offering: string[] = [...new Set(entry.sources.map(({ kind }) => kind))];
    const [ide, kinds] = pin && offering.includes(pin) ? [undefined, [pin]] : [pin, offering];
    try {
      await this.until(
        call,
        this.launcher.launchFor({ project, ide, kinds, agent, signal, progress, waitingFor }),
        look,
      );
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      return error;
    }
  }

  private refuseIfOpenInside(project: Project): void {
    const { registry } = this.host;
    if (registry.lastIde(project.path)?.departure === "crashed") return;
    const open = new Set(registry.backends.flatMap((backend) => (isIde(backend) ? backend.projects : [])));
    const inside = [...open].filter(
      (path) => path !== project.path && isInside(path, project.path) && checkoutAt(path)?.kind !== "worktree",
    );
    if (inside.length === 0) return;
    throw new RigError("ambiguous_project", `${project.path} is not open itself, but projects inside it are.`, {
      next: passOneOf(inside.map((path) => `${registry.project(path).name} (${path})`)),
    });
  }

  private giveUp(
    call: Call,
    { project, pin }: ProjectTarget,
    holders: readonly Backend[],
    unanswering?: Backend,
  ): RigError {
    if (unanswering) {
      return new RigError(
        "backend_unavailable",
        `${unanswering.product} has ${project.name} open but does not answer.`,
        {
          next: "Ask the user to look at the IDE, or try again later.",
        },
      );
    }
    if (holders.length > 0) {
      const products = [...new Set(holders.map(({ product }) => product))].join(" and ");
      return new RigError(
        "tool_unavailable",
        `${call.tool} is not offered for ${project.name}, which is open in ${products}.`,
        {
          next: "Call search_ide_tools to see this project's tools.",
        },
      );
    }
    const last = this.host.registry.lastIde(project.path);
    const cause =
      last?.departure === "quit" ? ` The user closed it in ${last.id}, so rig does not reopen it unasked.` : "";
    return new RigError("project_not_open", `${project.name} is not open in ${pin ? `"${pin}"` : "any IDE"}.${cause}`, {
      next: `Call open_project with path ${project.path}.`,
    });
  }

  /** Waits for `work`, or until `look` finds a backend: a slow IDE must not delay a call for another. */
  private until({ signal }: Call, work: Promise<void>, look: () => unknown): Promise<void> {
    const isSettled = (): unknown => {
      try {
        return look();
      } catch {
        // The caller looks again, and reports it.
        return true;
      }
    };
    return this.host.registry.changed.until(isSettled, { work, signal });
  }

  private holders({ project, pin }: ProjectTarget): IdeBackend[] {
    const open = this.host.registry.backendsOf(project.path);
    return open.filter(isIde).filter((backend) => !pin || answersTo(backend, pin));
  }

  private preferences(call: Call, project: Project): Preferences {
    return {
      prefer: this.host.settings.current.prefer,
      file: fileArguments(call.arguments)[0],
      lastUsed: this.lastUsed.get(call.agent)?.get(project.path),
    };
  }
}
