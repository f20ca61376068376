import type * as lsp from "vscode-languageserver-protocol";
import { eachPaced, mapPaced } from "../../../../code-tools/tree/pace.ts";
import { type Locations, toPlaces, uriOf } from "../convert.ts";
import { covers, type MappedModule, rangeIn, spanIn } from "./module.ts";
import { acrossLinks, keyOf, type LayerRequest, located, startsOf } from "./request.ts";

const TOP = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };
/** Matches the line on which a generator declares the component itself. */
const COMPONENT_DECLARATION =
  /^(\/\*.*\*\/)?export default |^(export )?const \S+__SvelteComponent_ |^const __VLS_export /;

async function generatedLocations(
  request: LayerRequest,
  params: lsp.TextDocumentPositionParams,
): Promise<lsp.Location[]> {
  return acrossLinks(request, startsOf(request, params), async (start) =>
    mapPaced(await toPlaces(await request.ask<Locations>(start)), ({ file, range }) => ({
      uri: file.startsWith("/") ? uriOf(file) : file,
      range,
    })),
  );
}

async function distinctLocations(
  found: readonly lsp.Location[],
  map: (location: lsp.Location) => lsp.Location | undefined,
): Promise<lsp.Location[]> {
  const distinct = new Map<string, lsp.Location>();
  await eachPaced(found, (each) => {
    const location = map(each);
    if (location) distinct.set(keyOf(location.uri, location.range.start), location);
  });
  return [...distinct.values()];
}

export async function uses(request: LayerRequest, params: lsp.TextDocumentPositionParams): Promise<lsp.Location[]> {
  return distinctLocations(await generatedLocations(request, params), (each) => located(request, each));
}

/** A component has no declaration of its own, so its definition is the top of its file. */
export async function definitions(
  request: LayerRequest,
  params: lsp.TextDocumentPositionParams,
): Promise<lsp.Location[]> {
  const top = ({ uri, range }: lsp.Location): lsp.Location | undefined => {
    const module = request.mirror.moduleAt(uri);
    const { line } = range.start;
    const text = module?.generated.getText({ start: { line, character: 0 }, end: { line: line + 1, character: 0 } });
    return module && COMPONENT_DECLARATION.test(text ?? "") ? { uri: module.source.uri, range: TOP } : undefined;
  };
  return distinctLocations(await generatedLocations(request, params), (each) => located(request, each) ?? top(each));
}

export async function hover(request: LayerRequest, params: lsp.TextDocumentPositionParams): Promise<lsp.Hover | null> {
  for (const start of startsOf(request, params)) {
    const found = await request.ask<lsp.Hover>(start);
    if (found) return { contents: found.contents };
  }
  return null;
}

/** What the scripts declare. The generator's own symbols give way to those inside them. */
async function declaredIn(module: MappedModule, symbols: readonly lsp.DocumentSymbol[]): Promise<lsp.DocumentSymbol[]> {
  const declared: lsp.DocumentSymbol[] = [];
  await eachPaced(symbols, async (symbol) => {
    const children = await declaredIn(module, symbol.children ?? []);
    const name = module.exact(symbol.selectionRange);
    if (!name || name[0] === name[1] || !module.translation.scripts.some((script) => covers(script, name))) {
      for (const child of children) declared.push(child);
      return;
    }
    const extent = module.loose(symbol.range);
    const range = rangeIn(module.source, extent && covers(extent, name) ? extent : name);
    declared.push({ ...symbol, selectionRange: rangeIn(module.source, name), range, children });
  });
  return declared;
}

export async function outline(request: LayerRequest, { textDocument }: lsp.DocumentSymbolParams): Promise<unknown> {
  const lists = request.mirror.modulesOf(textDocument.uri).map(async (module) => {
    const symbols = await request.ask<lsp.DocumentSymbol[]>({ textDocument: { uri: module.uri } });
    const offsetOf = ({ range }: lsp.DocumentSymbol): number => spanIn(module.source, range)[0];
    return (await declaredIn(module, symbols ?? [])).sort((a, b) => offsetOf(a) - offsetOf(b));
  });
  return (await Promise.all(lists)).flat();
}

export async function workspaceSymbols(request: LayerRequest): Promise<lsp.SymbolInformation[]> {
  const found = await mapPaced((await request.ask<lsp.SymbolInformation[]>()) ?? [], (symbol) => {
    const location = located(request, symbol.location);
    return location ? [{ ...symbol, location }] : [];
  });
  return found.flat();
}
