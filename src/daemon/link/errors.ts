import { LIMITS, mebibytes } from "../../common/limits.ts";

interface Details {
  delivered: boolean;
  status?: number;
  advice?: string;
  cause?: unknown;
}

/** The connection to a server failed. */
export class LinkError extends Error {
  /** False only if the server provably never took the request. */
  readonly delivered: boolean;
  /** The HTTP status, if that was the failure. */
  readonly status: number | undefined;
  /** What the user can do about it, as a whole sentence, if the cause tells. */
  readonly advice: string | undefined;

  constructor(message: string, details: Details) {
    super(message, { cause: details.cause });
    this.delivered = details.delivered;
    this.status = details.status;
    this.advice = details.advice;
  }
}

/** The server answered, with more than rig takes. Asking again would only bring the same. */
export class OversizeError extends LinkError {
  constructor() {
    super(`the answer is larger than ${mebibytes(LIMITS.backendMessageBytes)}`, { delivered: true });
  }
}

/** The daemon could not open a socket. That says nothing of the server, so the link stays. */
export class OutOfDescriptorsError extends LinkError {
  constructor(cause: unknown) {
    const advice = "Make fewer calls at once, or raise the limit on open files (`ulimit -Hn`) and restart rig.";
    super("rig's daemon has run out of file descriptors", { delivered: false, advice, cause });
  }
}

/** Whether a request's failure shows that nothing listens at the server's address. */
export function isUnreachable(error: LinkError): boolean {
  return !error.delivered && error.status === undefined && !(error instanceof OutOfDescriptorsError);
}

/** The server answered with a JSON-RPC error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}
