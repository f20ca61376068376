import { basename } from "node:path";
import type * as lsp from "vscode-languageserver-protocol";
import { mapPaced } from "../../../../code-tools/tree/pace.ts";
import { fileOf } from "../convert.ts";
import { type Exchange, keyOf, located, startsOf } from "./exchange.ts";
import { covers, type MappedModule, rangeIn } from "./module.ts";

const FILE_KIND = 1;
const CALLED = /^(\?\.)?\(/;

type Item = lsp.CallHierarchyItem;

function wholeFile({ source }: MappedModule): Item {
  const range = rangeIn(source, [0, 0]);
  return { name: basename(fileOf(source.uri)), kind: FILE_KIND, uri: source.uri, range, selectionRange: range };
}

/** The server's own item goes along, for the next request. A generated function stands for its component. */
function itemOf(exchange: Exchange, item: Item): Item {
  const module = exchange.mirror.moduleAt(item.uri);
  if (!module) return item;
  const { source } = module;
  const name = module.exact(item.selectionRange);
  const data = { generated: item };
  if (!name) return { ...wholeFile(module), data };
  const range = rangeIn(source, module.loose(item.range) ?? name);
  return { ...item, uri: source.uri, range, selectionRange: rangeIn(source, name), data };
}

const generatedItem = (item: Item): Item => item.data?.generated ?? item;

function sitesIn(exchange: Exchange, uri: string, ranges: readonly lsp.Range[]): lsp.Range[] {
  return ranges.flatMap((range) => located(exchange, { uri, range })?.range ?? []);
}

export async function prepareCalls(exchange: Exchange, params: lsp.TextDocumentPositionParams): Promise<Item[]> {
  const items = await Promise.all(startsOf(exchange, params).map((start) => exchange.ask<Item[]>(start)));
  return items.flatMap((some) => some ?? []).map((item) => itemOf(exchange, item));
}

/** A template's calls, read from its own text: Vue's generator wraps the function, which then is not what is called. */
async function templateCalls(exchange: Exchange, item: Item): Promise<lsp.CallHierarchyIncomingCall[]> {
  const start = { textDocument: { uri: item.uri }, position: item.selectionRange.start };
  const question = { ...start, item: undefined, context: { includeDeclaration: false } };
  const found = await exchange.ask<lsp.Location[]>(question, "textDocument/references");
  const calls = await mapPaced(found ?? [], ({ uri, range }) => {
    const module = exchange.mirror.moduleAt(uri);
    const span = module?.exact(range);
    if (!module || !span || module.translation.scripts.some((script) => covers(script, span))) return [];
    if (!CALLED.test(module.source.getText().slice(span[1], span[1] + 3))) return [];
    return [{ from: wholeFile(module), fromRanges: [rangeIn(module.source, span)] }];
  });
  return calls.flat();
}

export async function incomingCalls(exchange: Exchange, params: { item: Item }): Promise<unknown> {
  const item = generatedItem(params.item);
  const found = await exchange.ask<lsp.CallHierarchyIncomingCall[]>({ item });
  const calls = await mapPaced(found ?? [], ({ from, fromRanges }) => ({
    from: itemOf(exchange, from),
    fromRanges: sitesIn(exchange, from.uri, fromRanges),
  }));
  const listed = new Set<string>();
  const isNew = (key: string): boolean => !listed.has(key) && Boolean(listed.add(key));
  const distinct = await mapPaced([...calls, ...(await templateCalls(exchange, item))], ({ from, fromRanges }) => ({
    from,
    fromRanges: fromRanges.filter(({ start }) => isNew(keyOf(from.uri, start))),
  }));
  return distinct.filter(({ fromRanges }) => fromRanges.length > 0);
}

export async function outgoingCalls(exchange: Exchange, params: { item: Item }): Promise<unknown> {
  const item = generatedItem(params.item);
  const found = await exchange.ask<lsp.CallHierarchyOutgoingCall[]>({ item });
  const calls = await mapPaced(found ?? [], ({ to, fromRanges }) => ({
    to: itemOf(exchange, to),
    fromRanges: sitesIn(exchange, item.uri, fromRanges),
  }));
  return calls.filter(({ fromRanges }) => fromRanges.length > 0);
}
