/** The closed set of error codes. Each has a heading in docs/errors.md. */
export const ERROR_CODES = [
  "invalid_arguments",
  "limit_exceeded",
  "unknown_tool",
  "tool_unavailable",
  "unknown_project",
  "ambiguous_project",
  "project_mismatch",
  "project_not_open",
  "backend_unavailable",
  "backend_error",
  "launch_failed",
  "untrusted",
  "outcome_unknown",
  "pending",
  "cancelled",
  "timeout",
  "denied",
  "rejected",
  "not_found",
  "ambiguous_symbol",
  "unsupported",
  "unsupported_language",
  "missing_dependency",
  "outside_project",
  "unsaved_changes",
  "conflict",
  "invalid_file",
  "daemon_unavailable",
  "internal",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

/** Whether the failed call had any effect. `read` is a read that was under way, and gave no result. */
export type Ran = "no" | "yes" | "unknown" | "read" | "not_yet" | "running";

const RAN_SENTENCE: Record<Ran, string> = {
  no: "The call did not run.",
  yes: "The call ran.",
  unknown: "The call may or may not have run.",
  read: "The call may have run, but it only reads.",
  not_yet: "The call has not run yet.",
  running: "The call is still running.",
};

export interface RigErrorOptions {
  /** The step most likely to help, as a whole sentence. */
  next: string;
  /** Defaults to "no". */
  ran?: Ran;
  cause?: unknown;
}

/** A failure that the user or agent can act on. The message is one or more whole sentences. */
export class RigError extends Error {
  readonly code: ErrorCode;
  readonly next: string;
  readonly ran: Ran;

  constructor(code: ErrorCode, message: string, { next, ran = "no", cause }: RigErrorOptions) {
    super(message, { cause });
    this.code = code;
    this.next = next;
    this.ran = ran;
  }

  /** Reads as an error on its own, because some clients hide `isError` from the model. */
  get text(): string {
    return `Error [${this.code}]: ${this.message}\n${RAN_SENTENCE[this.ran]} ${this.next}`;
  }
}

/** The next step after a call that may have run. */
export const CHECK_BEFORE_REPEATING = "Check whether it took effect before you repeat it.";

export function outcomeUnknown(message: string, cause?: unknown): RigError {
  return new RigError("outcome_unknown", message, {
    ran: "unknown",
    next: CHECK_BEFORE_REPEATING,
    cause,
  });
}

/** The call ran, and its result cannot be passed on. */
export function resultTooLarge(message: string): RigError {
  return new RigError("limit_exceeded", message, { ran: "yes", next: "Ask for less at once." });
}

export function toRigError(error: unknown): RigError {
  if (error instanceof RigError) return error;
  return new RigError("internal", `rig failed unexpectedly: ${messageOf(error)}`, {
    ran: "unknown",
    next: "Run `rigctl doctor`; the daemon's log has the details.",
    cause: error,
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as ENOENT. */
export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
