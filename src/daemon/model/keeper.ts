import type { JsonObject } from "../../common/json.ts";
import type { RequestId } from "../../common/wire/rpc.ts";
import type { HeldJob } from "../../common/wire/shim-protocol.ts";

/** Where a call came from: a client's request, or a job that its shim brought from an earlier daemon. */
export interface Origin {
  /** Those of `tools/call`, as the client sent them. */
  readonly params: JsonObject;
  readonly request?: RequestId;
  readonly job?: HeldJob;
}

export interface KeptCall {
  readonly id: string;
  readonly origin?: Origin;
  /** The client's requests that wait for its result. */
  readonly requests: ReadonlySet<RequestId>;
  /** The id by which its agent knows it as a job. */
  readonly jobId?: string;
}

/** An agent's shim, which outlives the daemon and so can carry a waiting call to the next one. */
export interface Keeper {
  holds(call: KeptCall): boolean;
  /** Promises that the call will not run before `release`. Repeat it when the call's requests or job id change. */
  hold(call: KeptCall): void;
  /** Resolves once the shim has said that it will never send the call again. */
  release(call: KeptCall): Promise<void>;
}
