import { callsTo } from "./accounting/calls.ts";
import { notePossible, usesOf } from "./accounting/uses.ts";
import type { Inquiry } from "./inquiry.ts";
import { withOmitted } from "./omitted.ts";
import type { CodeSymbol, Place } from "./provider.ts";
import { counted, inFiles, location, locationLine, type Page, paged, pagedWithPossible } from "./render.ts";
import { atName, findTarget, findTargets, type SymbolInput } from "./resolve.ts";
import {
  CALLABLE_KINDS,
  comparePlaces,
  type Declaration,
  declarationsIn,
  distinct,
  isLocalOf,
  liesIn,
  namePath,
  placeKey,
  qualifiedName,
  repeats,
} from "./symbols.ts";
import { collectPaced, eachPaced, filterPaced } from "./tree/pace.ts";

const MAX_DESCRIBED = 10;
const ANONYMOUS = / callback$|^<\w+>$/;

export async function findDefinition(inquiry: Inquiry, input: SymbolInput & Page): Promise<string> {
  const targets = await findTargets(inquiry, input);
  return listed(inquiry, `${counted(targets.length, "definition")} of ${input.symbol}`, targets, input);
}

export async function findReferences(inquiry: Inquiry, input: SymbolInput & Page): Promise<string> {
  inquiry.needs("references");
  const { sure, possible } = await usesOf(inquiry, await findTarget(inquiry, input));
  notePossible(inquiry, input.symbol, possible);
  const total = `${counted(sure.length, "reference")} to ${input.symbol}${inFiles(sure)}`;
  return pagedWithPossible(inquiry, total, [sure, possible], input, (place) => locationLine(inquiry, place));
}

export async function findImplementations(inquiry: Inquiry, input: SymbolInput & Page): Promise<string> {
  inquiry.needs("implementations");
  const target = await findTarget(inquiry, input);
  const all = await distinct(await inquiry.ask("implementations", target.at));
  const places = all.filter((place) => placeKey(place) !== placeKey(target));
  return listed(inquiry, `${counted(places.length, "implementation")} of ${input.symbol}`, places, input);
}

export async function describeSymbol(inquiry: Inquiry, input: SymbolInput): Promise<string> {
  inquiry.needs("hover");
  const targets = await findTargets(inquiry, input);
  const described = await Promise.all(
    targets.slice(0, MAX_DESCRIBED).map(async (target) => {
      const hover = inquiry.shows(target.file) ? await inquiry.ask("hover", target.at) : "";
      return `${locationLine(inquiry, target)}\n${hover.trim() || "(no description)"}`;
    }),
  );
  const cut = targets.length > MAX_DESCRIBED ? ` (showing ${MAX_DESCRIBED}; pass file and line to choose)` : "";
  return `${counted(targets.length, "symbol")} named ${input.symbol}${cut}\n${described.join("\n\n")}`;
}

export async function callHierarchy(
  inquiry: Inquiry,
  input: SymbolInput & Page & { direction: "incoming" | "outgoing" },
): Promise<string> {
  inquiry.needs("calls");
  const { direction, symbol } = input;
  const target = await findTarget(inquiry, input);
  const { edges, possible } =
    direction === "incoming"
      ? await callsTo(inquiry, target)
      : { edges: await inquiry.ask("calls", { ...target.at, direction }), possible: [] };
  notePossible(inquiry, symbol, possible);
  const calls = await distinct(
    edges.flatMap(({ symbol: other, sites }) =>
      (sites.length > 0 ? sites : [other]).map((site) => ({ ...site, other })),
    ),
  );
  if (edges.some(({ sites }) => sites.length === 0)) {
    const total = `${counted(calls.length, direction === "incoming" ? "caller" : "callee")} of ${symbol}`;
    return pagedWithPossible(inquiry, total, [calls, possible], input, (call) => locationLine(inquiry, call));
  }
  const total = `${counted(calls.length, "call")} ${direction === "incoming" ? "to" : "from"} ${symbol}`;
  return pagedWithPossible(inquiry, total, [calls, possible], input, (call) => {
    if (!inquiry.shows(call.file)) return location(inquiry, call);
    const name = call.other.kind === "file" || call.other.name.includes("/") ? "top level" : call.other.name;
    const relation = direction === "incoming" ? `in ${name}` : `calls ${name}, ${location(inquiry, call.other)}`;
    return `${locationLine(inquiry, call)}  [${relation}]`;
  });
}

export async function findSymbol(inquiry: Inquiry, input: { query: string } & Page): Promise<string> {
  const wanted = namePath(input.query);
  const query = wanted.pop() ?? input.query;
  const lowered = query.toLowerCase();
  const closeness = (name: string): number =>
    name === query ? 0 : name.toLowerCase() === lowered ? 1 : name.toLowerCase().startsWith(lowered) ? 2 : 3;
  const symbols = await inquiry.ask("symbols", { query });
  const served = await declarationsIn(symbols, (name) => name.toLowerCase().includes(lowered));
  const declarations = await withOmitted(inquiry, served, query, await inquiry.workspace.mentions.of(query));
  const byCloseness: Declaration[][] = [[], [], [], []];
  const fitting = await filterPaced(declarations, (each) => !each.local && liesIn(each, wanted));
  await eachPaced(await distinct(fitting), (each) => byCloseness[closeness(each.name)]?.push(each));
  const found = byCloseness.flat();
  return paged(
    `${counted(found.length, "symbol")} matching ${input.query}`,
    found,
    input,
    (each) => `${locationLine(inquiry, atName(inquiry, each))}  [${kindOf(inquiry, each)} ${qualifiedName(each)}]`,
  );
}

export async function outline(inquiry: Inquiry, input: { file: string } & Page): Promise<string> {
  const { file } = inquiry.file(input.file);
  const rows = await collectPaced(rowsOf(await inquiry.outline(file)));
  return paged(`${counted(rows.length, "symbol")} in ${inquiry.label(file)}`, rows, input, ([symbol, depth]) => {
    const { name, range, extent = range } = symbol;
    const [first, last] = [extent.start.line + 1, extent.end.line + 1];
    return `${"  ".repeat(depth)}${first}${last > first ? `-${last}` : ""}: ${kindOf(inquiry, symbol)} ${name}`;
  });
}

function* rowsOf(symbols: readonly CodeSymbol[], depth = 0): Generator<[CodeSymbol, depth: number]> {
  for (const symbol of symbols.toSorted(comparePlaces)) {
    yield [symbol, depth];
    yield* rowsOf(symbol.children?.filter((child) => isWorthShowing(symbol, child)) ?? [], depth + 1);
  }
}

/** A function's own variables and callbacks would drown the rest. Callbacks in callbacks are a test file's structure. */
function isWorthShowing(outer: CodeSymbol, symbol: CodeSymbol): boolean {
  if (repeats(outer, symbol)) return false;
  if (ANONYMOUS.test(symbol.name)) return ANONYMOUS.test(outer.name);
  return !isLocalOf(outer, symbol) || CALLABLE_KINDS.has(symbol.kind) || symbol.kind === "class";
}

/** LSP has no kind for a type alias, so servers call it a class. */
function kindOf(inquiry: Inquiry, { kind, file, range: { start } }: CodeSymbol): string {
  return kind === "class" && /\btype $/.test(inquiry.text(file)?.before(start) ?? "") ? "type" : kind;
}

function listed(inquiry: Inquiry, total: string, places: readonly Place[], page: Page): Promise<string> {
  return paged(total, places, page, (place) => locationLine(inquiry, place));
}
