import * as vscode from "vscode";
import type { CallEdge, CodeSymbol, FileChange, Params, Place, Point } from "../../code-tools/provider.ts";
import { declarationsIn } from "../../code-tools/symbols.ts";
import { messageOf, RigError } from "../../common/errors.ts";
import { NoAnswer } from "./convert.ts";
import { outlineOf } from "./languages.ts";
import { isTypeScript } from "./typescript.ts";
import { MAX_OPEN, type Visit } from "./visit.ts";

type Found = vscode.Location | vscode.LocationLink;

async function list<Item>(command: string, ...input: unknown[]): Promise<Item[]> {
  return (await vscode.commands.executeCommand<Item[] | undefined>(`vscode.${command}`, ...input)) ?? [];
}

async function at(visit: Visit, { file, position }: Point): Promise<[vscode.Uri, vscode.Position]> {
  return [(await visit.document(file)).uri, new vscode.Position(position.line, position.character)];
}

/** As `at`, with every file loaded that could use the symbol. */
async function everywhere(visit: Visit, point: Point): Promise<[vscode.Uri, vscode.Position]> {
  await visit.openRelated(point.file);
  visit.noteIndexing(await visit.document(point.file));
  return at(visit, point);
}

export async function outline(visit: Visit, { file }: Params<"outline">): Promise<CodeSymbol[]> {
  return symbolsOf(visit, await visit.document(file));
}

async function symbolsOf(visit: Visit, document: vscode.TextDocument): Promise<CodeSymbol[]> {
  return (await outlineOf(document)).map((symbol) => visit.convert.symbol(symbol, document.uri));
}

/** Outlines are complete, while an index of names is cut short without a word. */
export async function symbols(visit: Visit, { query, exact }: Params<"symbols">): Promise<CodeSymbol[]> {
  const documents = await visit.openRelated();
  if (visit.related.length > MAX_OPEN) {
    visit.incomplete.push(`${visit.related.length} files spell ${query}, so only the editor's index was searched.`);
    return (await list<vscode.SymbolInformation>("executeWorkspaceSymbolProvider", query)).map(visit.convert.indexed);
  }
  const outlines = await Promise.all(documents.map((document) => symbolsOf(visit, document)));
  return (await declarationsIn(outlines.flat()))
    .filter(({ name }) => (exact ? name === query : name.toLowerCase().includes(query.toLowerCase())))
    .map((each) => ({ ...each, container: each.containers.join(".") }));
}

export async function definition(visit: Visit, point: Point): Promise<Place[]> {
  return (await list<Found>("executeDefinitionProvider", ...(await at(visit, point)))).map(visit.convert.place);
}

export async function references(visit: Visit, point: Point): Promise<Place[]> {
  const found = await list<Found>("executeReferenceProvider", ...(await everywhere(visit, point)));
  if (found.length === 0) throw new NoAnswer("Even an unused symbol has its declaration.");
  return found.map(visit.convert.place);
}

export async function implementations(visit: Visit, point: Point): Promise<Place[]> {
  const found = await list<Found>("executeImplementationProvider", ...(await everywhere(visit, point)));
  if (found.length === 0 && !isTypeScript(await visit.document(point.file))) {
    throw new NoAnswer("A language that cannot find implementations also answers with none.");
  }
  return found.map(visit.convert.place);
}

export async function hover(visit: Visit, point: Point): Promise<string> {
  const hovers = await list<vscode.Hover>("executeHoverProvider", ...(await at(visit, point)));
  return hovers
    .flatMap(({ contents }) => contents.map((part) => (typeof part === "string" ? part : part.value)))
    .join("\n");
}

export async function calls(visit: Visit, { direction, ...point }: Params<"calls">): Promise<CallEdge[]> {
  const from = await (direction === "incoming" ? everywhere : at)(visit, point);
  const [item] = await list<vscode.CallHierarchyItem>("prepareCallHierarchy", ...from);
  if (!item) throw new NoAnswer("It is not a function, or its language has no call hierarchy.");
  const edge = (other: vscode.CallHierarchyItem, uri: vscode.Uri, ranges: vscode.Range[]): CallEdge => ({
    symbol: visit.convert.symbol(other, other.uri),
    sites: ranges.map((range) => visit.convert.place({ uri, range })),
  });
  if (direction === "incoming") {
    const callers = await list<vscode.CallHierarchyIncomingCall>("provideIncomingCalls", item);
    return callers.map(({ from: caller, fromRanges }) => edge(caller, caller.uri, fromRanges));
  }
  const callees = await list<vscode.CallHierarchyOutgoingCall>("provideOutgoingCalls", item);
  return callees.map(({ to, fromRanges }) => edge(to, item.uri, fromRanges));
}

export async function rename(visit: Visit, { newName, ...point }: Params<"rename">): Promise<FileChange[]> {
  const from = await everywhere(visit, point);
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
  return visit.convert.changes(edit);
}
