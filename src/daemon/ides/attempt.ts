import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { abortable, deferred, Emitter, within } from "../../common/async.ts";
import type { Environment } from "../../common/environment.ts";
import { RigError } from "../../common/errors.ts";
import { ideOf } from "../model/backend.ts";
import type { Host } from "../model/host.ts";
import type { Project } from "../model/project.ts";
import { environmentOf } from "../system/processes.ts";
import { hasDisplay, type SessionCaller, userEnvironment } from "../system/session.ts";
import type { DeferredTasks } from "./deferred-tasks.ts";
import type { DialogFinder, Installation, Program } from "./family.ts";
import { holders } from "./holders.ts";
import type { LaunchedIdes } from "./launched.ts";
import { outputFileOf, type Started, startDetached } from "./programs.ts";
import type { ProvisionReport } from "./run-plan.ts";
import type { Turns } from "./turns.ts";

const FIRST_LOOK_MS = 50;
const SLOWEST_LOOK_MS = 1000;
/** A launcher that forks has exited before its IDE announces itself. */
const FORK_GRACE_MS = 15_000;
const OBSTACLE_EVERY_MS = 10_000;
/** Tells the IDE that a launcher forked from one that the user started at the same moment. */
const MARK = "RIG_LAUNCH";
const POLITE_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"];

export interface AttemptParts {
  readonly host: Omit<Host, "trust">;
  readonly launched: LaunchedIdes;
  readonly tasks: DeferredTasks;
  readonly turns: Turns;
  readonly findDialog: DialogFinder;
}

/** The IDE died while it opened the project, so another try may well work. */
export class CrashedWhileOpening extends RigError {}

/** One launch of one project in one IDE, which any number of callers wait for. It goes on if they all leave. */
export class Attempt {
  /** Resolves once the project answers, with what provisioning did. Rejects with `RigError`. */
  readonly done: Promise<ProvisionReport>;
  readonly obstacleChanged = new Emitter();
  /** What seems to hold it up, as a sentence. */
  obstacle: string | undefined;
  private readonly ended = new AbortController();
  private readonly mark = randomUUID();
  private readonly started: Started[] = [];
  private env: Environment = {};
  private idePid: number | undefined;

  constructor(
    private readonly parts: AttemptParts,
    readonly installation: Installation,
    private readonly project: Project,
    private readonly callers: readonly SessionCaller[],
  ) {
    const release = parts.host.presence.hold();
    this.done = this.run().finally(release);
  }

  get startedAnything(): boolean {
    return this.started.length > 0;
  }

  async pids(): Promise<number[]> {
    const started = this.parts.launched.of(this.installation)?.processes.map(({ pid }) => pid) ?? [];
    const main = await this.installation.runningPid();
    return [...new Set(main ? [...started, main] : started)];
  }

  private async run(): Promise<ProvisionReport> {
    const { host, turns, launched } = this.parts;
    const limitMs = host.settings.current.ides.launchTimeoutMs;
    let timer: NodeJS.Timeout | undefined;
    try {
      // Two launchers that start together could both become the IDE, so the turn lasts until it has announced itself.
      const report = await turns.take(this.installation.id, async () => {
        timer = setTimeout(async () => this.ended.abort(await this.timedOut(limitMs)), limitMs);
        const report = await abortable(this.open(limitMs), this.ended.signal);
        await this.watch(() => this.idePid !== undefined);
        return report;
      });
      await this.watch(() => false);
      return report;
    } finally {
      clearTimeout(timer);
      this.ended.abort();
      await this.adoptForkedIde().catch((err) => host.log.warn({ err }, "a forked IDE could not be looked for"));
      launched.settle(this.installation, this.project.path);
    }
  }

  private async open(limitMs: number): Promise<ProvisionReport> {
    const { installation, project } = this;
    const { host, launched, tasks } = this.parts;
    this.idePid = await installation.runningPid();
    const itself = this.idePid ? [{ pid: this.idePid, env: {} }] : [];
    const env = await userEnvironment([...this.callers, ...itself]);
    this.env = env;
    if (!installation.headless && !hasDisplay(env)) {
      throw this.failure(
        "there is no display. Neither the agent, rig's daemon nor systemd has DISPLAY or WAYLAND_DISPLAY.",
        `Run \`rigctl open ${project.path}\` in a terminal on the desktop. The code tools need no IDE.`,
      );
    }
    const report = await tasks.beforeLaunch(installation, !this.whyNotProvisioned());
    this.refuseIfUnusable(report);
    const began = launched.of(installation)?.opening[project.path] ?? 0;
    // An earlier daemon began this very launch, and the project has not been seen since.
    if (Date.now() - began < limitMs && (host.registry.lastIde(project.path)?.at ?? 0) < began) return report;
    const start = (program: Program): Promise<number> => this.start(program);
    await installation.open({ path: project.path, env, signal: this.ended.signal, start });
    launched.noteOpening(installation, project.path);
    return report;
  }

  private whyNotProvisioned(): string | undefined {
    if (!this.parts.host.settings.current.ides.autoProvision) return "ides.autoProvision is off in its config";
    return this.parts.tasks.wasUndone(this.installation) ? "the user has undone its provisioning" : undefined;
  }

