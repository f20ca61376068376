import { checkArguments } from "../../common/arguments.ts";
import { within } from "../../common/async.ts";
import { RigError, toRigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { LIMITS } from "../../common/limits.ts";
import { errorResult } from "../../common/results.ts";
import type { Agent } from "../model/agent.ts";
import type { Progress } from "../model/backend.ts";
import type { Outcome, Oversight } from "../model/call.ts";
import type { Ticket } from "../model/gateway.ts";
import type { Host } from "../model/host.ts";
import type { Origin } from "../model/keeper.ts";
import { isErrorReply, type Reply } from "../model/reply.ts";
import { unwrap } from "./arguments.ts";
import type { Dispatcher } from "./dispatch.ts";
import type { Jobs } from "./jobs.ts";
import { tidy } from "./results.ts";
import { RunningCall } from "./running-call.ts";

/** Starts calls, and owns each until it has an outcome. */
export class Pipeline {
  private readonly inFlight = new Map<Agent, Set<RunningCall>>();

  constructor(
    private readonly host: Pick<Host, "log" | "settings">,
    private readonly dispatcher: Dispatcher,
    private readonly jobs: Jobs,
    private readonly oversight: Oversight,
  ) {}

  get calls(): RunningCall[] {
    return [...this.inFlight.values()].flatMap((calls) => [...calls]);
  }

  /** Whether an exit now would lose a call or a result. */
  get isBusy(): boolean {
    return this.calls.some((call) => !call.isHeld) || this.jobs.hasFreshResults();
  }

  call(
    agent: Agent,
    name: string,
    given: JsonObject,
    onProgress?: (update: Progress) => void,
    origin?: Origin,
  ): Ticket {
    const asker = { agent, onProgress, request: origin?.request };
    try {
      const [tool, input] = unwrap(name, given);
      checkArguments(input);
      if (tool === "wait_for_job") return this.jobs.follow(this.jobs.find(agent, String(input.job_id)), asker);
      if (origin?.job) return this.jobs.resume(this.start(agent, tool, input, origin), origin.job.id);
      return this.jobs.join(asker, tool, input) ?? this.jobs.follow(this.start(agent, tool, input, origin), asker);
    } catch (thrown) {
      return { reply: Promise.resolve(this.refuse(agent, name, given, toRigError(thrown))), cancel() {} };
    }
  }

  refuse(agent: Agent, name: string, given: JsonObject, error: RigError): Reply {
    const reply = errorResult(error);
    this.oversight.record(new RunningCall(agent, name, given, 0), error.code, reply);
    return reply;
  }

  /** Nothing starts for an agent that has left. An edit under way may finish, so that the log has its outcome. */
  agentLeft(agent: Agent): void {
    this.jobs.forget(agent);
    for (const call of this.inFlight.get(agent) ?? []) {
      const drop = (): void => call.abort("cancelled", "The agent left.");
      if (!call.delivered || call.class === "read") drop();
      else within(this.host.settings.current.undeliveredMs, call.reply).then(drop);
    }
  }

  /** Drops the calls that wait, and gives those that run `graceMs` to finish. */
  async close(graceMs: number): Promise<void> {
    const stop = (call: RunningCall): void => {
      const unsure = call.delivered && call.class !== "read";
      call.abort(unsure ? "outcome_unknown" : "daemon_unavailable", "rig's daemon is stopping.");
    };
    const answered = Promise.all(this.calls.map(({ reply }) => reply));
    for (const call of this.calls) if (!call.delivered) stop(call);
    await within(graceMs, answered);
    for (const call of this.calls) stop(call);
    await within(graceMs, answered);
  }

  private start(agent: Agent, tool: string, given: JsonObject, origin: Origin | undefined): RunningCall {
    const own = this.inFlight.get(agent) ?? new Set();
    if (own.size >= LIMITS.callsPerAgent && tool !== "cancel_job") {
      throw new RigError("limit_exceeded", `This agent already has ${LIMITS.callsPerAgent} calls in flight.`, {
        next: "Wait for some to finish.",
      });
    }
    const call = new RunningCall(agent, tool, given, this.host.settings.current.undeliveredMs, origin);
    this.inFlight.set(agent, own.add(call));
    call.reply = this.run(call, own);
    return call;
  }

  private async run(call: RunningCall, own: Set<RunningCall>): Promise<Reply> {
    let reply: Reply;
    let outcome: Outcome;
    try {
      reply = await tidy(await this.dispatcher.dispatch(call), call.notes);
      outcome = isErrorReply(reply) ? "tool_error" : "ok";
    } catch (thrown) {
      const error = toRigError(call.signal.aborted && !(thrown instanceof RigError) ? call.signal.reason : thrown);
      if (error.code === "internal") this.host.log.error({ err: thrown, tool: call.tool }, "call failed unexpectedly");
      reply = await tidy(errorResult(call.corrected(error)), call.delivered ? call.notes : []);
      outcome = error.code;
    }
    call.finish();
    await this.oversight.record(call, outcome, reply);
    own.delete(call);
    if (own.size === 0) this.inFlight.delete(call.agent);
    return reply;
  }
}
