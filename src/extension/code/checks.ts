import * as vscode from "vscode";
import { indentationOf } from "../../code-tools/indentation.ts";
import type { Diagnostic, FileChange, Params, Place } from "../../code-tools/provider.ts";
import { eventually } from "../documents.ts";
import { editorRange, NoAnswer, plainRange } from "./convert.ts";
import { type EditorLookup, MAX_OPEN } from "./lookup.ts";
import { askTypeScript, isTypeScript } from "./typescript.ts";

const MAX_RESOLVED_ACTIONS = 100;
const MARKERS_MS = 15_000;

export async function diagnostics(lookup: EditorLookup, { files }: Params<"diagnostics">): Promise<Diagnostic[]> {
  if (files.length > MAX_OPEN) throw new NoAnswer(`More than ${MAX_OPEN} files are to be checked.`);
  const documents = await lookup.open(files);
  const others = documents.filter((document) => !isTypeScript(document));
  const lists = await lookup.languages.withTabs(others, () =>
    Promise.all(documents.map((document) => (isTypeScript(document) ? fromTypeScript : fromMarkers)(lookup, document))),
  );
  return lists.flat();
}

async function fromTypeScript(lookup: EditorLookup, document: vscode.TextDocument): Promise<Diagnostic[]> {
  const syntax = await askTypeScript(document, "syntacticDiagnosticsSync");
  const meaning = await askTypeScript(document, "semanticDiagnosticsSync");
  if (!syntax || !meaning) throw new NoAnswer("TypeScript did not check the file.");
  return [...syntax, ...meaning].map((each) => lookup.convert.tsDiagnostic(document.uri, each));
}

async function fromMarkers(lookup: EditorLookup, document: vscode.TextDocument): Promise<Diagnostic[]> {
  const { uri } = document;
  if (!(await lookup.languages.reported(document, lookup.signal))) {
    lookup.incomplete.push(`The editor did not report on ${lookup.folder.nameOf(uri)} in time.`);
  }
  lookup.noteIndexing(document);
  return vscode.languages.getDiagnostics(uri).map((each) => lookup.convert.diagnostic(uri, each));
}

/** Those that are plain edits. Any other is a command, which could do anything, and needs `vscode_run_command`. */
async function actionsAt(lookup: EditorLookup, { file, range }: Place): Promise<vscode.CodeAction[]> {
  const document = await lookup.document(file);
  const { uri } = document;
  const ask = async (): Promise<vscode.CodeAction[]> => {
    const ofKind = (kind?: string): Thenable<vscode.CodeAction[] | undefined> =>
      vscode.commands.executeCommand(
        "vscode.executeCodeActionProvider",
        uri,
        editorRange(range),
        kind,
        MAX_RESOLVED_ACTIONS,
      );
    // Whole-file actions come only when asked for.
    return [...((await ofKind()) ?? []), ...((await ofKind("source")) ?? [])].filter(({ edit }) => edit?.size);
  };
  // Quick fixes are offered only for problems that the editor shows.
  const expected = isTypeScript(document)
    ? (await fromTypeScript(lookup, document)).filter((each) => each.range.start.line === range.start.line)
    : undefined;
  if (expected?.length === 0) return ask();
  return lookup.languages.withTabs([document], async () => {
    const isShown = ({ message, range: where }: Diagnostic): boolean =>
      vscode.languages
        .getDiagnostics(uri)
        .some((each) => each.message === message && each.range.isEqual(editorRange(where)));
    if (!expected) await lookup.languages.reported(document, lookup.signal);
    else if (!(await eventually(MARKERS_MS, lookup.signal, () => expected.every(isShown)))) {
      throw new NoAnswer("The editor does not show the problems on that line.");
    }
    return ask();
  });
}

export async function codeActions(lookup: EditorLookup, place: Place): Promise<{ title: string; kind?: string }[]> {
  return (await actionsAt(lookup, place)).map(({ title, kind }) => ({ title, kind: kind?.value }));
}

export async function codeActionChanges(
  lookup: EditorLookup,
  wanted: Params<"codeActionChanges">,
): Promise<FileChange[]> {
  const edit = (await actionsAt(lookup, wanted)).find(({ title }) => title === wanted.title)?.edit;
  if (!edit) throw new NoAnswer("The action is no longer on offer.");
  return lookup.convert.changes(edit);
}

export async function format(lookup: EditorLookup, { file }: Params<"format">): Promise<FileChange[]> {
  const document = await lookup.document(file);
  const edits = await vscode.commands.executeCommand<vscode.TextEdit[] | undefined>(
    "vscode.executeFormatDocumentProvider",
    document.uri,
    indentationOf(document.getText()),
  );
  if (!edits && !isTypeScript(document)) throw new NoAnswer("No formatter, and no need for one, look the same.");
  return [
    { kind: "edit", file, edits: (edits ?? []).map(({ range, newText }) => ({ range: plainRange(range), newText })) },
  ];
}
