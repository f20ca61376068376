import { RigError } from "../../common/errors.ts";
import type { Decision } from "../../common/review/call-log/format.ts";
import type { Backend } from "../model/backend.ts";
import type { Call, Outcome, Oversight } from "../model/call.ts";
import type { Reply } from "../model/reply.ts";
import type { CallLog, Grounds } from "./call-log.ts";
import type { Policy, Verdict } from "./policy.ts";
import type { ReviewAnswer, ReviewQueue } from "./queue.ts";

const NO_GROUNDS: Grounds = {};

/** Puts every call past the policy, and past the user where the policy says so. */
export class Gate implements Oversight {
  /** An approval holds for the backend that was shown, and for no other. */
  private readonly approvedOn = new WeakMap<Call, Backend | undefined>();
  private readonly grounds = new WeakMap<Call, Grounds>();

  constructor(
    private readonly policy: Policy,
    private readonly queue: ReviewQueue,
    private readonly log: CallLog,
  ) {}

  screen(call: Call): void {
    const verdict = this.policy.judge(call);
    if (verdict.action === "deny") this.follow(call, verdict);
  }

  admit(call: Call): void | Promise<void> {
    const verdict = this.policy.judge(call);
    if (verdict.action !== "deny" && call.decision === "approved" && this.approvedOn.get(call) === call.backend) return;
    return verdict.action === "ask" ? this.review(call, verdict) : this.follow(call, verdict);
  }

  record(call: Call, outcome: Outcome, reply: Reply): Promise<void> {
    return this.log.record(call, this.grounds.get(call) ?? NO_GROUNDS, outcome, reply);
  }

  private follow(call: Call, { action, by }: Verdict): void {
    if (action === "allow") {
      this.decide(call, "allowed", { by });
      return;
    }
    this.decide(call, "denied", { by });
    const where = call.project ? ` in ${call.project.name}` : "";
    throw new RigError("denied", `The user's policy denies ${call.tool}${where} (${by}).`, {
      next: "Do not look for another way to do the same; tell the user if the task needs it.",
    });
  }

  private async review(call: Call, { by = "" }: Verdict): Promise<void> {
    call.waitingFor(`the user to approve call ${call.id} (rigctl review)`);
    this.decide(call, "withdrawn", { by: undefined, reviewed: true });
    const answer = await this.queue.hold(call, by);
    if (answer.kind === "verdict") return this.follow(call, answer.verdict);
    if (answer.kind === "dropped") {
      if (call.signal.reason.code === "timeout") this.decide(call, "expired", {});
      throw call.signal.reason;
    }
    if (answer.kind === "rejected") {
      this.decide(call, "rejected", { by: answer.by });
      throw rejection(call, answer);
    }
    const { edit } = answer;
    if (edit) {
      call.arguments = edit.arguments;
      call.notes.push(`The user edited this call before approving it, and the edited version was sent:\n${edit.diff}`);
    }
    this.approvedOn.set(call, call.backend);
    this.decide(call, "approved", { by: answer.by, ...(edit && { diff: edit.diff }) });
  }

  /** A call in review counts as `withdrawn` until somebody answers. */
  private decide(call: Call, decision: Decision, more: Grounds): void {
    const grounds = { ...this.grounds.get(call), ...more };
    call.decision = decision;
    this.grounds.set(call, grounds);
    const goesOn = decision === "allowed" || decision === "approved" || decision === "withdrawn";
    if (goesOn) this.log.begin(call, grounds);
  }
}

function rejection(call: Call, { message, edit }: Extract<ReviewAnswer, { kind: "rejected" }>): RigError {
  const lines = [
    `The user rejected ${call.tool}.`,
    message && `Their message: ${message}`,
    edit && `They suggest this change:\n${edit.diff}`,
  ];
  return new RigError("rejected", lines.filter(Boolean).join("\n"), {
    next: "Do not repeat it unchanged; follow the user's message, or ask them.",
  });
}
