import * as z from "zod";
import { coalesced, type Dispose, within } from "../../common/async.ts";
import type { Problem } from "../../common/problem.ts";
import type { Feature, Host } from "../model/host.ts";
import { KeptFile } from "../store/kept-file.ts";
import type { Installation } from "./family.ts";
import type { Installations } from "./installations.ts";
import { type PlanRunner, PROVISION, type ProvisionReport, TASK_KINDS, type Task } from "./run-plan.ts";
import type { Turns } from "./turns.ts";

/** Short, since an IDE that restarts itself is away for only a moment. */
const STOP_POLL_MS = 250;
const REVIEW_MS = 60_000;
/** Calls wait for a scan, and none of them needs a review. */
const SCAN_WAIT_MS = 200;

const waitingSchema = z.object({
  kind: z.enum(TASK_KINDS),
  plugins: z.array(z.string()).readonly(),
  /** Somebody counts on it, so the daemon stays up for as long as the IDE runs. */
  promised: z.boolean(),
});

const stateSchema = z.object({
  /** By the installation's location. */
  waiting: z.record(z.string(), waitingSchema),
  /** For each IDE's id, the versions that rig made ready. */
  provisioned: z.record(z.string(), z.array(z.string())),
  /** The ids of the IDEs whose provisioning the user took back. */
  undone: z.array(z.string()).default([]),
});

