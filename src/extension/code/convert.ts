import * as vscode from "vscode";
import {
  type CodeSymbol,
  type Diagnostic,
  type FileChange,
  type Place,
  type Range,
  SYMBOL_KINDS,
} from "../../code-tools/provider.ts";
import type { Folder } from "../folder.ts";
import type { TsDiagnostic } from "./typescript.ts";

const SEVERITIES = ["error", "warning", "info", "hint"] as const;

/** The editor has no answer that rig could rely on. */
export class NoAnswer extends Error {}

/** A step of a `WorkspaceEdit`, as the editor keeps it. */
interface EditEntry {
  uri?: vscode.Uri;
  edit?: Partial<vscode.TextEdit>;
  from?: vscode.Uri;
  to?: vscode.Uri;
}

/** Turns the editor's values into the plain ones of the code tools. */
export class Converter {
  constructor(private readonly folder: Folder) {}

  readonly place = (found: vscode.Location | vscode.LocationLink): Place =>
    "uri" in found
      ? { file: this.file(found.uri), range: plainRange(found.range) }
      : { file: this.file(found.targetUri), range: plainRange(found.targetSelectionRange ?? found.targetRange) };

  symbol(found: vscode.DocumentSymbol | vscode.CallHierarchyItem, uri: vscode.Uri): CodeSymbol {
    return {
      name: found.name,
      kind: SYMBOL_KINDS[found.kind] ?? "symbol",
      ...this.place({ uri, range: found.selectionRange }),
      extent: plainRange(found.range),
      children: "children" in found ? found.children.map((child) => this.symbol(child, uri)) : undefined,
    };
  }

  readonly indexed = ({ name, kind, containerName, location }: vscode.SymbolInformation): CodeSymbol => ({
    name,
    kind: SYMBOL_KINDS[kind] ?? "symbol",
    container: containerName,
    ...this.place(location),
  });

  diagnostic(uri: vscode.Uri, { range, severity, message, code }: vscode.Diagnostic): Diagnostic {
    const plainCode = typeof code === "object" ? code.value : code;
    return { ...this.place({ uri, range }), severity: SEVERITIES[severity], message, code: plainCode?.toString() };
  }

  tsDiagnostic(uri: vscode.Uri, { start, end, category, text, code }: TsDiagnostic): Diagnostic {
    const range = new vscode.Range(start.line - 1, start.offset - 1, end.line - 1, end.offset - 1);
    const severity = category === "error" || category === "warning" ? category : "hint";
    return { ...this.place({ uri, range }), severity, message: text, code: String(code) };
  }

  /** The public `entries()` leaves out files that are created, moved or deleted, and half an edit is a wrong one. */
  changes(edit: vscode.WorkspaceEdit): FileChange[] {
    const entries = (edit as { _allEntries?(): EditEntry[] })._allEntries?.();
    if (!entries) throw new NoAnswer("This editor does not show the whole of an edit.");
    const changes: FileChange[] = [];
    const growing = new Map<string, Extract<FileChange, { kind: "edit" }>>();
    for (const { uri, edit: text, from, to } of entries) {
      if (uri && text?.range && typeof text.newText === "string") {
        const file = this.file(uri);
        const step = growing.get(file) ?? { kind: "edit", file, edits: [] };
        if (!growing.has(file)) changes.push(step);
        growing.set(file, step);
        step.edits.push({ range: plainRange(text.range), newText: text.newText });
        continue;
      }
      growing.clear();
      if (from && to) changes.push({ kind: "move", file: this.file(from), to: this.file(to) });
      else if (to) changes.push({ kind: "create", file: this.file(to) });
      else if (from) changes.push({ kind: "delete", file: this.file(from) });
      else throw new NoAnswer("The edit has a snippet or a notebook cell.");
    }
    return changes;
  }

  /** A class inside a jar has no path, and stays an address. */
  private file(uri: vscode.Uri): string {
    return uri.scheme === "file" ? this.folder.pathOf(uri) : uri.toString();
  }
}

export function plainRange({ start, end }: Range): Range {
  return { start: { line: start.line, character: start.character }, end: { line: end.line, character: end.character } };
}

export const editorRange = ({ start, end }: Range): vscode.Range =>
  new vscode.Range(start.line, start.character, end.line, end.character);
