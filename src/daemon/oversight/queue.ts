import { Emitter } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import type { Call } from "../model/call.ts";
import type { ReviewerEdit } from "./edits.ts";
import type { Policy, Verdict } from "./policy.ts";

/** How a review ended. `verdict` means that the policy changed and no longer asks. */
export type ReviewAnswer =
  | { readonly kind: "approved"; readonly by: string; readonly edit?: ReviewerEdit }
  | { readonly kind: "rejected"; readonly by: string; readonly message: string; readonly edit?: ReviewerEdit }
  | { readonly kind: "verdict"; readonly verdict: Verdict }
  | { readonly kind: "dropped" };

export interface Review {
  readonly call: Call;
  readonly askedBy: string;
  /** Aborts once it no longer waits. */
  readonly ended: AbortSignal;
}

export interface Reviewer {
  /** Where the user answered: `terminal`, `page` or `elicitation`. */
  readonly by: string;
  /** The name of the backend that the user was shown. */
  readonly backend?: string;
  /** The user's version of the call's editable text. */
  readonly edited?: string;
}

type Waiting = Review & { end(answer: ReviewAnswer): void };

/** The calls that wait for the user. Each gets exactly one answer. */
export class ReviewQueue {
  readonly added = new Emitter<Review>();
  readonly removed = new Emitter<Review>();
  private readonly waiting = new Map<string, Waiting>();

  constructor(private readonly policy: Policy) {
    policy.changed.on(() => {
      for (const { call, end } of this.waiting.values()) {
        const verdict = policy.judge(call);
        if (verdict.action !== "ask") end({ kind: "verdict", verdict });
      }
    });
  }

  /** Oldest first. */
  all(): Review[] {
    return [...this.waiting.values()];
  }

  hold(call: Call, askedBy: string): Promise<ReviewAnswer> {
    if (call.signal.aborted) return Promise.resolve({ kind: "dropped" });
    return new Promise((resolve) => {
      const ending = new AbortController();
      const end = (answer: ReviewAnswer): void => {
        this.waiting.delete(call.id);
        ending.abort();
        this.removed.emit(review);
        resolve(answer);
      };
      const review = { call, askedBy, ended: ending.signal, end };
      call.signal.addEventListener("abort", () => end({ kind: "dropped" }), { signal: ending.signal });
      this.waiting.set(call.id, review);
      this.added.emit(review);
    });
  }

  async approve(id: string, reviewer: Reviewer): Promise<Review> {
    const edit = await this.editOf(id, reviewer);
    const review = this.find(id, reviewer);
    const { call } = review;
    const verdict = edit && this.policy.judge({ ...call, arguments: edit.arguments });
    if (verdict?.action === "deny") {
      throw new RigError("denied", `The edited call is denied by ${verdict.by}.`, {
        next: "Edit it again, or reject it.",
      });
    }
    review.end({ kind: "approved", by: reviewer.by, edit });
    return review;
  }

  async reject(id: string, reviewer: Reviewer, message: string): Promise<Review> {
    // A rejection must not fail over a half-finished edit.
    const edit = await this.editOf(id, reviewer).catch(() => undefined);
    const review = this.find(id, reviewer);
    review.end({ kind: "rejected", by: reviewer.by, message, edit });
    return review;
  }

  private async editOf(id: string, reviewer: Reviewer): Promise<ReviewerEdit | undefined> {
    const { edited } = reviewer;
    const { arguments: submitted } = this.find(id, reviewer).call;
    return edited === undefined ? undefined : (await import("./edits.ts")).editOf(submitted, edited);
  }

  private find(id: string, { backend }: Reviewer): Waiting {
    const review = this.waiting.get(id);
    if (!review) {
      const cause = "It was answered elsewhere, expired, or its agent left";
      throw new RigError("not_found", `No call "${id.slice(0, 100)}" waits for review. ${cause}.`, {
        next: "`rigctl review --list` shows what waits, and `rigctl log` what became of a call.",
      });
    }
    if (backend && backend !== review.call.backend?.name) {
      throw new RigError("conflict", `Call ${id} has moved to another backend since it was shown.`, {
        next: "Review it again.",
      });
    }
    return review;
  }
}
