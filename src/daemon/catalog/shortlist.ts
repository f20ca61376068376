import type { CatalogEntry } from "./entries.ts";

/**
 * At most `max` entries, in their order. Redundant tools go first, then the last tools of whichever
 * server has the most, so that one large server does not push out a small one. rig's own always stay.
 */
export function shortlist(entries: readonly CatalogEntry[], max: number): CatalogEntry[] {
  const relayed = entries.filter((entry) => !entry.own);
  const placesTaken = new Map<string, number>();
  const rankWithinServer = (entry: CatalogEntry): number => {
    const server = `${entry.redundant} ${entry.sources[0]?.toolPrefix ?? entry.sources[0]?.kind}`;
    placesTaken.set(server, (placesTaken.get(server) ?? 0) + 1);
    return (placesTaken.get(server) as number) + (entry.redundant ? relayed.length : 0);
  };
  const room = Math.max(0, max - (entries.length - relayed.length));
  const ranked = relayed.map((entry) => ({ entry, rank: rankWithinServer(entry) })).sort((a, b) => a.rank - b.rank);
  const kept = new Set(ranked.slice(0, room).map(({ entry }) => entry));
  return entries.filter((entry) => entry.own || kept.has(entry));
}
