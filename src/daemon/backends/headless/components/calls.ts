import { basename } from "node:path";
import type * as lsp from "vscode-languageserver-protocol";
import { mapPaced } from "../../../../code-tools/tree/pace.ts";
import { fileOf } from "../convert.ts";
import { type Exchange, located, startsOf } from "./exchange.ts";
import { rangeIn } from "./module.ts";

const FILE_KIND = 1;

type Item = lsp.CallHierarchyItem;

/** The server's own item goes along, for the next request. A generated function stands for its component. */
function itemOf(exchange: Exchange, item: Item): Item {
  const module = exchange.mirror.moduleAt(item.uri);
  if (!module) return item;
  const { uri } = module.source;
  const name = module.exact(item.selectionRange);
  const selectionRange = rangeIn(module.source, name ?? [0, 0]);
  const range = rangeIn(module.source, (name && module.loose(item.range)) ?? name ?? [0, 0]);
  const named = name ? item : { name: basename(fileOf(uri)), kind: FILE_KIND as lsp.SymbolKind };
  return { ...named, uri, range, selectionRange, data: { generated: item } };
}

const generatedItem = (item: Item): Item => item.data?.generated ?? item;

function sitesIn(exchange: Exchange, uri: string, ranges: readonly lsp.Range[]): lsp.Range[] {
  return ranges.flatMap((range) => located(exchange, { uri, range })?.range ?? []);
}

export async function prepareCalls(exchange: Exchange, params: lsp.TextDocumentPositionParams): Promise<Item[]> {
  const items = await Promise.all(startsOf(exchange, params).map((start) => exchange.ask<Item[]>(start)));
  return items.flatMap((some) => some ?? []).map((item) => itemOf(exchange, item));
}

export async function incomingCalls(exchange: Exchange, { item }: { item: Item }): Promise<unknown> {
  const found = await exchange.ask<lsp.CallHierarchyIncomingCall[]>({ item: generatedItem(item) });
  const calls = await mapPaced(found ?? [], ({ from, fromRanges }) => ({
    from: itemOf(exchange, from),
    fromRanges: sitesIn(exchange, from.uri, fromRanges),
  }));
  return calls.filter(({ fromRanges }) => fromRanges.length > 0);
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
