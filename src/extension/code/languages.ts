import * as vscode from "vscode";
import { eventually, tabOf } from "../documents.ts";
import { askTypeScript, isTypeScript } from "./typescript.ts";

/** How long after its first document a language may take to answer at all, and to have read the project. */
const START_MS = 10_000;
const INDEXING_MS = 30_000;
const REPORT_MS = 5000;
/** A quick first report is often followed by a fuller one. */
const SECOND_PASS_MS = 500;

export async function outlineOf({ uri }: vscode.TextDocument): Promise<vscode.DocumentSymbol[]> {
  return (await vscode.commands.executeCommand("vscode.executeDocumentSymbolProvider", uri)) ?? [];
}

/** What the editor's languages can be relied on for. The API says neither which exist nor when one is ready. */
export class EditorLanguages implements vscode.Disposable {
  private readonly firstOpenedAt = new Map<string, number>();
  private readonly answering = new Set<string>();
  /** When each document got its diagnostics, if it has since it last changed. */
  private readonly reportedAt = new Map<string, number>();
  private readonly listeners: vscode.Disposable[];

  constructor() {
    const opened = ({ languageId }: vscode.TextDocument): void => {
      if (!this.firstOpenedAt.has(languageId)) this.firstOpenedAt.set(languageId, Date.now());
    };
    vscode.workspace.textDocuments.forEach(opened);
    this.listeners = [
      vscode.workspace.onDidOpenTextDocument(opened),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.reportedAt.delete(uri.toString())),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.reportedAt.delete(document.uri.toString());
      }),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => {
        for (const uri of uris) this.reportedAt.set(uri.toString(), Date.now());
      }),
    ];
  }

  /** Whether some extension understands these documents, which share one language. It waits for one that starts. */
  async serve(documents: readonly vscode.TextDocument[], signal: AbortSignal): Promise<boolean> {
    const [first] = documents as [vscode.TextDocument];
    if (isTypeScript(first)) return (await askTypeScript(first, "semanticDiagnosticsSync")) !== undefined;
    const { languageId } = first;
    if (this.answering.has(languageId)) return true;
    const patienceMs = hasExtension(languageId) ? START_MS - this.ageOf(languageId) : 0;
    const answers = async (): Promise<boolean> => (await Promise.all(documents.map(outlineOf))).flat().length > 0;
    if (await eventually(patienceMs, signal, answers)) this.answering.add(languageId);
    return this.answering.has(languageId);
  }

  mayBeIndexing(document: vscode.TextDocument): boolean {
    return !isTypeScript(document) && this.ageOf(document.languageId) < INDEXING_MS;
  }

  /** Most languages check only documents that have a tab, so each gets one in the background while `work` runs. */
  async withTabs<Value>(documents: readonly vscode.TextDocument[], work: () => Promise<Value>): Promise<Value> {
    const hidden = documents.map(({ uri }) => uri).filter((uri) => !tabOf(uri));
    try {
      for (const uri of hidden) {
        this.reportedAt.delete(uri.toString());
        const unseen = { background: true, preserveFocus: true, preview: false };
        await vscode.commands.executeCommand("vscode.open", uri, unseen);
      }
      return await work();
    } finally {
      const untouched = hidden.flatMap((uri) => tabOf(uri) ?? []).filter(({ isDirty }) => !isDirty);
      await vscode.window.tabGroups.close(untouched, true);
    }
  }

  /** False if the document's present text got no diagnostics in time, not even an empty list. */
  reported({ uri }: vscode.TextDocument, signal: AbortSignal): Promise<boolean> {
    const quietMs = (): number => Date.now() - (this.reportedAt.get(uri.toString()) ?? Date.now());
    return eventually(REPORT_MS, signal, () => quietMs() >= SECOND_PASS_MS);
  }

  dispose(): void {
    for (const listener of this.listeners) listener.dispose();
  }

  private ageOf(languageId: string): number {
    return Date.now() - (this.firstOpenedAt.get(languageId) ?? Date.now());
  }
}

/** An extension without code only colours the language. */
function hasExtension(languageId: string): boolean {
  return vscode.extensions.all.some(
    ({ packageJSON: { main, activationEvents = [], contributes } }) =>
      main &&
      (activationEvents.includes(`onLanguage:${languageId}`) ||
        contributes?.languages?.some(({ id }: { id: string }) => id === languageId)),
  );
}
