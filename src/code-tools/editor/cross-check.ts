import { relative } from "node:path";
import type { Place, Point } from "../provider.ts";
import { someOf } from "../render.ts";
import { placeKey, pointAt } from "../symbols.ts";
import { firstOf, type SourceText, spellings } from "../text.ts";

const MAX_PROBES = 300;

export interface CrossCheck {
  readonly root: string;
  readonly name: string;
  /** The files that spell the name. */
  readonly files: readonly string[];
  textOf(file: string): SourceText | undefined;
  /** Empty if the editor has no answer. */
  ask(question: "references" | "definition", point: Point): Promise<readonly Place[]>;
}

/**
 * The editor does not say when a language has read the whole project, so each file that spells the name and has no
 * reference must prove to mean something else. Gives the reason why an answer may be partial, if there is one.
 */
export async function crossCheck(point: Point, { root, name, files, textOf, ask }: CrossCheck): Promise<string[]> {
  const reached = new Set((await ask("references", point)).map(({ file }) => file));
  const unreached = files.filter((file) => !reached.has(file));
  const passedOver = firstOf(spellings(name, unreached, textOf), MAX_PROBES + 1);
  if (passedOver.length === 0) return [];
  if (passedOver.length > MAX_PROBES) return [`${name} is too common to check that the editor has found every use.`];
  const own = new Set((await ask("definition", point)).map(placeKey));
  const doubtful = new Set<string>();
  for (const place of passedOver) {
    const leads = await ask("definition", pointAt(place));
    const isNamesake = own.size > 0 && !leads.some((lead) => own.has(placeKey(lead)));
    if (leads.length > 0 ? isNamesake : seemsProse(textOf(place.file) as SourceText, place)) continue;
    doubtful.add(`${relative(root, place.file)}:${place.range.start.line + 1}`);
  }
  return doubtful.size > 0 ? [`The editor may have missed ${name} at ${someOf([...doubtful])}.`] : [];
}

function seemsProse(text: SourceText, { range: { start } }: Place): boolean {
  const before = text.before(start);
  // Quotes can be counted only from the line's start.
  const isQuoted = before.length === start.character && before.split('"').length % 2 === 0;
  return isQuoted || text.seemsComment(start);
}
