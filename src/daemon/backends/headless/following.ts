import { basename } from "node:path";
import type { CallEdge, CodeSymbol, Place, Point } from "../../../code-tools/provider.ts";
import { someOf } from "../../../code-tools/render.ts";
import { CALLABLE_KINDS, enclosing, keysOf, placeKey, pointAt } from "../../../code-tools/symbols.ts";
import { type SourceText, spellings, WORD_CHARACTER } from "../../../code-tools/text.ts";
import { eachPaced, filterPaced, groupPaced, mapPaced, pause } from "../../../code-tools/tree/pace.ts";
import type { ServerLookup } from "./lookup.ts";

const MAX_PROBES = 2000;
const ALIAS = new RegExp(String.raw`^(\s+as\s+|\s*:\s*(?=[\w$]+[^{}()]*\}\s*=))${WORD_CHARACTER}`);
const KEY = /(?<![\w$])(?:[\w$]+\s*:|(?<=\bexports\.)[\w$]+\s*=)\s*(?:[\w$]+\.)*$/;
const MAX_KEY_LENGTH = 200;
const RECEIVER = /(?<![\w$])([\w$]*)[)\]?!]*(?<!\.)\.$/;
const ENDS_ENTRY = /^\s*([,;}]|$)/;

export type Ask = (from: Point) => Promise<Place[]>;

/** Finds the statement of `pattern` that holds a place. Each file is scanned once. */
function statements(lookup: ServerLookup, pattern: RegExp | undefined): (place: Place) => RegExpExecArray | undefined {
  const known = new Map<string, RegExpExecArray[]>();
  return ({ file, range }) => {
    const text = lookup.workspace.mentions.textOf(file);
    if (!text || !pattern) return undefined;
    if (!known.has(file)) known.set(file, [...text.text.matchAll(pattern)]);
    const offset = text.document.offsetAt(range.start);
    const match = lastFrom(known.get(file) ?? [], offset);
    return match && offset < match.index + match[0].length ? match : undefined;
  };
}

/** The last match that begins no later than `offset`, by bisection. */
function lastFrom(matches: readonly RegExpExecArray[], offset: number): RegExpExecArray | undefined {
  let [low, high] = [0, matches.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((matches[middle] as RegExpExecArray).index <= offset) low = middle + 1;
    else high = middle;
  }
  return matches[low - 1];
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
export async function usesBehind(lookup: ServerLookup, found: readonly Place[], references: Ask): Promise<Place[]> {
  const { imports, handsOn } = lookup.server.spec;
  if (!imports) return [];
  const [importAt, handingOnAt] = [statements(lookup, imports), statements(lookup, handsOn)];
  const all = [...found];
  const seen = await keysOf(found);
  for (const place of all) {
    await pause();
    const text = lookup.workspace.mentions.textOf(place.file);
    if (!text) continue;
    const next = otherName(text, place);
    const isAliased = next !== place && importAt(place) && !seen.has(placeKey(next));
    const isHandedOn = (next !== place || ENDS_ENTRY.test(text.after(place.range.end))) && handingOnAt(place);
    if (!isAliased && !isHandedOn) continue;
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
    const text = lookup.workspace.mentions.textOf(use.file);
    return text && /^(\?\.)?(<.*>)?\(/.test(text.after(use.range.end));
  });
  const edges: CallEdge[] = [];
  await eachPaced(calls, async (context) => {
    const around = enclosing(await lookup.outlineOf(context.file), context.range.start);
    const topLevel: CodeSymbol = { ...context, name: basename(context.file), kind: "file" };
    edges.push({ symbol: around.findLast(({ kind }) => CALLABLE_KINDS.has(kind)) ?? topLevel, sites: [context] });
  });
  return edges;
}

/**
 * Owns up to the places that may mean the symbol at `point`, but that the server cannot resolve: imports from what
 * looks like its module, and a member of that name on a value of unknown type.
 */
export async function noteUnresolved(
  lookup: ServerLookup,
  point: Point,
  found: readonly Place[],
  definition: Ask,
): Promise<void> {
  const { server, workspace } = lookup;
  if (!server.spec.imports) return;
  const { name, files } = await lookup.loadCandidates(point);
  const importAt = statements(lookup, server.spec.imports);
  const path = lookup.label(point.file).replace(/\.\w+$/, "");
  const namesModule = (words: string): boolean =>
    /^([@~]\/|#)/.test(words) || words.split(/[./@]/).some((word) => path.split("/").includes(word));
  const around = enclosing(await lookup.outlineOf(point.file), point.position);
  const isMember = around.length > 1 || workspace.mentions.textOf(point.file)?.before(point.position).endsWith(".");
  const seen = await keysOf(found);
  const textOf = (file: string): SourceText | undefined => workspace.mentions.textOf(file);
  const isDoubtful = (place: Place): boolean => {
    const text = textOf(place.file);
    if (!text || seen.has(placeKey(place)) || text.seemsComment(place.range.start)) return false;
    const before = text.before(place.range.start);
    const statement = importAt(place);
    if (statement) return !isMember && !/["'/.]$|from $/.test(before) && namesModule(statement.groups?.module ?? "");
    const receiver = before.endsWith(".") ? RECEIVER.exec(before)?.[1] : undefined;
    if (receiver === undefined) return false;
    return isMember ? !/\.[cm]?tsx?$/.test(place.file) : path.split("/").includes(receiver);
  };
  const doubtful: Place[] = [];
  for (const place of spellings(name, files, textOf)) {
    if (isDoubtful(place) && doubtful.push(place) > MAX_PROBES) {
      lookup.incomplete.push(`${name} is too common to check whether ${server.name} resolves each use.`);
      return;
    }
    await pause();
  }
  const byLine = await groupPaced(doubtful, ({ file, range }) => `${lookup.label(file)}:${range.start.line + 1}`);
  // One place settles a line, and a minified one has hundreds.
  const unresolved = await mapPaced(byLine, async ([line, places]) => {
    for (const place of places) {
      const leads = await definition(pointAt(place));
      // An import that cannot be resolved leads nowhere, or to itself.
      if (leads.every(({ file }) => file === place.file && importAt(place))) return [line];
    }
    return [];
  });
  const lines = unresolved.flat();
  if (lines.length > 0) lookup.incomplete.push(`${server.name} cannot tell what ${name} means at ${someOf(lines)}.`);
}
