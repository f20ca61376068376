import { abortable } from "../common/async.ts";
import { RigError } from "../common/errors.ts";

export interface TimeLimit {
  readonly timeoutMs: number;
  /** The caller's cancel. */
  readonly signal: AbortSignal;
}

/**
 * Stops waiting for `work` at the limit or on a cancel. `work` gets a signal for both, and `check`, which
 * throws then even if timers have had no chance to run. Neither fires once the work has finished in time.
 */
export async function withTimeLimit<Value>(
  what: string,
  { timeoutMs, signal }: TimeLimit,
  work: (signal: AbortSignal, check: () => void) => Promise<Value>,
): Promise<Value> {
  signal.throwIfAborted();
  const stop = new AbortController();
  const cancel = (): void => stop.abort(signal.reason);
  const expire = (): void =>
    stop.abort(
      new RigError("timeout", `${what} did not finish within ${timeoutMs / 1000} s.`, {
        ran: "yes",
        next: "What it began in the editor may go on. If it waits for a dialog, take_screenshot shows that; otherwise raise timeout_seconds.",
      }),
    );
  let deadline = performance.now() + timeoutMs;
  const check = (): void => {
    if (performance.now() > deadline) expire();
    stop.signal.throwIfAborted();
  };
  const timer = setTimeout(expire, timeoutMs);
  signal.addEventListener("abort", cancel);
  try {
    return await abortable(work(stop.signal, check), stop.signal);
  } finally {
    deadline = Number.POSITIVE_INFINITY;
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
  }
}
