import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { askTypeScript } from "./code/typescript.ts";
import type { Folder } from "./folder.ts";

const POLL_MS = 25;
const RELOAD_MS = 10_000;

export const dirtyDocuments = (): vscode.TextDocument[] =>
  vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === "file");

export function tabOf(uri: vscode.Uri): vscode.Tab | undefined {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.find(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString());
}

/** Whether `probe` came true within `ms`. */
export async function eventually(ms: number, signal: AbortSignal, probe: () => unknown): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!(await probe())) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS, undefined, { signal });
  }
  return true;
}

/** The editor reloads a document a moment after its file changes. False if it has not. */
export function caughtUp(document: vscode.TextDocument, signal: AbortSignal): Promise<boolean> {
  // The editor gives a file with mixed line ends the commoner one.
  const plain = (text: string): string => text.replace(/\r\n?/g, "\n");
  return eventually(RELOAD_MS, signal, async () => {
    if (document.isDirty || document.isClosed || document.uri.scheme !== "file") return true;
    const onDisk = new TextDecoder().decode(await readFile(document.uri.fsPath));
    // A file in another encoding cannot be compared.
    return onDisk.includes("\uFFFD") || plain(onDisk) === plain(document.getText());
  });
}

/** Opens a document without showing it, as it is on disk unless it has unsaved changes, with its project loaded. */
export async function openReady(uri: vscode.Uri, signal: AbortSignal): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(uri);
  if (!(await caughtUp(document, signal))) throw new Error(`The editor has not reloaded ${uri.fsPath} from disk.`);
  await askTypeScript(document, "semanticDiagnosticsSync");
  return document;
}

/** Saving a file would also save what the user has typed into it, so such a file is refused. */
export async function applyAndSave(edit: vscode.WorkspaceEdit, folder: Folder): Promise<vscode.Uri[]> {
  const uris = edit.entries().map(([uri]) => uri);
  const typedInto = dirtyDocuments().filter(({ uri }) => edit.has(uri));
  if (typedInto.length > 0) {
    throw new Error(
      `Nothing was changed, since ${folder.nameOf((typedInto[0] as vscode.TextDocument).uri)} has unsaved changes.`,
    );
  }
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error("The editor refused the edit.");
  for (const document of dirtyDocuments().filter(({ uri }) => edit.has(uri))) {
    if (!(await document.save()) && document.isDirty)
      throw new Error(`${folder.nameOf(document.uri)} could not be saved.`);
  }
  return uris;
}

/** Returns a function that gives a line about the files which have become unsaved since now, if any have. */
export function unsavedSince(folder: Folder): () => string[] {
  const before = new Set(dirtyDocuments());
  return () => {
    const names = dirtyDocuments().flatMap((document) => (before.has(document) ? [] : folder.nameOf(document.uri)));
    return names.length > 0 ? [`Changed in the editor but not saved to disk: ${names.join(", ")}`] : [];
  };
}
