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

/** A loop that lets other calls in, for as many items as a project may have. One step ends before the next begins. */
export async function eachPaced<Item>(items: Iterable<Item>, step: (item: Item) => unknown): Promise<void> {
  const pause = pacer();
  for (const item of items) {
    const result = step(item);
    if (result instanceof Promise) await result;
    const paused = pause();
    if (paused) await paused;
  }
}

export async function filterPaced<Item>(items: Iterable<Item>, fits: (item: Item) => unknown): Promise<Item[]> {
  const fitting: Item[] = [];
  await eachPaced(items, (item) => fits(item) && fitting.push(item));
  return fitting;
}

export const collectPaced = <Item>(items: Iterable<Item>): Promise<Item[]> => filterPaced(items, () => true);

/** As `Promise.all` over `map`: the steps overlap, and only their starts are spread out. */
export async function mapPaced<Item, Value>(
  items: Iterable<Item>,
  step: (item: Item) => Value | Promise<Value>,
): Promise<Value[]> {
  const started: (Value | Promise<Value>)[] = [];
  let hasFailed = false;
  const fail = (): void => {
    hasFailed = true;
  };
  const pause = pacer();
  for (const item of items) {
    if (hasFailed) break;
    const result = step(item);
    if (result instanceof Promise) result.catch(fail);
    started.push(result);
    // Also when there is no pause, so that the time that the step goes on to take is counted.
    await pause();
  }
  return Promise.all(started);
}
