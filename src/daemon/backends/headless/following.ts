import { basename } from "node:path";
import type { CallEdge, CodeSymbol, Place, Point } from "../../../code-tools/provider.ts";
import { someOf } from "../../../code-tools/render.ts";
import { CALLABLE_KINDS, enclosing, placeKey, pointAt } from "../../../code-tools/symbols.ts";
import { type SourceText, WORD_CHARACTER } from "../../../code-tools/text.ts";
import { outlineOf } from "./loading.ts";
import type { Visit } from "./visit.ts";

const MAX_PROBES = 2000;
const ALIAS = new RegExp(String.raw`^(\s+as\s+|\s*:\s*(?=[\w$]+[^{}()]*\}\s*=))${WORD_CHARACTER}`);
const KEY = /(?<![\w$])(?:[\w$]+\s*:|(?<=\bexports\.)[\w$]+\s*=)\s*(?:[\w$]+\.)*$/;
const MAX_KEY_LENGTH = 200;
const ENDS_ENTRY = /^\s*([,;}]|$)/;

export type Ask = (from: Point) => Promise<Place[]>;

/** Finds the statement of `pattern` that holds a place. Each file is scanned once. */
function statements(visit: Visit, pattern: RegExp | undefined): (place: Place) => RegExpExecArray | undefined {
  const known = new Map<string, RegExpExecArray[]>();
  return ({ file, range }) => {
    const text = visit.workspace.mentions.textOf(file);
    if (!text || !pattern) return undefined;
    if (!known.has(file)) known.set(file, [...text.text.matchAll(pattern)]);
    const offset = text.document.offsetAt(range.start);
    return known.get(file)?.find((match) => match.index <= offset && offset < match.index + match[0].length);
  };
}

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
export async function usesBehind(visit: Visit, found: readonly Place[], references: Ask): Promise<Place[]> {
  const { imports, handsOn } = visit.server.language;
  if (!imports) return [];
  const [importAt, handingOnAt] = [statements(visit, imports), statements(visit, handsOn)];
  const all = [...found];
  const seen = new Set(found.map(placeKey));
  for (const place of all) {
    const text = visit.workspace.mentions.textOf(place.file);
    if (!text) continue;
    const next = otherName(text, place);
    const isAliased = next !== place && importAt(place) && !seen.has(placeKey(next));
    const isHandedOn = (next !== place || ENDS_ENTRY.test(text.after(place.range.end))) && handingOnAt(place);
    if (!isAliased && !isHandedOn) continue;
    await visit.loadUsers(pointAt(next));
    for (const use of visit.own(await references(pointAt(next)))) {
      if (!seen.has(placeKey(use))) all.push(use);
      seen.add(placeKey(use));
    }
  }
  return all.slice(found.length);
}

/** Those of `uses` that are calls, each with the function that it stands in. */
export async function callsAmong(visit: Visit, uses: readonly Place[]): Promise<CallEdge[]> {
  const calls = uses.filter((use) => {
    const text = visit.workspace.mentions.textOf(use.file);
    return text && /^(\?\.)?(<.*>)?\(/.test(text.after(use.range.end));
  });
  return Promise.all(
    calls.map(async (site) => {
      const around = enclosing(await outlineOf(visit.server, site.file), site.range.start);
      const topLevel: CodeSymbol = { ...site, name: basename(site.file), kind: "file" };
      return { symbol: around.findLast(({ kind }) => CALLABLE_KINDS.has(kind)) ?? topLevel, sites: [site] };
    }),
  );
}

/**
 * Owns up to the places that may mean the symbol at `point`, but that the server cannot resolve: imports from what
 * looks like its module, and a member of that name on a value of unknown type.
 */
export async function noteUnresolved(
  visit: Visit,
  point: Point,
  found: readonly Place[],
  definition: Ask,
): Promise<void> {
  const { server, workspace } = visit;
  if (!server.language.imports) return;
  const { name, files } = await visit.loadUsers(point);
  const importAt = statements(visit, server.language.imports);
  const path = visit.label(point.file).replace(/\.\w+$/, "");
  const namesModule = (words: string): boolean =>
    /^([@~]\/|#)/.test(words) || words.split(/[./@]/).some((word) => path.split("/").includes(word));
  const around = enclosing(await outlineOf(server, point.file), point.position);
  const isMember = around.length > 1 || workspace.mentions.textOf(point.file)?.before(point.position).endsWith(".");
  const seen = new Set(found.map(placeKey));
  const doubtful = files.flatMap((file) => {
    const text = workspace.mentions.textOf(file);
    return (text?.occurrences(name) ?? [])
      .map((range) => ({ file, range }))
      .filter((place) => {
        if (!text || seen.has(placeKey(place)) || text.seemsComment(place.range.start)) return false;
        const statement = importAt(place);
        const module = statement?.groups?.module;
        if (statement)
          return !isMember && !/["'/.]$|from $/.test(text.before(place.range.start)) && namesModule(module ?? "");
        const receiver = /([\w$]*)[)\]?!]*(?<!\.)\.$/.exec(text.before(place.range.start))?.[1];
        if (receiver === undefined) return false;
        return isMember ? !/\.[cm]?tsx?$/.test(file) : path.split("/").includes(receiver);
      });
  });
  if (doubtful.length > MAX_PROBES) {
    visit.incomplete.push(`${name} is too common to check whether ${server.name} resolves each use.`);
    return;
  }
  const leads = await Promise.all(doubtful.map((place) => definition(pointAt(place))));
  // An import that cannot be resolved leads nowhere, or to itself.
  const unresolved = doubtful.filter((place, index) =>
    leads[index]?.every(({ file }) => file === place.file && importAt(place)),
  );
  if (unresolved.length === 0) return;
  const lines = new Set(unresolved.map(({ file, range }) => `${visit.label(file)}:${range.start.line + 1}`));
  visit.incomplete.push(`${server.name} cannot tell what ${name} means at ${someOf([...lines])}.`);
}
