/** Makes `live` hold one thing for each entry of a list. It is keyed by the entry's JSON, so any change makes a new one. */
export function reconcile<Entry, Thing>(
  live: Map<string, Thing>,
  entries: readonly Entry[],
  start: (entry: Entry) => Thing,
  stop: (thing: Thing) => void,
): void {
  const wanted = new Map(entries.map((entry) => [JSON.stringify(entry), entry]));
  for (const [key, thing] of live) {
    if (wanted.delete(key)) continue;
    live.delete(key);
    stop(thing);
  }
  for (const [key, entry] of wanted) live.set(key, start(entry));
}
