import { toRigError } from "../../common/errors.ts";
import type { TextChange } from "../../common/user-files/write.ts";
import type { Host } from "../model/host.ts";
import { worktreesOf } from "./choose.ts";
import type { Installation, Plan, ProvisionStep } from "./family.ts";
import { isRunning } from "./installations.ts";
import type { LaunchedIdes } from "./launched.ts";
import type { TrustedFolders } from "./trust.ts";

/** `untrust` only takes back the marks on folders that are no longer trusted, which `provision` also does. */
export const TASK_KINDS = ["provision", "undo", "untrust"] as const;

export interface Task {
  readonly kind: (typeof TASK_KINDS)[number];
  readonly plugins: readonly string[];
}

export const PROVISION: Task = { kind: "provision", plugins: [] };

export interface StepReport {
  readonly description: string;
  readonly change?: TextChange;
  readonly essential?: boolean;
  readonly state: "planned" | "done" | "waiting" | "failed";
  /** For one that waits: for what, to follow "until". */
  readonly until?: string;
  /** The IDE that it waits for to stop. */
  readonly runningIde?: Installation;
}

export interface ProvisionReport {
  readonly steps: StepReport[];
  readonly obstacles: string[];
  /** Each with its next step. */
  readonly failures: string[];
}

/** Carries out what an installation plans, but nothing under a running IDE that would not bear it. */
export class PlanRunner {
  constructor(
    private readonly host: Pick<Host, "registry" | "log">,
    private readonly trust: TrustedFolders,
    private readonly launched: LaunchedIdes,
  ) {}

  async run(installation: Installation, task: Task, dryRun: boolean): Promise<ProvisionReport> {
    const report: ProvisionReport = { steps: [], obstacles: [], failures: [] };
    const fail = (error: unknown): undefined => {
      const { code, message, next } = toRigError(error);
      if (code === "internal") this.host.log.error({ err: error }, "provisioning failed unexpectedly");
      report.failures.push(`${message} ${next}`);
    };
    // Each plan is made once the one before has been carried out, since both may edit one file.
    // An IDE saves its settings as it stops, so a plan made while it ran is stale: all of it waits for the next run.
    const wasBusy = await this.isBusy(installation);
    for (const makePlan of this.plans(installation, task)) {
      const plan = await makePlan().catch(fail);
      report.obstacles.push(...(plan?.obstacles ?? []));
      for (const step of plan?.steps ?? []) {
        const { description, change, essential } = step;
        const outcome = await this.take(installation, step, dryRun, wasBusy).catch(fail);
        report.steps.push({ description, change, essential, ...(outcome ?? { state: "failed" }) });
      }
    }
    return report;
  }

  /** A process that rig has just started counts, though the IDE may not have announced itself yet. */
  async isBusy(installation: Installation): Promise<boolean> {
    return this.launched.of(installation) !== undefined || isRunning(installation);
  }

  private async take(
    installation: Installation,
    step: ProvisionStep,
    dryRun: boolean,
    wasBusy: boolean,
  ): Promise<Pick<StepReport, "state" | "until" | "runningIde">> {
    if (step.fault) throw step.fault;
    if (step.heldUntil) return { state: "waiting", until: step.heldUntil };
    for (const each of step.needsStopped ? (step.touches ?? [installation]) : []) {
      if ((wasBusy && each === installation) || (await this.isBusy(each)))
        return { state: "waiting", until: `${each.product} has stopped`, runningIde: each };
    }
    if (dryRun) return { state: "planned" };
    await step.apply();
    this.host.log.info({ ide: installation.id, step: step.description }, "provisioned");
    return { state: "done" };
  }

  private plans(installation: Installation, { kind, plugins }: Task): (() => Promise<Plan>)[] {
    if (kind === "undo") return [() => installation.planUndo()];
    const untrust = (): Promise<Plan> => {
      const mayBeMarked = this.trust.markable();
      return installation.planUndo((path) => !mayBeMarked(path));
    };
    const provision = (): Promise<Plan> => installation.planProvision({ trusted: this.trustedFolders(), plugins });
    return kind === "untrust" ? [untrust] : [untrust, provision];
  }

  /** All that is known now, since nothing can be added while the IDE runs. A folder comes before those inside it. */
  private trustedFolders(): string[] {
    const known = [...this.trust.granted(), ...this.host.registry.projects().map(({ path }) => path)];
    const withWorktrees = new Set(known.flatMap((path) => [path, ...worktreesOf(path)]));
    return [...withWorktrees].filter(this.trust.markable()).sort();
  }
}
