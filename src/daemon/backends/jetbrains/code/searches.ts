import * as z from "zod";
import { Declined } from "../../../../code-tools/inquiry.ts";
import type { CallEdge, CodeSymbol, Params, Place, Point } from "../../../../code-tools/provider.ts";
import { namePath, plainName } from "../../../../code-tools/symbols.ts";
import { mapPaced } from "../../../../code-tools/tree/pace.ts";
import type { JsonObject } from "../../../../common/json.ts";
import { confirmFresh } from "./freshness.ts";
import { bodyOf, type CodeIde } from "./ide.ts";
import { declaredName, placeOfName } from "./names.ts";

const PAGE_SIZE = 500;
const MAX_PAGES = 40;
const MAX_CALLS = 1000;
/** The index plugin may cut a level of its hierarchy there, without saying so. */
const PLUGIN_CALLS_CUT = 20;
const NO_SYMBOL_THERE = /no (named )?(element|definition|symbol)|could not resolve/i;

const count = z.int().positive();
const spot = z.object({ file: z.string(), line: count, column: count.nullish() });
const named = spot.extend({ name: z.string() });
const paging = z.object({
  hasMore: z.boolean().optional(),
  truncated: z.boolean().optional(),
  nextCursor: z.string().nullish(),
  stale: z.literal(false).optional(),
});

/** Declines unless the IDE has the present text of every file that could use a symbol. Returns its name. */
export async function confirmSymbol(ide: CodeIde, point: Point): Promise<string> {
  const name = ide.workspace.mentions.textOf(point.file)?.wordAt(point.position) ?? "";
  const files = await ide.workspace.mentions.of(name);
  // A namesake in a language that it does not know is no use of this symbol.
  await confirmFresh(
    ide,
    files.filter((file) => ide.servers[0].suits?.(file) !== false),
  );
  return name;
}

async function allPages<Item extends z.ZodType>(
  ide: CodeIde,
  tool: string,
  key: string,
  item: Item,
  input: JsonObject,
): Promise<z.output<Item>[]> {
  const items: z.output<Item>[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const reply = await ide.read(tool, input, { pageSize: PAGE_SIZE, cursor });
    const { hasMore, truncated, nextCursor } = bodyOf(reply, paging);
    items.push(...(bodyOf(reply, z.object({ [key]: z.array(item) }))[key] ?? []));
    if (!hasMore && !truncated) return items;
    if (!nextCursor) break;
    cursor = nextCursor;
  }
  throw new Declined();
}

export async function symbols(ide: CodeIde, { query, exact, container }: Params<"symbols">): Promise<CodeSymbol[]> {
  const { mentions, tree } = ide.workspace;
  await confirmFresh(ide, await (exact ? mentions.of(query) : mentions.containing(query)));
  const found = ide.has("ide_find_symbol") ? await pluginSymbols(ide, query) : await builtInSymbols(ide, query);
  if (container && found.some((each) => each.name === query && each.container === undefined)) throw new Declined();
  return found.filter(({ file }) => tree.tracks(file));
}

async function pluginSymbols(ide: CodeIde, query: string): Promise<CodeSymbol[]> {
  const item = named.extend({ kind: z.string().nullish(), qualifiedName: z.string().nullish() });
  return mapPaced(await allPages(ide, "ide_find_symbol", "symbols", item, { query }), (each) => ({
    ...placeOfName(ide, each, plainName(each.name)),
    name: plainName(each.name),
    kind: each.kind?.toLowerCase() ?? "symbol",
    container: each.qualifiedName ? namePath(each.qualifiedName).slice(0, -1).join(".") : undefined,
  }));
}

async function builtInSymbols(ide: CodeIde, query: string): Promise<CodeSymbol[]> {
  const item = z.object({
    filePath: z.string(),
    startLine: count,
    startColumn: count,
    endLine: count,
    endColumn: count,
  });
  const { items } = await ide.json("search_symbol", z.object({ items: z.array(item) }), { q: query });
  return mapPaced(items, ({ filePath, startLine, startColumn, endLine, endColumn }) => {
    const file = ide.absolute(filePath);
    const extent = {
      start: { line: startLine - 1, character: startColumn - 1 },
      end: { line: endLine - 1, character: endColumn - 1 },
    };
    const text = ide.workspace.mentions.textOf(file);
    const declared = text && declaredName(file, text, extent);
    // The IDE matches loosely, but a name without the query's letters was misread here.
    if (!declared || ![...query.toLowerCase()].every((letter) => declared.name.toLowerCase().includes(letter)))
      throw new Declined();
    return { ...declared, file, extent, kind: "symbol" };
  });
}

