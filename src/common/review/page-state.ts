import type { WaitingCall } from "./waiting-call.ts";

// What `rigctl ui` tells its page.

export interface PageCall extends WaitingCall {
  /** Counts up. A call that is put to the user again has a new one. */
  readonly serial: number;
  /** Of who asks for what. Unlike the id, it is the same when the call comes back after a restart. */
  readonly fingerprint: string;
}

export interface PageState<Status = object> {
  readonly canApprove: boolean;
  readonly userHome: string;
  /** Absent during an outage. */
  readonly daemon?: Status;
  /** Why the daemon cannot be reached, and what to do. */
  readonly outage?: string;
  /** Changes whenever the call log does. */
  readonly logRevision: string;
  /** By serial, oldest first. */
  readonly waiting: readonly number[];
  /** Those of them that the page does not have yet. */
  readonly added: readonly PageCall[];
}

export interface Approved {
  /** The ids of the waiting calls that the allowance let run. Absent if none was made. */
  readonly released?: readonly string[];
  /** Why the allowance that was asked for could not be made. */
  readonly failure?: string;
}
