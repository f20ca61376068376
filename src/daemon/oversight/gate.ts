import { RigError } from "../../common/errors.ts";
import type { Backend } from "../model/backend.ts";
import type { Call, Outcome, Oversight } from "../model/call.ts";
import type { Reply } from "../model/reply.ts";
import type { Policy, Verdict } from "./policy.ts";
import type { Answer, ReviewQueue } from "./queue.ts";

/** Puts every call past the policy, and past the user where the policy says so. */
export class Gate implements Oversight {
  /** An approval holds for the backend that was shown, and for no other. */
  private readonly approvedOn = new WeakMap<Call, Backend | undefined>();

  constructor(
    private readonly policy: Policy,
    private readonly queue: ReviewQueue,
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

  record(_call: Call, _outcome: Outcome, _reply: Reply): void {}

  private follow(call: Call, { action, by }: Verdict): void {
    call.decision = action === "allow" ? "allowed" : "denied";
    if (action === "allow") return;
    const where = call.project ? ` in ${call.project.name}` : "";
    throw new RigError("denied", `The user's policy denies ${call.tool}${where} (${by}).`, {
      next: "Do not look for another way to do the same; tell the user if the task needs it.",
    });
  }

  private async review(call: Call, { by = "" }: Verdict): Promise<void> {
    call.waitingFor(`the user to approve call ${call.id} (rigctl review)`);
    const answer = await this.queue.hold(call, by);
    if (answer.kind === "verdict") return this.follow(call, answer.verdict);
    if (answer.kind === "dropped") {
      call.decision = call.signal.reason.code === "timeout" ? "expired" : "withdrawn";
      throw call.signal.reason;
    }
    call.decision = answer.kind;
    if (answer.kind === "rejected") throw rejection(call, answer);
    this.approvedOn.set(call, call.backend);
    if (!answer.edit) return;
    call.arguments = answer.edit.arguments;
    call.notes.push(`The user edited this call before approving it, and the edited version ran:\n${answer.edit.diff}`);
  }
}

function rejection(call: Call, { message, edit }: Extract<Answer, { kind: "rejected" }>): RigError {
  const lines = [
    `The user rejected ${call.tool}.`,
    message && `Their message: ${message}`,
    edit && `They suggest this change:\n${edit.diff}`,
  ];
  return new RigError("rejected", lines.filter(Boolean).join("\n"), {
    next: "Do not repeat it unchanged; follow the user's message, or ask them.",
  });
}
