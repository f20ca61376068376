import type * as lsp from "vscode-languageserver-protocol";
import type { CallEdge, CodeSymbol, Params, Place, Point } from "../../../code-tools/provider.ts";
import { someOf } from "../../../code-tools/render.ts";
import { type Declaration, declarationsIn, placeKey, pointAt } from "../../../code-tools/symbols.ts";
import { contains, isMinified } from "../../../code-tools/text.ts";
import { filterPaced, mapPaced, pause } from "../../../code-tools/tree/pace.ts";
import { RigError } from "../../../common/errors.ts";
import { requiredUses } from "./commonjs.ts";
import { type AnySymbol, fileOf, type Locations, positionAt, toPlaces, toSymbol } from "./convert.ts";
import { callsAmong, noteUnresolved, usesBehind } from "./following.ts";
import { overridesOf } from "./overrides.ts";
import type { Visit } from "./visit.ts";

/** Servers cut a search for symbols at 100 or more. */
const SHORTEST_CUT = 100;
const MAX_CROSS_CHECKS = 2000;
const CONSTRUCTORS = ["__init__", "__new__"];

/** The declarations in `files` that fit. Outlines have every kind of symbol, and no server cuts them short. */
export async function symbols(
  visit: Visit,
  { query, exact }: Params<"symbols">,
  files: readonly string[],
): Promise<CodeSymbol[]> {
  const { server } = visit;
  const lowered = query.toLowerCase();
  const fits = (name: string): boolean => (exact ? name === query : name.toLowerCase().includes(lowered));
  const indexed = async (): Promise<Declaration[]> => {
    const found = (await visit.request<AnySymbol[] | null>("workspace/symbol", { query })) ?? [];
    return visit.own(await declarationsIn(await mapPaced(found, (symbol) => toSymbol(symbol)), fits));
  };
  let declaring = files;
  if (files.length > server.language.maxOpen) {
    await visit.open(files.slice(0, 1));
    const fitting = await indexed();
    declaring = [...new Set(fitting.map(({ file }) => file))];
    if (
      fitting.length >= SHORTEST_CUT ||
      fitting.length === 0 ||
      !(server.language.loadsAll || server.language.indexes)
    ) {
      visit.incomplete.push(
        `${files.length} files spell ${query}, so only ${server.name}'s own index of names was searched.`,
      );
    }
    if (declaring.length > server.language.maxOpen) return fitting;
  }
  await visit.reach(declaring);
  // An outline takes time by the square of a line's length: over a minute for one bundle, in which no agent is served.
  const { mentions } = visit.workspace;
  const minified = new Set(
    server.capabilities.workspaceSymbolProvider
      ? await filterPaced(declaring, (file) => isMinified(mentions.bytesOf(file)))
      : [],
  );
  const outlines = await mapPaced(declaring, (file) => (minified.has(file) ? [] : visit.outlineOf(file)));
  const found = await declarationsIn(outlines.flat(), fits);
  const outlined = await mapPaced(found, (each) => ({ ...each, container: each.containers.join(".") }));
  if (minified.size === 0) return outlined;
  const fitting = await indexed();
  if (fitting.length >= SHORTEST_CUT) {
    const labels = [...minified].map((file) => visit.label(file));
    visit.incomplete.push(`${server.name}'s index may not have every ${query} in the minified ${someOf(labels)}.`);
  }
  return [...outlined, ...fitting.filter(({ file }) => minified.has(file))];
}

export async function definition(visit: Visit, point: Point): Promise<Place[]> {
  await visit.reach([point.file]);
  const found = visit.request<Locations>("textDocument/definition", positionAt(point)).catch((error) => {
    // gopls refuses a word in a comment, where the others find nothing.
    if (error instanceof RigError && /no identifier found/.test(error.message)) return null;
    throw error;
  });
  return toPlaces(await found);
}

export async function references(visit: Visit, point: Point): Promise<Place[]> {
  const direct = await inEachBuild(visit, point, (from) => referencesFrom(visit, from));
  if (direct.length > 0) {
    const found = direct.concat(await usesOfOverrides(visit, point));
    return [...(await visit.own(found)), ...(await furtherUses(visit, point, found))];
  }
  // Even an unused symbol has its declaration, so the server does not know this one.
  throw new RigError(
    "not_found",
    `${visit.server.name} knows no symbol at ${visit.label(point.file)}:${point.position.line + 1}.`,
    {
      next: "Check that the file is part of the project's build.",
    },
  );
}

/** A call of a method may run its override, so they have their uses in common. Constructors do not. */
async function usesOfOverrides(visit: Visit, point: Point): Promise<Place[]> {
  const { mentions, tree } = visit.workspace;
  if (CONSTRUCTORS.includes(mentions.textOf(point.file)?.wordAt(point.position) ?? "")) return [];
  const members = (await overridesOf(visit, point, (from) => definition(visit, from))).filter(({ file }) =>
    tree.tracks(file),
  );
  return (await Promise.all(members.map((member) => referencesFrom(visit, pointAt(member))))).flat();
}

