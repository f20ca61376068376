import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 8;

/** Synchronous file calls are several times faster than the others. This keeps a long run of them from stalling other calls. */
export function pacer(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < SLICE_MS) return undefined;
    return nextTurn().then(() => {
      since = performance.now();
    });
  };
}
