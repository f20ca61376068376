import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";

/** Polls until `probe` gives something truthy without throwing, and returns that. */
export async function until(description, probe, timeoutMs = 60_000) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let last: unknown;
    try {
      last = await probe();
      if (last) return last;
    } catch (error) {
      last = error;
    }
    if (performance.now() > deadline)
      throw new Error(`Gave up waiting until ${description}. Last seen: ${inspect(last)}`);
    await sleep(25);
  }
}