/** Provisioning over time: what has to wait is kept and done later, and a new version that needs it is noticed. */
export class DeferredTasks implements Feature {
  private readonly file: KeptFile<z.infer<typeof stateSchema>>;
  private readonly state: z.infer<typeof stateSchema>;
  /** By location: the installations whose task waits for the end of a running IDE. */
  private readonly awaited = new Map<string, { installation: Installation; running: Installation }>();
  private readonly failed = new Map<string, Problem>();
  private outdated: Problem[] = [];
  private reviewedAt = Number.NEGATIVE_INFINITY;
  private release: Dispose | undefined;
  private watching = false;
  private poll: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: Pick<Host, "log" | "presence">,
    private readonly installations: Installations,
    private readonly planRunner: PlanRunner,
    private readonly turns: Turns,
  ) {
    this.file = new KeptFile("provisioning.json", 1, stateSchema, host.log);
    this.state = this.file.read() ?? { waiting: {}, provisioned: {}, undone: [] };
    if (Object.keys(this.state.waiting).length > 0) setImmediate(this.review);
  }

  preview(installation: Installation, task: Task = PROVISION): Promise<ProvisionReport> {
    return this.planRunner.run(installation, task, true);
  }

  /** For the user's own request. */
  request(installation: Installation, task: Task): Promise<ProvisionReport> {
    return this.turns.take(installation.id, () => this.perform(installation, task, true));
  }

  wasUndone({ id }: Installation): boolean {
    return this.state.undone.includes(id);
  }

  /** The caller holds the IDE's turn. Only a task that waits is carried out, unless `automatic` is set. */
  async beforeLaunch(installation: Installation, automatic: boolean): Promise<ProvisionReport> {
    const waiting = this.state.waiting[installation.location];
    if (waiting && (!automatic || waiting.kind === "undo")) await this.perform(installation, waiting, false);
    // A launch does not cancel an undo that still waits.
    if (automatic && this.state.waiting[installation.location]?.kind !== "undo") {
      return this.perform(installation, PROVISION, false);
    }
    const report = await this.preview(installation);
    return { ...report, steps: report.steps.filter(({ essential }) => essential) };
  }

  async scan(): Promise<void> {
    if (performance.now() - this.reviewedAt > REVIEW_MS) await within(SCAN_WAIT_MS, this.review());
  }

  watch(): Dispose {
    const timer = setInterval(this.review, REVIEW_MS);
    this.watching = true;
    this.keepWatch();
    return () => {
      clearInterval(timer);
      this.watching = false;
      this.keepWatch();
    };
  }

  problems(): Problem[] {
    return [...this.file.problems(), ...this.failed.values(), ...this.outdated];
  }

  unprovisioned({ id, product, location }: Installation, report: ProvisionReport, adjective = ""): Problem[] {
    const needs = needsOf(report);
    if (needs.length === 0) return [];
    const until = report.steps.find(({ essential }) => essential)?.until;
    const message = `${[product, adjective].join(" ").trim()} is not ready for agents: rig has yet to ${needs.join(" and ")}.`;
    const mend =
      until && this.state.waiting[location]?.kind === "provision"
        ? `${this.awaited.has(location) ? "Quit it" : "Start it, then quit it"}: the change waits until ${until}.`
        : `Run \`rigctl provision ${id}\`${until ? `; the change waits until ${until}` : ""}.`;
    return [{ code: "needs_provisioning", message, mend }];
  }

  private async perform(installation: Installation, asked: Task, promised: boolean): Promise<ProvisionReport> {
    const { id, product, location } = installation;
    const earlier = this.state.waiting[location];
    const task = merged(earlier, asked);
    const before = JSON.stringify(this.state);
    const report = await this.planRunner.run(installation, task, false);
    const waiting = report.steps.filter(({ state }) => state === "waiting");
    this.failed.delete(location);
    this.awaited.delete(location);
    delete this.state.waiting[location];
    if (waiting.length > 0) {
      const counted = promised || earlier?.promised === true || waiting.some(({ essential }) => essential);
      this.state.waiting[location] = { kind: task.kind, plugins: task.plugins, promised: counted };
      const running =
        waiting.find(({ runningIde }) => runningIde)?.runningIde ??
        ((await this.planRunner.isBusy(installation)) ? installation : undefined);
      if (running) this.awaited.set(location, { installation, running });
    }
    if (task.kind === "undo") delete this.state.provisioned[id];
    if (task.kind === "undo" && report.steps.length > 0) this.state.undone = [...new Set([...this.state.undone, id])];
    if (task.kind === "provision" && promised) this.state.undone = this.state.undone.filter((each) => each !== id);
    if (task.kind === "provision" && needsOf(report).length === 0) {
      this.state.provisioned[id] = [...new Set([...(this.state.provisioned[id] ?? []), product])];
    }
    if (JSON.stringify(this.state) !== before) {
      this.file.save(this.state);
      this.reviewedAt = Number.NEGATIVE_INFINITY;
    }
    this.keepWatch();
    return report;
  }

  private keepWatch(): void {
    clearInterval(this.poll);
    this.poll = this.watching && this.awaited.size > 0 ? setInterval(this.checkAwaited, STOP_POLL_MS) : undefined;
    if ([...this.awaited.keys()].some((location) => this.state.waiting[location]?.promised)) {
      this.release ??= this.host.presence.hold();
    } else {
      const { release } = this;
      this.release = undefined;
      release?.();
    }
  }

  private readonly checkAwaited = coalesced(async () => {
    for (const { installation, running } of [...this.awaited.values()]) {
      if (!(await this.planRunner.isBusy(running))) this.resume(installation);
    }
  });

  /** In the background: a plugin's download must not hold up a scan. */
  private async resume(installation: Installation): Promise<void> {
    const { id, product, location } = installation;
    this.awaited.delete(location);
    const report = await this.turns.take(id, async () => {
      const waiting = this.state.waiting[location];
      return waiting && this.perform(installation, waiting, false);
    });
    if (!report?.failures.length) return;
    this.failed.set(location, {
      code: "provision_failed",
      message: `A change to ${product} that had waited failed: ${report.failures.join(" ")}`,
      mend: `Run \`rigctl provision ${id}\`.`,
    });
  }

  private readonly review = coalesced(async () => {
    this.reviewedAt = performance.now();
    const { waiting, provisioned } = this.state;
    const idle = Object.keys(waiting).length + Object.keys(provisioned).length === 0;
    const outdated: Problem[] = [];
    for (const installation of idle ? [] : await this.installations.recent()) {
      const { id, product, location } = installation;
      if (waiting[location] && !this.awaited.has(location)) this.resume(installation);
      if (provisioned[id]?.includes(product) !== false) continue;
      outdated.push(...this.unprovisioned(installation, await this.preview(installation), "is new and"));
    }
    this.outdated = outdated;
  });
}

/** What agents cannot do without, and is not done. */
export function needsOf({ steps }: ProvisionReport): string[] {
  return steps.filter(({ essential, state }) => essential && state !== "done").map(({ description }) => description);
}

/** A later request replaces one that waits, except that it keeps its plugins, and an `untrust` is part of both others. */
function merged(earlier: Task | undefined, asked: Task): Task {
  if (!earlier || asked.kind === "undo") return asked;
  if (asked.kind === "untrust") return earlier;
  return { kind: asked.kind, plugins: [...new Set([...earlier.plugins, ...asked.plugins])] };
}