  /** Waiting for a server that nobody has switched on would only use up the time limit. */
  private refuseIfUnusable({ steps, failures }: ProvisionReport): void {
    const { id, product } = this.installation;
    const { registry } = this.parts.host;
    if (registry.backends.some((backend) => ideOf(backend)?.id === id)) return;
    const hindrance = this.whyNotProvisioned();
    for (const { essential, state, description, runningIde } of steps) {
      if (!essential || state === "done") continue;
      if (state === "failed") throw this.failure(`rig could not ${description}.`, failures.join(" "));
      if (hindrance) {
        const cause = `rig has yet to ${description}, and ${hindrance}.`;
        throw this.failure(cause, `Ask the user to run \`rigctl provision ${id}\`.`);
      }
      if (runningIde) {
        const cause = `rig has to ${description}, and cannot while it runs. It will once ${product} has stopped.`;
        throw this.failure(
          cause,
          `Ask the user to quit ${product}, or to do that in its settings. Then call open_project.`,
        );
      }
    }
  }

  private async start(program: Program): Promise<number> {
    this.ended.signal.throwIfAborted();
    const started = await startDetached(this.installation.id, program, { ...this.env, [MARK]: this.mark });
    this.started.push(started);
    started.exited.then(async ({ code, signal }) => {
      if (code === 0 || this.ended.signal.aborted) return;
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      const Kind = signal && !POLITE_SIGNALS.includes(signal) ? CrashedWhileOpening : RigError;
      this.ended.abort(this.failure(`${basename(program.command)} ${how}.${await quoted(started)}`, undefined, Kind));
    });
    await this.parts.launched.add(this.installation, started.pid, this.project.path);
    return started.pid;
  }

  /** Until the project answers, or `enough` says so. */
  private async watch(enough: () => boolean): Promise<void> {
    const { registry, presence } = this.parts.host;
    const { installation, project } = this;
    const answers = (): boolean => holders(registry, project.path, installation.id).up.length > 0;
    const { signal } = this.ended;
    let aliveAt = performance.now();
    let obstacleAt = performance.now();
    for (let pauseMs = FIRST_LOOK_MS; !answers(); pauseMs = Math.min(pauseMs * 1.25, SLOWEST_LOOK_MS)) {
      const pid = await installation.runningPid();
      const alive = pid !== undefined || this.parts.launched.of(installation) !== undefined;
      if (alive) aliveAt = performance.now();
      else if (this.idePid !== undefined || performance.now() - aliveAt > FORK_GRACE_MS) await this.vanished();
      this.idePid = pid ?? this.idePid;
      signal.throwIfAborted();
      if (enough()) return;
      if (performance.now() - obstacleAt > OBSTACLE_EVERY_MS) {
        obstacleAt = performance.now();
        await this.findObstacle();
      }
      if (!answers()) await registry.changed.until(answers, { work: presence.rescan(), signal });
      if (!answers()) await registry.changed.until(answers, { withinMs: pauseMs, signal });
    }
  }

  private async vanished(): Promise<void> {
    // An exit code, which is reported a moment after the exit, says more.
    await within(FIRST_LOOK_MS * 10, abortable(deferred().promise, this.ended.signal));
    // One that rig started itself has exited with 0 if it comes to this, so the user has quit it.
    const wasOurs = this.started.some(({ pid }) => pid === this.idePid);
    const crashed = !wasOurs && this.parts.host.registry.lastIde(this.project.path)?.departure === "crashed";
    const cause = `it ended before the project answered.${await quoted(this.started.at(-1))}`;
    throw this.failure(cause, undefined, crashed ? CrashedWhileOpening : RigError);
  }

  private async findObstacle(): Promise<void> {
    const { installation, env } = this;
    const pids = await this.pids();
    const look = this.parts.findDialog({ ide: installation.id, pids, env }).catch(() => "");
    const title = await within(OBSTACLE_EVERY_MS / 2, look);
    this.obstacle = title
      ? `It shows the dialog "${title}".`
      : await installation.likelyObstacle?.(this.project.path).catch(() => undefined);
    this.obstacleChanged.emit();
  }

  private async timedOut(limitMs: number): Promise<RigError> {
    // Only this ends the launch, so it must not fail for want of a detail.
    await this.findObstacle().catch(() => {});
    const cause = `the project did not answer within ${limitMs / 1000} s. ${this.obstacle ?? "A dialog may be waiting."}`;
    const next = `Ask the user to look at ${this.installation.product}, which rig has left running. Then call again.`;
    return this.failure(cause + (await quoted(this.started.at(-1))), next);
  }

  private async adoptForkedIde(): Promise<void> {
    const pid = await this.installation.runningPid();
    if (pid && (await environmentOf(pid))[MARK] === this.mark) {
      await this.parts.launched.add(this.installation, pid, this.project.path);
    }
  }

  private failure(cause: string, next?: string, Kind = RigError): RigError {
    const { id, product } = this.installation;
    return new Kind("launch_failed", `${product} did not open ${this.project.name}: ${cause}`, {
      next: next ?? `Its output is in ${outputFileOf(id)}. Call open_project to try again, or with another \`ide\`.`,
    });
  }
}

async function quoted(started: Started | undefined): Promise<string> {
  const output = await started?.lastOutput();
  return output ? ` Its last output:\n${output.replace(/^/gm, "  ")}` : "";
}
