import { isDeepStrictEqual } from "node:util";
import { RigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { errorResult } from "../../common/results.ts";
import type { RequestId } from "../../common/wire/rpc.ts";
import type { Agent } from "../model/agent.ts";
import type { Progress } from "../model/backend.ts";
import type { Ticket } from "../model/gateway.ts";
import type { Settings } from "../model/host.ts";
import type { Reply } from "../model/reply.ts";
import { failureResult, tidy } from "./results.ts";
import type { RunningCall } from "./running-call.ts";

/** Finished jobs kept for each agent. They also go when it leaves. */
const KEPT_PER_AGENT = 64;
const COLLECT_WITHIN_MS = 120_000;

export interface Job {
  readonly call: RunningCall;
  /** The agent has had its result. */
  collected: boolean;
}

/** Who waits for a call's result. */
interface Asker {
  readonly agent: Agent;
  readonly onProgress?: (update: Progress) => void;
  readonly request?: RequestId;
}

/** Calls that outlasted their request. */
export class Jobs {
  private readonly byAgent = new Map<Agent, Job[]>();

  constructor(private readonly settings: Settings) {}

  all(): Job[] {
    return [...this.byAgent.values()].flat();
  }

  /** An agent sees its own jobs, and the user at a terminal sees all. */
  find(agent: Agent, id: string): RunningCall {
    const job = agent.fromCommand
      ? this.all().find(({ call }) => call.id === id)
      : this.byAgent.get(agent)?.find(({ call }) => call.jobId === id || call.id === id);
    if (job) return job.call;
    throw new RigError(
      "outcome_unknown",
      `There is no job "${id.slice(0, 100)}"; the daemon may have restarted since.`,
      {
        ran: "unknown",
        next: "Check whether the job's call took effect before you repeat it.",
      },
    );
  }

  /** Whether an agent may be about to ask for a result that an exit would lose. */
  hasFreshResults(): boolean {
    return this.all().some(
      ({ call, collected }) => !collected && Date.now() - (call.finishedAt ?? 0) < COLLECT_WITHIN_MS,
    );
  }

  /** Follows the job that a repeated call means, if there is one. A finished read is none: it may be stale by now. */
  join(asker: Asker, tool: string, given: JsonObject): Ticket | undefined {
    const call = this.byAgent.get(asker.agent)?.find(({ call, collected }) => {
      const open = !collected && !call.signal.aborted && !(call.finished && call.class === "read");
      return open && call.tool === tool && isDeepStrictEqual(call.given, given);
    })?.call;
    const ticket = call && this.follow(call, asker);
    if (!ticket || call.finishedAt === undefined) return ticket;
    const seconds = Math.round((Date.now() - call.finishedAt) / 1000);
    const note = `This is the result of job ${call.jobId}, the same call, which ended ${seconds} s ago. It was not run again; repeat the call to run it anew.`;
    return { ...ticket, reply: ticket.reply.then((reply) => tidy(reply, [note])).catch(failureResult) };
  }

  /** Waits for a call's result on behalf of one request, and answers `pending` if that takes too long. */
  follow(call: RunningCall, { agent: asker, onProgress, request }: Asker): Ticket {
    let answer: (reply: Reply) => void = () => {};
    const reply = new Promise<Reply>((resolve) => {
      answer = resolve;
    });
    let following = true;
    if (request !== undefined) call.requests.add(request);
    if (call.isHeld) call.hold();
    const stopProgress = onProgress && call.progressed.on(onProgress);
    const stop = (result: Reply): void => {
      following = false;
      if (request !== undefined) call.requests.delete(request);
      clearTimeout(timer);
      stopProgress?.();
      answer(result);
    };
    const becomeJob = (): void => {
      this.add(call, call.id);
      if (call.isHeld) call.hold();
      stop(errorResult(pending(call)));
    };
    const patient = asker.fromCommand || asker.fromRemote;
    const timer = patient ? undefined : setTimeout(becomeJob, this.settings.current.jobAfterMs);
    call.reply.then((result) => {
      const job = following ? this.jobOf(call, asker) : undefined;
      if (job) job.collected = true;
      stop(result);
    });
    const cancel = (): void => {
      // Giving up on waiting for a job leaves the job alone; cancel_job ends it.
      if (this.jobOf(call, call.agent)) stop(errorResult(pending(call)));
      else call.abort("cancelled", "The call was cancelled.");
    };
    return { reply, cancel };
  }

  /**
   * Takes in a job of an earlier daemon. Only its agent goes on using the old id: in review, an id that an agent chose
   * could stand for other code than the user saw under it.
   */
  resume(call: RunningCall, jobId: string): Ticket {
    this.add(call, jobId);
    if (!call.delivered) call.hold();
    return { reply: Promise.resolve(errorResult(pending(call))), cancel() {} };
  }

  forget(agent: Agent): void {
    this.byAgent.delete(agent);
  }

  private jobOf(call: RunningCall, agent: Agent): Job | undefined {
    return this.byAgent.get(agent)?.find((job) => job.call === call);
  }

  private add(call: RunningCall, jobId: string): void {
    call.jobId ??= jobId;
    if (this.jobOf(call, call.agent) || call.agent.left.aborted) return;
    const jobs = this.byAgent.get(call.agent) ?? [];
    const finished = jobs.filter((job) => job.call.finished);
    const spare = finished.length < KEPT_PER_AGENT ? undefined : (finished.find((job) => job.collected) ?? finished[0]);
    this.byAgent.set(call.agent, [...jobs.filter((job) => job !== spare), { call, collected: false }]);
  }
}

function pending(call: RunningCall): RigError {
  return new RigError(
    "pending",
    `${call.tool} goes on as a job, and waits for ${call.activity}.\njob_id: ${call.jobId}`,
    {
      ran: call.started ? "running" : "not_yet",
      next: "To get its result call wait_for_job with this job_id; do not repeat the call. cancel_job drops it.",
    },
  );
}
