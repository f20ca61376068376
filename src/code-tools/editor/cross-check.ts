import { limitFunction } from "p-limit";
import { type FindDefinition, type Probe, probe } from "../probe.ts";
import type { Place, Point } from "../provider.ts";
import { someOf } from "../render.ts";
import { placeKey } from "../symbols.ts";
import { type SourceText, spellings } from "../text.ts";
import type { Workspace } from "../workspace.ts";

const MAX_PROBES = 300;

export interface CrossCheck {
  readonly workspace: Workspace;
  readonly name: string;
  /** The files that spell the name, and in which the editor found no reference. */
  readonly unreached: readonly string[];
  textOf(file: string): SourceText | undefined;
  readonly definition: FindDefinition;
}

/**
 * The editor does not say when a language has read the whole project, so each file that spells the name and has no
 * reference must prove to mean something else. Gives the reason why an answer may be partial, if there is one.
 */
export async function crossCheck(
  point: Point,
  { workspace, name, unreached, textOf, definition }: CrossCheck,
): Promise<string[]> {
  if (unreached.length === 0) return [];
  const own = new Set((await definition(point)).map(placeKey));
  const isDoubtful = ({ place, definitions }: Probe): boolean =>
    definitions.length > 0
      ? own.size === 0 || definitions.some((each) => own.has(placeKey(each)))
      : !seemsProse(textOf(place.file) as SourceText, place);
  // The editor answers in turn, and other agents' questions must get between these.
  const oneAtATime = limitFunction(definition, { concurrency: 1 });
  const { found, isOverLimit } = await probe(spellings(name, unreached, textOf), oneAtATime, isDoubtful, {
    limit: MAX_PROBES,
  });
  if (isOverLimit) return [`${name} is too common to check that the editor has found every use.`];
  const lines = new Set(found.map(({ place }) => workspace.labelLine(place)));
  return lines.size > 0 ? [`The editor may have missed ${name} at ${someOf([...lines])}.`] : [];
}

function seemsProse(text: SourceText, { range: { start } }: Place): boolean {
  const before = text.before(start);
  // Quotes can be counted only from the line's start.
  const isQuoted = before.length === start.character && before.split('"').length % 2 === 0;
  return isQuoted || text.seemsComment(start);
}
