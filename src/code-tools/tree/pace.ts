import { setImmediate as nextTurn } from "node:timers/promises";

const SLICE_MS = 8;

/** Since when the event loop has been held, as far as these loops know. Loops that follow each other share one slice. */
let heldSince: number | undefined;
let release: NodeJS.Immediate | undefined;

function beginSlice(): void {
  heldSince = performance.now();
  clearImmediate(release);
  release = setImmediate(() => {
    heldSince = undefined;
  });
}

/** Lets other calls in if it is time to. Synchronous file calls with pauses are several times faster than the others. */
export function pause(): Promise<void> | undefined {
  if (heldSince === undefined) beginSlice();
  else if (performance.now() - heldSince >= SLICE_MS) return nextTurn().then(beginSlice);
  return undefined;
}

/** A loop for as many items as a project may have. One step ends before the next begins. */
export async function eachPaced<Item>(items: Iterable<Item>, step: (item: Item) => unknown): Promise<void> {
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

export async function groupPaced<Item>(
  items: Iterable<Item>,
  keyOf: (item: Item) => string,
): Promise<Map<string, Item[]>> {
  const groups = new Map<string, Item[]>();
  await eachPaced(items, (item) => {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return groups;
}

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
