import * as vscode from "vscode";
import type { CallEdge, CodeSymbol, FileChange, Params, Place, Point } from "../../code-tools/provider.ts";
import { declarationsIn } from "../../code-tools/symbols.ts";
import { messageOf, RigError } from "../../common/errors.ts";
import { NoAnswer } from "./convert.ts";
import { outlineOf } from "./languages.ts";
import { type EditorLookup, MAX_OPEN } from "./lookup.ts";
import { isTypeScript } from "./typescript.ts";

type AnyLocation = vscode.Location | vscode.LocationLink;

async function list<Item>(command: string, ...input: unknown[]): Promise<Item[]> {
  return (await vscode.commands.executeCommand<Item[] | undefined>(`vscode.${command}`, ...input)) ?? [];
}

async function at(lookup: EditorLookup, { file, position }: Point): Promise<[vscode.Uri, vscode.Position]> {
  return [(await lookup.document(file)).uri, new vscode.Position(position.line, position.character)];
}

/** As `at`, with every file loaded that could use the symbol. */
async function everywhere(lookup: EditorLookup, point: Point): Promise<[vscode.Uri, vscode.Position]> {
  await lookup.openRelated(point.file);
  lookup.noteIndexing(await lookup.document(point.file));
  return at(lookup, point);
}

export async function outline(lookup: EditorLookup, { file }: Params<"outline">): Promise<CodeSymbol[]> {
  return symbolsOf(lookup, await lookup.document(file));
}

async function symbolsOf(lookup: EditorLookup, document: vscode.TextDocument): Promise<CodeSymbol[]> {
  return (await outlineOf(document)).map((symbol) => lookup.convert.symbol(symbol, document.uri));
}

/** Outlines are complete, while an index of names is cut short without a word. */
export async function symbols(lookup: EditorLookup, { query, exact }: Params<"symbols">): Promise<CodeSymbol[]> {
  const documents = await lookup.openRelated();
  if (lookup.related.length > MAX_OPEN) {
    lookup.incomplete.push(`${lookup.related.length} files spell ${query}, so only the editor's index was searched.`);
    return (await list<vscode.SymbolInformation>("executeWorkspaceSymbolProvider", query)).map(lookup.convert.indexed);
  }
  const outlines = await Promise.all(documents.map((document) => symbolsOf(lookup, document)));
  return (await declarationsIn(outlines.flat()))
    .filter(({ name }) => (exact ? name === query : name.toLowerCase().includes(query.toLowerCase())))
    .map((each) => ({ ...each, container: each.containers.join(".") }));
}

export async function definition(lookup: EditorLookup, point: Point): Promise<Place[]> {
  return (await list<AnyLocation>("executeDefinitionProvider", ...(await at(lookup, point)))).map(lookup.convert.place);
}

export async function references(lookup: EditorLookup, point: Point): Promise<Place[]> {
  const found = await list<AnyLocation>("executeReferenceProvider", ...(await everywhere(lookup, point)));
  if (found.length === 0) throw new NoAnswer("Even an unused symbol has its declaration.");
  return found.map(lookup.convert.place);
}

export async function implementations(lookup: EditorLookup, point: Point): Promise<Place[]> {
  const found = await list<AnyLocation>("executeImplementationProvider", ...(await everywhere(lookup, point)));
  if (found.length === 0 && !isTypeScript(await lookup.document(point.file))) {
    throw new NoAnswer("A language that cannot find implementations also answers with none.");
  }
  return found.map(lookup.convert.place);
}

export async function hover(lookup: EditorLookup, point: Point): Promise<string> {
  const hovers = await list<vscode.Hover>("executeHoverProvider", ...(await at(lookup, point)));
  return hovers
    .flatMap(({ contents }) => contents.map((part) => (typeof part === "string" ? part : part.value)))
    .join("\n");
}

export async function calls(lookup: EditorLookup, { direction, ...point }: Params<"calls">): Promise<CallEdge[]> {
  const from = await (direction === "incoming" ? everywhere : at)(lookup, point);
  const [item] = await list<vscode.CallHierarchyItem>("prepareCallHierarchy", ...from);
  if (!item) throw new NoAnswer("It is not a function, or its language has no call hierarchy.");
  const edge = (other: vscode.CallHierarchyItem, uri: vscode.Uri, ranges: vscode.Range[]): CallEdge => ({
    symbol: lookup.convert.symbol(other, other.uri),
    sites: ranges.map((range) => lookup.convert.place({ uri, range })),
  });
  if (direction === "incoming") {
    const callers = await list<vscode.CallHierarchyIncomingCall>("provideIncomingCalls", item);
    return callers.map(({ from: caller, fromRanges }) => edge(caller, caller.uri, fromRanges));
  }
  const callees = await list<vscode.CallHierarchyOutgoingCall>("provideOutgoingCalls", item);
  return callees.map(({ to, fromRanges }) => edge(to, item.uri, fromRanges));
}

export async function rename(lookup: EditorLookup, { newName, ...point }: Params<"rename">): Promise<FileChange[]> {
  const from = await everywhere(lookup, point);
  const edit = await vscode.commands
    .executeCommand<vscode.WorkspaceEdit | undefined>("vscode.executeDocumentRenameProvider", ...from, newName)
    .then(undefined, (cause) => {
      // These words are the editor's own, for a language that has no rename.
      if (messageOf(cause) === "No result.") return undefined;
      throw new RigError("unsupported", `The editor will not rename it: ${messageOf(cause)}`, {
        next: "Make this change by hand.",
      });
    });
  if (!edit) throw new NoAnswer("Its language has no rename.");
  return lookup.convert.changes(edit);
}
