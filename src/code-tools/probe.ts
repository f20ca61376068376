import type { Place, Point } from "./provider.ts";
import { placeKey, pointAt } from "./symbols.ts";
import { mapPaced, pause } from "./tree/pace.ts";

export type FindDefinition = (point: Point) => Promise<readonly Place[]>;

export interface Probe {
  readonly place: Place;
  readonly definitions: readonly Place[];
}

export interface ProbeOptions {
  /** The most questions that may be put. */
  readonly limit?: number;
  /** Places with one key are asked in turn, and the first match settles them all. By default each place is alone. */
  readonly groupBy?: (place: Place) => string;
}

/** Asks for the definition at each place, and gives those that `matches` accepts, in the order of `places`. */
export async function probe(
  places: Iterable<Place>,
  definition: FindDefinition,
  matches: (probe: Probe) => unknown,
  { limit = Number.POSITIVE_INFINITY, groupBy = placeKey }: ProbeOptions = {},
): Promise<{ found: Probe[]; isOverLimit: boolean }> {
  const groups = new Map<string, Place[]>();
  for (const place of places) {
    const key = groupBy(place);
    if (!groups.get(key)?.push(place)) groups.set(key, [place]);
    if (groups.size > limit) return { found: [], isOverLimit: true };
    await pause();
  }
  let asked = 0;
  const firstMatches = await mapPaced(groups.values(), async (group) => {
    for (const place of group) {
      if (++asked > limit) break;
      const probed = { place, definitions: await definition(pointAt(place)) };
      if (matches(probed)) return [probed];
      await pause();
    }
    return [];
  });
  return { found: firstMatches.flat(), isOverLimit: asked > limit };
}

/** The first place that `matches` accepts. None after it is asked about. */
export const inTurn: ProbeOptions = { groupBy: () => "" };
