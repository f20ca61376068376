import { fileURLToPath, pathToFileURL } from "node:url";
import type * as lsp from "vscode-languageserver-protocol";
import {
  type CodeSymbol,
  type Diagnostic,
  type FileChange,
  type Place,
  type Point,
  SYMBOL_KINDS,
} from "../../../code-tools/provider.ts";
import { eachPaced } from "../../../code-tools/tree/pace.ts";

const SEVERITIES = ["error", "warning", "info", "hint"] as const;
const NOWHERE = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };

export const uriOf = (file: string): string => pathToFileURL(file).href;

/** A class inside a jar has no path, and stays an address, without its long query. */
export const fileOf = (uri: string): string => (uri.startsWith("file:") ? fileURLToPath(uri) : uri.replace(/\?.*/, ""));

export const documentAt = (file: string): { textDocument: { uri: string } } => ({ textDocument: { uri: uriOf(file) } });

export const positionAt = ({ file, position }: Point): lsp.TextDocumentPositionParams => ({
  ...documentAt(file),
  position,
});

export type Locations = lsp.Location | (lsp.Location | lsp.LocationLink)[] | null;

export async function toPlaces(locations: Locations): Promise<Place[]> {
  const places: Place[] = [];
  await eachPaced([locations ?? []].flat(), (each) =>
    places.push(
      "targetUri" in each
        ? { file: fileOf(each.targetUri), range: each.targetSelectionRange }
        : { file: fileOf(each.uri), range: each.range },
    ),
  );
  return places;
}

export type AnySymbol = lsp.DocumentSymbol | lsp.WorkspaceSymbol | lsp.CallHierarchyItem;

export function toSymbol(symbol: AnySymbol, file = ""): CodeSymbol {
  const named = { name: symbol.name, kind: SYMBOL_KINDS[symbol.kind - 1] ?? "symbol" };
  if ("location" in symbol) {
    const range = "range" in symbol.location ? symbol.location.range : NOWHERE;
    return { ...named, container: symbol.containerName, file: fileOf(symbol.location.uri), range };
  }
  return {
    ...named,
    file: "uri" in symbol ? fileOf(symbol.uri) : file,
    range: symbol.selectionRange,
    extent: symbol.range,
  };
}

export async function toOutline(symbols: readonly AnySymbol[], file: string): Promise<CodeSymbol[]> {
  const outline: CodeSymbol[] = [];
  const pending = symbols.map((symbol): [AnySymbol, siblings: CodeSymbol[]] => [symbol, outline]);
  await eachPaced(pending, ([symbol, siblings]) => {
    const children: CodeSymbol[] = [];
    siblings.push({ ...toSymbol(symbol, file), children });
    for (const child of ("children" in symbol && symbol.children) || []) pending.push([child, children]);
  });
  return outline;
}

export function toDiagnostic(file: string, { range, severity = 1, message, code }: lsp.Diagnostic): Diagnostic {
  const text = typeof message === "string" ? message : (message as lsp.MarkupContent).value;
  return { file, range, severity: SEVERITIES[severity - 1] ?? "error", message: text, code: code?.toString() };
}

export function toMarkdown(hover: lsp.Hover | null): string {
  const parts = [hover?.contents ?? []].flat().map((part) => {
    if (typeof part === "string") return part;
    return "language" in part ? `\`\`\`${part.language}\n${part.value}\n\`\`\`` : part.value;
  });
  return parts.join("\n");
}

export function toChanges(edit: lsp.WorkspaceEdit | null | undefined): FileChange[] {
  if (!edit?.documentChanges?.length) {
    return Object.entries(edit?.changes ?? {}).map(([uri, edits]) => ({ kind: "edit", file: fileOf(uri), edits }));
  }
  return edit.documentChanges.map((change): FileChange => {
    if ("textDocument" in change) {
      return { kind: "edit", file: fileOf(change.textDocument.uri), edits: change.edits as lsp.TextEdit[] };
    }
    if (change.kind === "rename") return { kind: "move", file: fileOf(change.oldUri), to: fileOf(change.newUri) };
    return { kind: change.kind, file: fileOf(change.uri) };
  });
}
