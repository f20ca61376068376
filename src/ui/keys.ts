import { useLayoutEffect } from "preact/hooks";

/** Shortcuts, by `event.key`. Plain keys rest while the user types; `Submit` is Ctrl+Enter or Cmd+Enter. */
export function useKeys(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      const field = (event.target as HTMLElement).closest<HTMLElement>("input:not([type=checkbox]), textarea, select");
      const chord = event.ctrlKey || event.metaKey;
      if (field && event.key === "Escape" && !event.isComposing) {
        // The browser would also empty a search field, and without an event.
        event.preventDefault();
        field.blur();
      }
      const key = chord ? event.key === "Enter" && !event.repeat && "Submit" : !field && !event.altKey && event.key;
      const action = key && actions[key];
      if (!action || event.defaultPrevented) return;
      event.preventDefault();
      action();
    };
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  });
}

/** `j` and `k`, to step through a list. */
export function stepKeys<Item>(
  items: readonly Item[],
  at: number,
  choose: (item: Item) => void,
): Record<string, () => void> {
  const step = (by: number) => (): void => {
    const item = items[at + by];
    if (item !== undefined) choose(item);
  };
  return { j: step(1), k: step(-1) };
}
