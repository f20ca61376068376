import { abortable } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import type { Agent } from "../model/agent.ts";
import { ideOf } from "../model/backend.ts";
import type { Launcher, LaunchRequest } from "../model/call.ts";
import type { Project } from "../model/project.ts";
import { Attempt, type AttemptParts, CrashedWhileOpening } from "./attempt.ts";
import { chooseIde, type IdeChoice } from "./choose.ts";
import type { Installation, Launching } from "./family.ts";
import { holders } from "./holders.ts";
import { INSTALL_ONE, type Installations, notInstalled, onePerId } from "./installations.ts";
import type { ProvisionReport } from "./run-plan.ts";
import type { TrustedFolders } from "./trust.ts";

const CRASH_LOOP_WINDOW_MS = 10 * 60_000;

type OpenRequest = Pick<LaunchRequest, "project" | "ide" | "agent" | "signal" | "waitingFor"> & {
  /** Any kind will do if this is absent. */
  readonly kinds?: readonly string[];
};

interface History {
  /** When each automatic launch began. */
  times: number[];
  lastFailure?: string;
}

/** Decides whether to launch and which IDE, and lets callers who want the same share one attempt. */
export class IdeLauncher implements Launcher {
  private readonly attempts = new Map<string, Attempt>();
  /** By path. A failed one stays, since its dialog does. */
  private readonly unanswered = new Map<string, Attempt>();
  private readonly histories = new Map<string, History>();

  constructor(
    private readonly parts: AttemptParts,
    private readonly installations: Installations,
    private readonly trust: TrustedFolders,
  ) {}

  async launchable(): Promise<{ ide: string; product: string }[]> {
    const usable = (await this.installations.recent()).filter(({ kinds }) => kinds.length > 0);
    return (await onePerId(usable)).map(({ id, product }) => ({ ide: id, product }));
  }

  async launchFor(request: LaunchRequest): Promise<void> {
    const choice = await this.choose(request);
    for (;;) {
      try {
        const key = keyOf(choice.installation, request.project);
        if (!this.attempts.has(key)) this.admitAutomatic(choice.installation, request.project);
        await this.join(choice, request);
        return;
      } catch (error) {
        if (!(error instanceof CrashedWhileOpening)) fail(request, error);
      }
    }
  }

  /** For an explicit request to open it, which neither a pause nor a crash loop holds back. */
  async open(request: OpenRequest): Promise<IdeChoice & { report: ProvisionReport }> {
    const choice = await this.choose(request);
    this.histories.delete(keyOf(choice.installation, request.project));
    return { ...choice, report: await this.join(choice, request).catch((error) => fail(request, error)) };
  }

  /** The IDE that rig last set out to open this folder in, for as long as it runs and the project has not answered. */
  async launching(path: string): Promise<Launching | undefined> {
    const attempt = this.unanswered.get(path);
    if (!attempt || holders(this.parts.host.registry, path, attempt.installation.id).up.length > 0) return undefined;
    const pids = await attempt.pids();
    return pids.length > 0 ? { ide: attempt.installation.id, pids } : undefined;
  }

  private async choose({ project, ide, kinds, agent }: OpenRequest): Promise<IdeChoice> {
    const share = this.trust.suspendedBy(project.path);
    if (share && !agent.fromCommand && this.trust.isChosen(project.path)) {
      const cause = `an IDE that trusts it would run build scripts which agents of the share ${share} can write`;
      throw new RigError("untrusted", `rig does not open ${project.name} for an agent, since ${cause}.`, {
        next: "Ask the user to look at its changes and open it. The code tools need no IDE.",
      });
    }
    const { registry, settings } = this.parts.host;
    const all = await this.installations.search();
    const named = all.filter(({ id }) => ide === undefined || id === ide);
    if (ide !== undefined && named.length === 0) throw notInstalled(ide, all);
    // A running IDE may hold a server that its files say nothing of.
    const kindsOf = (each: Installation): string[] => [
      ...each.kinds,
      ...registry.backends.flatMap((backend) => (ideOf(backend)?.id === each.id ? backend.kind : [])),
    ];
    const able = await onePerId(named.filter((each) => kindsOf(each).some((kind) => kinds?.includes(kind) ?? true)));
    const [first] = able;
    if (first && ide !== undefined) return { installation: first, why: "the caller asked for it" };
    const opening = able.find((each) => this.attempts.has(keyOf(each, project)));
    if (opening) return { installation: opening, why: "it is already opening the project" };
    const choice = await chooseIde(able, project, registry, settings.current);
    if (choice) return choice;
    throw await this.noneCan(project, named, kinds);
  }

