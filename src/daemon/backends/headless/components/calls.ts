import { basename } from "node:path";
import type * as lsp from "vscode-languageserver-protocol";
import { mapPaced } from "../../../../code-tools/tree/pace.ts";
import { fileOf } from "../convert.ts";
import { covers, type MappedModule, rangeIn } from "./module.ts";
import { keyOf, type LayerRequest, located, startsOf } from "./request.ts";

const FILE_KIND = 1;
const CALLED = /^(\?\.)?\(/;

type CallItem = lsp.CallHierarchyItem;

function wholeFile({ source }: MappedModule): CallItem {
  const range = rangeIn(source, [0, 0]);
  return { name: basename(fileOf(source.uri)), kind: FILE_KIND, uri: source.uri, range, selectionRange: range };
}

/** The server's own item goes along, for the next request. A generated function stands for its component. */
function itemOf(request: LayerRequest, item: CallItem): CallItem {
  const module = request.mirror.moduleAt(item.uri);
  if (!module) return item;
  const { source } = module;
  const name = module.exact(item.selectionRange);
  const data = { generated: item };
  if (!name) return { ...wholeFile(module), data };
  const range = rangeIn(source, module.loose(item.range) ?? name);
  return { ...item, uri: source.uri, range, selectionRange: rangeIn(source, name), data };
}

const generatedItem = (item: CallItem): CallItem => item.data?.generated ?? item;

function sitesIn(request: LayerRequest, uri: string, ranges: readonly lsp.Range[]): lsp.Range[] {
  return ranges.flatMap((range) => located(request, { uri, range })?.range ?? []);
}

export async function prepareCalls(request: LayerRequest, params: lsp.TextDocumentPositionParams): Promise<CallItem[]> {
  const items = await Promise.all(startsOf(request, params).map((start) => request.ask<CallItem[]>(start)));
  return items.flatMap((some) => some ?? []).map((item) => itemOf(request, item));
}

/** A template's calls, read from its own text: Vue's generator wraps the function, which then is not what is called. */
async function templateCalls(request: LayerRequest, item: CallItem): Promise<lsp.CallHierarchyIncomingCall[]> {
  const start = { textDocument: { uri: item.uri }, position: item.selectionRange.start };
  const question = { ...start, item: undefined, context: { includeDeclaration: false } };
  const found = await request.ask<lsp.Location[]>(question, "textDocument/references");
  const calls = await mapPaced(found ?? [], ({ uri, range }) => {
    const module = request.mirror.moduleAt(uri);
    const span = module?.exact(range);
    if (!module || !span || module.translation.scripts.some((script) => covers(script, span))) return [];
    if (!CALLED.test(module.source.getText().slice(span[1], span[1] + 3))) return [];
    return [{ from: wholeFile(module), fromRanges: [rangeIn(module.source, span)] }];
  });
  return calls.flat();
}

export async function incomingCalls(request: LayerRequest, params: { item: CallItem }): Promise<unknown> {
  const item = generatedItem(params.item);
  const found = await request.ask<lsp.CallHierarchyIncomingCall[]>({ item });
  const calls = await mapPaced(found ?? [], ({ from, fromRanges }) => ({
    from: itemOf(request, from),
    fromRanges: sitesIn(request, from.uri, fromRanges),
  }));
  const listed = new Set<string>();
  const isNew = (key: string): boolean => !listed.has(key) && Boolean(listed.add(key));
  const distinct = await mapPaced([...calls, ...(await templateCalls(request, item))], ({ from, fromRanges }) => ({
    from,
    fromRanges: fromRanges.filter(({ start }) => isNew(keyOf(from.uri, start))),
  }));
  return distinct.filter(({ fromRanges }) => fromRanges.length > 0);
}

export async function outgoingCalls(request: LayerRequest, params: { item: CallItem }): Promise<unknown> {
  const item = generatedItem(params.item);
  const found = await request.ask<lsp.CallHierarchyOutgoingCall[]>({ item });
  const calls = await mapPaced(found ?? [], ({ to, fromRanges }) => ({
    to: itemOf(request, to),
    fromRanges: sitesIn(request, item.uri, fromRanges),
  }));
  return calls.filter(({ fromRanges }) => fromRanges.length > 0);
}