/** The uses that the server's own answer `found` lacks. Owns up to those that it cannot decide. */
async function furtherUses(visit: Visit, point: Point, found: readonly Place[]): Promise<Place[]> {
  const further = await usesBehind(visit, await visit.own(found), (from) => referencesFrom(visit, from));
  await noteUnresolved(visit, point, [...found, ...further], (from) => definition(visit, from));
  return further;
}

export async function implementations(visit: Visit, point: Point): Promise<Place[]> {
  const { server } = visit;
  const ask = async (from: Point): Promise<Place[]> =>
    toPlaces(await visit.request<Locations>("textDocument/implementation", positionAt(from)));
  let found = await visit.own(await inEachBuild(visit, point, ask));
  if (server.language.loadsAll || server.language.indexes) return found;
  // A subclass of an implementation need not spell the name, so its project may not be loaded yet.
  for (const loaded = new Set<string>(); ; found = await visit.own(await ask(point))) {
    const fresh = found.filter((place) => !loaded.has(placeKey(place)));
    if (fresh.length === 0) return found;
    for (const place of fresh) {
      loaded.add(placeKey(place));
      await visit.loadUsers(pointAt(place));
    }
  }
}

export async function calls(visit: Visit, { direction, ...point }: Params<"calls">): Promise<CallEdge[]> {
  const { server } = visit;
  const itemAt = async (from: Point): Promise<lsp.CallHierarchyItem> => {
    const [item] =
      (await visit.request<lsp.CallHierarchyItem[] | null>("textDocument/prepareCallHierarchy", positionAt(from))) ??
      [];
    if (item) return item;
    throw new RigError("invalid_arguments", "That symbol is not a function or a method.", {
      next: "Use find_references.",
    });
  };
  if (direction === "outgoing") {
    await visit.open([point.file]);
    const item = await itemAt(point);
    const found =
      (await visit.request<lsp.CallHierarchyOutgoingCall[] | null>("callHierarchy/outgoingCalls", { item })) ?? [];
    return found.map(({ to, fromRanges }) => ({
      symbol: toSymbol(to),
      sites: fromRanges.map((range) => ({ file: fileOf(item.uri), range })),
    }));
  }
  await visit.loadUsers(point);
  const uses = server.language.imports ? await referencesFrom(visit, point) : [];
  const further = await furtherUses(visit, point, uses);
  // TypeScript takes a function that is assigned to a property for a mere value.
  if (uses.length > 0 && !(await itemAt(point).catch(() => undefined))) {
    const edges = await callsAmong(visit, [...(await visit.own(uses)), ...further]);
    if (edges.length > 0) return edges;
  }
  const sites = await inEachBuild(visit, point, async (from) => {
    const item = await itemAt(from);
    const found =
      (await visit.request<lsp.CallHierarchyIncomingCall[] | null>("callHierarchy/incomingCalls", { item })) ?? [];
    const byCaller = await mapPaced(found, ({ from, fromRanges }) => {
      const symbol = toSymbol(from);
      return fromRanges.map((range) => ({ file: symbol.file, range, symbol }));
    });
    return byCaller.flat();
  });
  const edges = await mapPaced(await visit.own(sites), ({ symbol, ...site }) => ({ symbol, sites: [site] }));
  return [...(await callsAmong(visit, further)), ...edges];
}

async function referencesFrom(visit: Visit, point: Point): Promise<Place[]> {
  const params = { ...positionAt(point), context: { includeDeclaration: true } };
  const found = await toPlaces(await visit.request<Locations>("textDocument/references", params));
  return [...found, ...(await requiredUses(visit, point, (from) => definition(visit, from)))];
}

/** Puts a question at `point`, and again from one use of the same symbol in each other build that has one. */
async function inEachBuild<Found>(
  visit: Visit,
  point: Point,
  ask: (from: Point) => Promise<Found[]>,
): Promise<Found[]> {
  const { name, files } = await visit.loadUsers(point);
  let found = await ask(point);
  const { buildOf } = visit.server.language;
  if (!buildOf) return found;
  const [target] = await definition(visit, point);
  const asked = new Set([buildOf(point.file, visit.workspace.mentions.textOf(point.file)?.text ?? "")]);
  let checks = 0;
  for (const file of files) {
    await pause();
    const text = visit.workspace.mentions.textOf(file);
    const build = buildOf(file, text?.text ?? "");
    for (const { start: position } of asked.has(build) ? [] : (text?.occurrences(name) ?? [])) {
      if (++checks > MAX_CROSS_CHECKS) {
        visit.incomplete.push(`${name} is too common to follow into every module and platform.`);
        return found;
      }
      const leads = await definition(visit, { file, position }).catch((error) => {
        if (!(error instanceof RigError) || error.code !== "backend_error") throw error;
        visit.incomplete.push(`${visit.label(file)} was not searched. ${error.message}`);
        return [];
      });
      if (!target || !leads.some((lead) => lead.file === target.file && contains(lead.range, target.range.start)))
        continue;
      found = found.concat(await ask({ file, position }));
      asked.add(build);
      break;
    }
  }
  return found;
}
