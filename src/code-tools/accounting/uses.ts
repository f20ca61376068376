import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Spelling } from "../parser/spelling.ts";
import type { Place, Point } from "../provider.ts";
import { counted } from "../render.ts";
import type { Target } from "../resolve.ts";
import { distinct, keysOf, placeKey, pointAt } from "../symbols.ts";
import { filterPaced } from "../tree/pace.ts";
import { account } from "./account.ts";
import { hyphenatedUses } from "./hyphenated.ts";

export interface Uses {
  /** Sorted. Some may spell another name, as behind an alias. */
  readonly sure: Place[];
  readonly possible: Spelling[];
  /** Those of the sure ones that are calls by their syntax. Whole only `withCalls`. */
  readonly calls: Spelling[];
}

/** None for a declaration that only the parser knows, as on a prototype or in code that is switched off. */
export function listedReferences(inquiry: Inquiry, target: Target, point: Point): Promise<Place[]> {
  return inquiry.ask("references", point).catch(async (error) => {
    const isUnknown = error instanceof RigError && error.code === "not_found";
    if (isUnknown && (await inquiry.spellingAt(target, target.name))?.declares) return [];
    throw error;
  });
}

/** Every use of a symbol, under its own name and under each that it is passed on by. */
export async function usesOf(inquiry: Inquiry, first: Target, { withCalls = false } = {}): Promise<Uses> {
  const [sure, possible, calls]: [Place[][], Spelling[][], Spelling[][]] = [[], [], []];
  const targets = new Map([[placeKey(first), first]]);
  for (const target of targets.values()) {
    const points = [target.at, ...(target.twins ?? [])];
    const listed = (await Promise.all(points.map((point) => listedReferences(inquiry, target, point)))).flat();
    sure.push(listed);
    // An operator is used without being spelt.
    if (/[^\w$#\x80-\uffff]/.test(target.name)) continue;
    const found = await account(inquiry, target, listed, { isWhole: withCalls });
    sure.push([...found.sure]);
    const indirect = [...found.computed, ...(found.reach === "local" ? [] : await hyphenatedUses(inquiry, target))];
    possible.push([...found.possible, ...indirect.map((place): Spelling => ({ ...place, role: "string" }))]);
    calls.push(await filterPaced(found.sure, ({ isCall }) => isCall));
    for (const { file, range, alias } of found.sure) {
      const place = alias && { file, range: alias };
      const name = place && inquiry.text(file)?.document.getText(alias);
      const isNew = name !== target.name || placeKey({ file, range }) === (place && placeKey(place));
      if (place && name && isNew && !targets.has(placeKey(place)))
        targets.set(placeKey(place), { ...place, name, at: pointAt(place) });
    }
  }
  const places = await distinct(sure.flat());
  const keys = await keysOf(places);
  return {
    sure: places,
    calls: calls.flat(),
    possible: await distinct(await filterPaced(possible.flat(), (each) => !keys.has(placeKey(each)))),
  };
}

export function notePossible(inquiry: Inquiry, name: string, { length }: readonly Place[]): void {
  if (length > 0) inquiry.incomplete.add(`${counted(length, "more place")} may mean ${name}, listed under "Possible".`);
}
