import type * as lsp from "vscode-languageserver-protocol";
import { type FindDefinition, probe } from "../../../code-tools/probe.ts";
import type { CallEdge, CodeSymbol, FileChange, Params, Place, Point } from "../../../code-tools/provider.ts";
import { someOf } from "../../../code-tools/render.ts";
import { type Declaration, declarationsIn, placeKey, pointAt } from "../../../code-tools/symbols.ts";
import { contains, isMinified, spellings, wordOffsets } from "../../../code-tools/text.ts";
import { filterPaced, mapPaced } from "../../../code-tools/tree/pace.ts";
import { RigError } from "../../../common/errors.ts";
import { type AnySymbol, fileOf, type Locations, positionAt, toChanges, toPlaces, toSymbol } from "./convert.ts";
import type { ServerLookup } from "./lookup.ts";

/** Servers cut a search for symbols at 100 or more. */
const SHORTEST_CUT = 100;
const MAX_CROSS_CHECKS = 2000;

/** The declarations in `files` that fit. Outlines have every kind of symbol, and no server cuts them short. */
export async function symbols(
  lookup: ServerLookup,
  { query, exact }: Params<"symbols">,
  files: readonly string[],
): Promise<CodeSymbol[]> {
  const { server } = lookup;
  const lowered = query.toLowerCase();
  const fits = (name: string): boolean => (exact ? name === query : name.toLowerCase().includes(lowered));
  const indexed = async (): Promise<Declaration[]> => {
    const found = (await lookup.request<AnySymbol[] | null>("workspace/symbol", { query })) ?? [];
    return lookup.own(await declarationsIn(await mapPaced(found, (symbol) => toSymbol(symbol)), fits));
  };
  let declaring =
    exact && server.spec.syntax.grammar ? await filterPaced(files, (file) => !onlyCalls(lookup, file, query)) : files;
  if (declaring.length > server.spec.maxOpen) {
    await lookup.open(files.slice(0, 1));
    const fitting = await indexed();
    declaring = [...new Set(fitting.map(({ file }) => file))];
    if (fitting.length >= SHORTEST_CUT || fitting.length === 0 || !(server.spec.loadsAll || server.spec.indexes)) {
      lookup.incomplete.push(
        `${files.length} files spell ${query}, so only ${server.name}'s own index of names was searched.`,
      );
    }
    if (declaring.length > server.spec.maxOpen) return fitting;
  }
  await lookup.reach(declaring);
  // An outline takes time by the square of a line's length: over a minute for one bundle, in which no agent is served.
  const { mentions } = lookup.workspace;
  const minified = new Set(
    server.capabilities.workspaceSymbolProvider
      ? await filterPaced(declaring, (file) => isMinified(mentions.bytesOf(file)))
      : [],
  );
  const outlines = await mapPaced(declaring, (file) => (minified.has(file) ? [] : lookup.outline(file)));
  const found = await declarationsIn(outlines.flat(), fits);
  const outlined = await mapPaced(found, (each) => ({ ...each, container: each.containers.join(".") }));
  if (minified.size === 0) return outlined;
  const fitting = await indexed();
  if (fitting.length >= SHORTEST_CUT) {
    const labels = [...minified].map((file) => lookup.workspace.label(file));
    lookup.incomplete.push(`${server.name}'s index may not have every ${query} in the minified ${someOf(labels)}.`);
  }
  return [...outlined, ...fitting.filter(({ file }) => minified.has(file))];
}

/** Whether a file only calls the name as a member, which in the built-in languages declares nothing. */
function onlyCalls(lookup: ServerLookup, file: string, name: string): boolean {
  const text = lookup.text(file)?.text ?? "";
  for (const at of wordOffsets(text, name)) if (text[at - 1] !== "." || text[at + name.length] !== "(") return false;
  return true;
}

export async function references(lookup: ServerLookup, point: Point): Promise<Place[]> {
  await lookup.loadCandidates(point);
  const params = { ...positionAt(point), context: { includeDeclaration: true } };
  const found = await toPlaces(await lookup.request<Locations>("textDocument/references", params));
  if (found.length > 0) return lookup.own(found);
  // Each spelling is then asked about by itself, as for a macro or a member that is assigned.
  if ((await lookup.definition(point)).length > 0) return [];
  // Even an unused symbol has its declaration, so the server does not know this one.
  throw new RigError(
    "not_found",
    `${lookup.server.name} knows no symbol at ${lookup.workspace.label(point.file)}:${point.position.line + 1}.`,
    {
      next: "Check that the file is part of the project's build.",
    },
  );
}

