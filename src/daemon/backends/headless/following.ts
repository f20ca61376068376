import { basename } from "node:path";
import type { CallEdge, CodeSymbol, Place, Point } from "../../../code-tools/provider.ts";
import { statementFinder } from "../../../code-tools/statements.ts";
import { CALLABLE_KINDS, enclosing, keysOf, placeKey, pointAt } from "../../../code-tools/symbols.ts";
import { type SourceText, WORD_CHARACTER } from "../../../code-tools/text.ts";
import { eachPaced, filterPaced, pause } from "../../../code-tools/tree/pace.ts";
import type { ServerLookup } from "./lookup.ts";

const ALIAS = new RegExp(String.raw`^(\s+as\s+|\s*:\s*(?=[\w$]+[^{}()]*\}\s*=))${WORD_CHARACTER}`);
const KEY = /(?<![\w$])(?:[\w$]+\s*:|(?<=\bexports\.)[\w$]+\s*=)\s*(?:[\w$]+\.)*$/;
const MAX_KEY_LENGTH = 200;
const ENDS_ENTRY = /^\s*([,;}]|$)/;

/** The name that a place is given in `place as name`, `{ place: name } =`, `name: place` or `exports.name = place`; or else the place itself. */
function otherName(text: SourceText, place: Place): Place {
  const { start, end } = place.range;
  const gap = ALIAS.exec(text.after(end))?.[1];
  const key = ENDS_ENTRY.test(text.after(end)) ? KEY.exec(text.before(start).slice(-MAX_KEY_LENGTH)) : null;
  if (!gap && !key) return place;
  const character = gap ? end.character + gap.length : start.character - (key?.[0].length ?? 0);
  return { file: place.file, range: { start: { ...start, character }, end: { ...start, character } } };
}

/** The uses that lie behind an alias, an export or a destructured module in `found`, where servers stop. */
export async function usesBehind(
  lookup: ServerLookup,
  found: readonly Place[],
  references: (from: Point) => Promise<Place[]>,
): Promise<Place[]> {
  const { imports, reexports } = lookup.server.spec.syntax;
  if (!imports) return [];
  const [importAt, reexportAt] = [statementFinder(lookup, imports), statementFinder(lookup, reexports)];
  const all = [...found];
  const seen = await keysOf(found);
  for (const place of all) {
    await pause();
    const text = lookup.text(place.file);
    if (!text) continue;
    const next = otherName(text, place);
    const isAliased = next !== place && importAt(place) && !seen.has(placeKey(next));
    const isReexported = (next !== place || ENDS_ENTRY.test(text.after(place.range.end))) && reexportAt(place);
    if (!isAliased && !isReexported) continue;
    await lookup.loadCandidates(pointAt(next));
    for (const use of await lookup.own(await references(pointAt(next)))) {
      if (!seen.has(placeKey(use))) all.push(use);
      seen.add(placeKey(use));
    }
  }
  return all.slice(found.length);
}

/** Those of `uses` that are calls, each with the function that it stands in. */
export async function callsAmong(lookup: ServerLookup, uses: readonly Place[]): Promise<CallEdge[]> {
  const calls = await filterPaced(uses, (use) => {
    const text = lookup.text(use.file);
    return text && /^(\?\.)?(<.*>)?\(/.test(text.after(use.range.end));
  });
  const edges: CallEdge[] = [];
  await eachPaced(calls, async (site) => {
    const around = enclosing(await lookup.outline(site.file), site.range.start);
    const topLevel: CodeSymbol = { ...site, name: basename(site.file), kind: "file" };
    edges.push({ symbol: around.findLast(({ kind }) => CALLABLE_KINDS.has(kind)) ?? topLevel, sites: [site] });
  });
  return edges;
}
