export type Dispose = () => void;

interface OtherEnds {
  /** It goes on when the wait is over. */
  readonly work?: Promise<unknown>;
  readonly withinMs?: number;
  readonly signal?: AbortSignal;
}

/** A list of listeners for one event. */
export class Emitter<Value = void> {
  private readonly listeners = new Set<(value: Value) => void>();

  on(listener: (value: Value) => void): Dispose {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(value: Value): void {
    for (const listener of [...this.listeners]) listener(value);
  }

  /** Waits for an event after which `holds` is truthy, or for one of the other ends. */
  async until(holds: () => unknown, { work, withinMs, signal }: OtherEnds): Promise<void> {
    const held = deferred();
    const stop = this.on(() => holds() && held.resolve());
    const either = Promise.race([held.promise, work ?? held.promise]);
    const waiting = signal ? abortable(either, signal) : either;
    await (withinMs === undefined ? waiting : within(withinMs, waiting)).finally(stop);
  }
}

export interface Deferred<Value> {
  promise: Promise<Value>;
  resolve(value: Value): void;
  reject(reason: unknown): void;
}

export function deferred<Value = void>(): Deferred<Value> {
  const result = {} as Deferred<Value>;
  result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
  return result;
}

/** Stops waiting for shared work when `signal` aborts, with the signal's reason. The work itself goes on. */
export function abortable<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** The work's value, or undefined if it takes longer than `ms`. The work itself goes on. */
export async function within<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  const late = deferred<undefined>();
  const timer = setTimeout(late.resolve, ms, undefined);
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Makes `task` safe to trigger often. Runs never overlap, and each caller gets a run that began
 * no earlier than its call, so it sees every change made before then.
 */
export function coalesced(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let queued: Promise<void> | undefined;
  const trigger = (): Promise<void> => {
    if (!running) {
      running = task().finally(() => {
        running = undefined;
      });
      return running;
    }
    const again = (): Promise<void> => {
      queued = undefined;
      return trigger();
    };
    queued ??= running.then(again, again);
    return queued;
  };
  return trigger;
}