  private async noneCan(project: Project, installed: Installation[], kinds?: readonly string[]): Promise<RigError> {
    const reports = await Promise.all(installed.map((each) => this.parts.tasks.preview(each)));
    const obstacles = reports.flatMap((report) => report.obstacles);
    const products = installed.map(({ product }) => product).join(", ");
    const cause =
      installed.length === 0
        ? "rig finds none to launch"
        : `none that rig could launch (${products}) has ${kinds ? `a ${kinds.join(" or ")} server` : "a server"}`;
    return new RigError("project_not_open", `${project.name} is not open in any IDE, and ${cause}.`, {
      next: `${obstacles.join(" ") || INSTALL_ONE} The code tools need no IDE.`,
    });
  }

  private admitAutomatic(installation: Installation, project: Project): void {
    const { autoLaunch, crashLoopLimit } = this.parts.host.settings.current.ides;
    const next = `Call open_project with path ${project.path} if the user wants it opened.`;
    if (!autoLaunch || this.parts.launched.paused) {
      const cause = autoLaunch ? "paused until `rigctl resume`" : "off in rig's config";
      const message = `${project.name} is not open in any IDE, and automatic launches are ${cause}.`;
      throw new RigError("project_not_open", message, { next });
    }
    const now = performance.now();
    for (const [key, history] of this.histories) {
      history.times = history.times.filter((time) => now - time < CRASH_LOOP_WINDOW_MS);
      if (history.times.length === 0) this.histories.delete(key);
    }
    const key = keyOf(installation, project);
    const history = this.histories.get(key) ?? { times: [] };
    if (history.times.length >= crashLoopLimit) {
      const loop = `rig has launched ${installation.product} for ${project.name} ${history.times.length} times within ten minutes`;
      const last = history.lastFailure ? `The last time: ${history.lastFailure}` : "It crashed each time.";
      throw new RigError("launch_failed", `${loop}, and has stopped trying. ${last}`, { next });
    }
    this.histories.set(key, { times: [...history.times, now] });
  }

  private async join({ installation, why }: IdeChoice, request: OpenRequest): Promise<ProvisionReport> {
    const { project, agent, signal, waitingFor } = request;
    signal.throwIfAborted();
    const attempt = this.attempts.get(keyOf(installation, project)) ?? this.begin(installation, why, project, agent);
    const tell = (): void => {
      const obstacle = attempt.obstacle ? `. ${attempt.obstacle.replace(/\.$/, "")}` : "";
      // The details may name another project, which a share's agent must not hear of.
      const details = agent.fence ? "" : ` (chosen because ${why})${obstacle}`;
      waitingFor(`${installation.product} to open ${project.name}${details}`);
    };
    tell();
    return abortable(attempt.done, signal).finally(attempt.obstacleChanged.on(tell));
  }

  private begin(installation: Installation, why: string, project: Project, agent: Agent): Attempt {
    const { log, presence } = this.parts.host;
    const key = keyOf(installation, project);
    // What comes through a share describes another machine, and must not say where the IDE's window goes.
    const callers = [agent, ...presence.agents].filter(({ share }) => share === undefined);
    const attempt = new Attempt(this.parts, installation, project, callers);
    const about = { ide: installation.id, project: project.name };
    log.info({ ...about, why }, "launching");
    this.attempts.set(key, attempt);
    this.unanswered.set(project.path, attempt);
    attempt.done.then(
      () => {
        this.attempts.delete(key);
        if (this.unanswered.get(project.path) === attempt) this.unanswered.delete(project.path);
      },
      ({ message }) => {
        this.attempts.delete(key);
        log.warn({ ...about, cause: message }, "launch failed");
        const history = this.histories.get(key);
        // What was refused before anything started is no crash loop, and may be mended at any moment.
        if (history && !attempt.startedAnything) history.times.pop();
        else if (history) history.lastFailure = message;
      },
    );
    return attempt;
  }
}

/** An IDE's output can speak of anything on this machine, so it does not go through a share. */
function fail({ agent, project }: OpenRequest, error: unknown): never {
  if (!(agent.fence && error instanceof RigError && error.code === "launch_failed")) throw error;
  throw new RigError("launch_failed", `The IDE did not open ${project.name}.`, {
    next: "Ask the user to run `rigctl open` for it on the host, which says why.",
  });
}

const keyOf = ({ id }: Installation, { path }: Project): string => `${id} ${path}`;
