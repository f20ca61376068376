/** The connection to a server failed. */
export class LinkError extends Error {
  /** False only if the server provably never took the request. */
  readonly delivered: boolean;
  /** The HTTP status, if that was the failure. */
  readonly status: number | undefined;

  constructor(message: string, details: { delivered: boolean; status?: number; cause?: unknown }) {
    super(message, { cause: details.cause });
    this.delivered = details.delivered;
    this.status = details.status;
  }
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