export async function rename(lookup: ServerLookup, { newName, ...point }: Params<"rename">): Promise<FileChange[]> {
  await lookup.loadCandidates(point);
  const edit = lookup.request<lsp.WorkspaceEdit | null>("textDocument/rename", { ...positionAt(point), newName });
  return toChanges(
    await edit.catch((cause) => {
      if (!(cause instanceof RigError) || !lookup.server.spec.libraryError?.test(cause.message)) throw cause;
      throw new RigError("outside_project", "That overrides a member in a library. Nothing was changed.", {
        next: "Keep the name, since the library calls it by this one.",
        cause,
      });
    }),
  );
}

export async function implementations(
  lookup: ServerLookup,
  { withLibraries, ...point }: Params<"implementations">,
): Promise<Place[]> {
  const { server } = lookup;
  const ask = async (from: Point): Promise<Place[]> =>
    toPlaces(await lookup.request<Locations>("textDocument/implementation", positionAt(from)));
  if (withLibraries) {
    await lookup.loadCandidates(point);
    return ask(point);
  }
  let found = await lookup.own(await inEachBuild(lookup, point, ask));
  if (server.spec.loadsAll || server.spec.indexes) return found;
  // A subclass of an implementation need not spell the name, so its project may not be loaded yet.
  for (const loaded = new Set<string>(); ; found = await lookup.own(await ask(point))) {
    const fresh = found.filter((place) => !loaded.has(placeKey(place)));
    if (fresh.length === 0) return found;
    for (const place of fresh) {
      loaded.add(placeKey(place));
      await lookup.loadCandidates(pointAt(place));
    }
  }
}

export async function calls(lookup: ServerLookup, { direction, ...point }: Params<"calls">): Promise<CallEdge[]> {
  const itemAt = async (from: Point): Promise<lsp.CallHierarchyItem> => {
    const [item] =
      (await lookup.request<lsp.CallHierarchyItem[] | null>("textDocument/prepareCallHierarchy", positionAt(from))) ??
      [];
    if (item) return item;
    throw new RigError("invalid_arguments", "That symbol is not a function or a method.", {
      next: "Use find_references.",
    });
  };
  if (direction === "outgoing") {
    await lookup.open([point.file]);
    const item = await itemAt(point);
    const found =
      (await lookup.request<lsp.CallHierarchyOutgoingCall[] | null>("callHierarchy/outgoingCalls", { item })) ?? [];
    return found.map(({ to, fromRanges }) => ({
      symbol: toSymbol(to),
      sites: fromRanges.map((range) => ({ file: fileOf(item.uri), range })),
    }));
  }
  await lookup.loadCandidates(point);
  const item = await itemAt(point);
  const found =
    (await lookup.request<lsp.CallHierarchyIncomingCall[] | null>("callHierarchy/incomingCalls", { item })) ?? [];
  const sites = await mapPaced(found, ({ from, fromRanges }) => {
    const symbol = toSymbol(from);
    return fromRanges.map((range) => ({ file: symbol.file, range, symbol }));
  });
  return mapPaced(await lookup.own(sites.flat()), ({ symbol, ...site }) => ({ symbol, sites: [site] }));
}

/** Puts a question at `point`, and again from one use of the same symbol in each other build that has one. */
async function inEachBuild<Found>(
  lookup: ServerLookup,
  point: Point,
  ask: (from: Point) => Promise<Found[]>,
): Promise<Found[]> {
  const { name, files } = await lookup.loadCandidates(point);
  let found = await ask(point);
  const { buildOf } = lookup.server.spec;
  if (!buildOf) return found;
  const [target] = await lookup.definition(point);
  const builds = new Map(
    await mapPaced([point.file, ...files], (file) => [file, buildOf(file, lookup.text(file)?.text ?? "")] as const),
  );
  const elsewhere = files.filter((file) => builds.get(file) !== builds.get(point.file));
  const definition: FindDefinition = (from) =>
    lookup.definition(from).catch((error) => {
      if (!(error instanceof RigError) || error.code !== "backend_error") throw error;
      lookup.incomplete.push(`${lookup.workspace.label(from.file)} was not searched. ${error.message}`);
      return [];
    });
  const isTarget = ({ file, range }: Place): boolean => file === target?.file && contains(range, target.range.start);
  const { found: uses, isOverLimit } = await probe(
    spellings(name, elsewhere, (file) => lookup.text(file)),
    definition,
    ({ definitions }) => definitions.some(isTarget),
    { limit: MAX_CROSS_CHECKS, groupBy: ({ file }) => builds.get(file) ?? "" },
  );
  if (isOverLimit) lookup.incomplete.push(`${name} is too common to follow into every module and platform.`);
  for (const { place } of uses) found = found.concat(await ask(pointAt(place)));
  return found;
}