export async function definition(ide: CodeIde, point: Point): Promise<Place[]> {
  const name = await confirmSymbol(ide, point);
  if (ide.has("ide_find_definition")) {
    const reply = await ide.read("ide_find_definition", ide.at(point));
    if (reply.isError && NO_SYMBOL_THERE.test(reply.text)) return [];
    const found = bodyOf(reply, spot.extend({ symbolName: z.string().nullish() }));
    return [placeOfName(ide, found, found.symbolName ?? name)];
  }
  const { symbolInfo: info } = await symbolInfo(ide, point);
  if (!info) return [];
  if (!info.declarationFile || !info.declarationLine) throw new Declined();
  return [placeOfName(ide, { file: info.declarationFile, line: info.declarationLine }, info.name ?? name)];
}

export async function hover(ide: CodeIde, point: Point): Promise<string> {
  await confirmFresh(ide, [point.file]);
  const { documentation, symbolInfo: info } = await symbolInfo(ide, point);
  const text = documentation || info?.declarationText;
  if (!text) throw new Declined();
  return text;
}

const symbolInfoSchema = z.object({
  documentation: z.string(),
  symbolInfo: z
    .object({
      name: z.string().nullish(),
      declarationText: z.string(),
      declarationFile: z.string().nullish(),
      declarationLine: z.int().nullish(),
    })
    .nullish(),
});

function symbolInfo(ide: CodeIde, point: Point): Promise<z.output<typeof symbolInfoSchema>> {
  const { file: filePath, line, column } = ide.at(point);
  return ide.json("get_symbol_info", symbolInfoSchema, { filePath, line, column });
}

export async function references(ide: CodeIde, point: Point): Promise<Place[]> {
  const name = await confirmSymbol(ide, point);
  const uses = await allPages(
    ide,
    "ide_find_references",
    "usages",
    spot.extend({ context: z.string().nullish() }),
    ide.at(point),
  );
  const places = await mapPaced(uses, (use) => placeOfName(ide, use, name, use.context ?? undefined));
  // The plugin leaves the declaration out.
  return [...(await definition(ide, point)), ...places].filter(({ file }) => ide.workspace.tree.tracks(file));
}

export async function implementations(ide: CodeIde, point: Point): Promise<Place[]> {
  // The plugin has none for Go, and an empty list would pass for an answer.
  if (point.file.endsWith(".go")) throw new Declined();
  await confirmSymbol(ide, point);
  const found = await allPages(ide, "ide_find_implementations", "implementations", named, ide.at(point));
  return mapPaced(found, (each) => placeOfName(ide, each, plainName(each.name)));
}

/** Both servers name the callers or callees, but not where the calls stand. */
export async function calls(ide: CodeIde, { direction, ...point }: Params<"calls">): Promise<CallEdge[]> {
  const name = await confirmSymbol(ide, point);
  if (ide.has("analyze_calls")) return analysedCalls(ide, name, point.file, direction);
  const input = { ...ide.at(point), direction: direction === "incoming" ? "callers" : "callees" };
  const found = await ide.json(
    "ide_call_hierarchy",
    z.object({ element: named, calls: z.array(named).max(PLUGIN_CALLS_CUT - 1) }),
    input,
    { depth: 1 },
  );
  return found.calls.map((each) => ({
    symbol: { ...placeOfName(ide, each, plainName(each.name)), name: each.name, kind: "function" },
    sites: [],
  }));
}

/** A row of the tree ends in `[2 usages, filePath="a/b.go", treePath=["main.run()"]]`. The first row is the symbol's own. */
const CALL_ROW = /filePath=("(?:[^"\\]|\\.)*"), treePath=(\[.*\])\]$/;

async function analysedCalls(ide: CodeIde, name: string, file: string, direction: string): Promise<CallEdge[]> {
  const input = { symbolFqn: name, analysisKind: direction === "incoming" ? "INCOMING_CALLS" : "OUTGOING_CALLS" };
  const { text, isError } = await ide.read("analyze_calls", input, {
    depth: 1,
    maxChildren: MAX_CALLS,
    maxNodes: MAX_CALLS,
  });
  const rows = text.split("\n").filter((row) => /[├└]─|treePath=\[/.test(row));
  const [own, ...others] = rows.map((row) => {
    const [, path = "", signatures = ""] = CALL_ROW.exec(row) ?? [];
    return {
      file: ide.absolute(bodyOf({ text: path, isError }, z.string())),
      name: plainName(bodyOf({ text: signatures, isError }, z.array(z.string())).at(-1) ?? ""),
    };
  });
  // It was asked by name, so it may have taken a namesake.
  if (own?.file !== file) throw new Declined();
  const edges: CallEdge[] = [];
  for (const other of others) {
    const start = { line: 0, character: 0 };
    const [symbol, overload] = ide.workspace.tree.tracks(other.file)
      ? (await builtInSymbols(ide, other.name)).filter((each) => each.file === other.file && each.name === other.name)
      : [{ ...other, range: { start, end: start }, kind: "function" }];
    if (!symbol || overload) throw new Declined();
    edges.push({ symbol, sites: [] });
  }
  return edges;
}
