import type { RequestId } from "../../common/wire/rpc.ts";
import { HELD, type Held, RELEASE } from "../../common/wire/shim-protocol.ts";
import type { Keeper, KeptCall } from "../model/keeper.ts";
import type { Peer } from "./peer.ts";

/** A job that has outlived this many daemons may be what kills them. */
const MAX_RESUMES = 10;

/** Tells one shim which of its calls it may take to the next daemon. */
export class ShimKeeper implements Keeper {
  private readonly held = new Set<KeptCall>();
  private handedOver = false;

  constructor(
    private readonly peer: Peer,
    private readonly left: AbortSignal,
  ) {}

  holds(call: KeptCall): boolean {
    return this.held.has(call);
  }

  hold(call: KeptCall): void {
    const { id, origin, requests, jobId } = call;
    const resumes = origin?.job ? origin.job.resumes + 1 : 0;
    if (!origin || this.handedOver || resumes >= MAX_RESUMES) return;
    this.held.add(call);
    const job = jobId === undefined ? undefined : { id: jobId, params: origin.params, resumes };
    this.peer.notify(HELD, { call: id, requests: [...requests], job } satisfies Held);
  }

  async release(call: KeptCall): Promise<void> {
    if (this.handedOver) throw new Error("the call has gone to the next daemon");
    this.held.delete(call);
    await this.peer.ask(RELEASE, { call: call.id }, this.left);
  }

  /** Leaves the held calls to the shim for good. Returns their requests, which must stay unanswered. */
  handOver(): RequestId[] {
    this.handedOver = true;
    return [...this.held].flatMap(({ requests }) => [...requests]);
  }
}
