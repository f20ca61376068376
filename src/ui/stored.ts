import { useState } from "preact/hooks";

type Area = "sessionStorage" | "localStorage";

// A browser may refuse storage, or be out of room. The value then lasts until the page is reloaded.

function read<Value>(area: Area, key: string): Value | undefined {
  try {
    return JSON.parse(window[area].getItem(key) ?? "");
  } catch {
    return undefined;
  }
}

function write(area: Area, key: string, value: unknown): void {
  try {
    window[area].removeItem(key);
    if (value !== undefined) window[area].setItem(key, JSON.stringify(value));
  } catch {}
}

/** State that outlasts a reload. By default each tab has its own. */
export function useStored<Value>(
  key: string,
  initial: Value,
  area: Area = "sessionStorage",
): [Value, (next: Value | ((now: Value) => Value)) => void] {
  const [value, setValue] = useState(() => read<Value>(area, key) ?? initial);
  const store = (next: Value | ((now: Value) => Value)): void =>
    setValue((now) => {
      const changed = next instanceof Function ? next(now) : next;
      write(area, key, changed);
      return changed;
    });
  return [value, store];
}
