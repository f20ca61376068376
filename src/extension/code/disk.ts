import { existsSync, statSync } from "node:fs";
import * as vscode from "vscode";
import { isInside } from "../../common/paths.ts";
import { caughtUp, eventually, tabOf } from "../documents.ts";
import type { Folder } from "../folder.ts";

/** Language clients collect file events for a quarter of a second before they pass them on. */
const QUIET_MS = 400;
/** A change that has raised no event by then is one that the editor does not watch. */
const EVENT_WAIT_MS = 5000;

/** Lets the editor catch up with the disk. */
export class Disk implements vscode.Disposable {
  private readonly watcher = vscode.workspace.createFileSystemWatcher("**/*");
  /** The languages of the documents whose files have been deleted. */
  private readonly retired = new Map<vscode.TextDocument, string>();
  /** When each document with unsaved changes got the first of them. */
  private readonly dirtySince = new WeakMap<vscode.TextDocument, number>();
  private readonly startedAt = Date.now();
  private readonly edits = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    if (!document.isDirty) this.dirtySince.delete(document);
    else if (!this.dirtySince.has(document)) this.dirtySince.set(document, Date.now());
  });
  private readonly saves = vscode.workspace.onDidSaveTextDocument((document) => this.dirtySince.delete(document));
  private lastEventAt = 0;

  constructor() {
    const stirred = (): void => {
      this.lastEventAt = Date.now();
    };
    for (const event of [this.watcher.onDidCreate, this.watcher.onDidChange, this.watcher.onDidDelete]) event(stirred);
    this.watcher.onDidCreate(() => this.revive());
  }

  /** `changedAt` is when the folder last changed. False if some language may still have an older picture of it. */
  async catchUp(folder: Folder, changedAt: number, signal: AbortSignal): Promise<boolean> {
    const isPassedOn = (): boolean => this.lastEventAt >= changedAt && Date.now() - this.lastEventAt >= QUIET_MS;
    await eventually(Math.min(EVENT_WAIT_MS, changedAt + EVENT_WAIT_MS - Date.now()), signal, isPassedOn);
    await this.revive();
    const documents = vscode.workspace.textDocuments.filter(
      ({ uri }) => uri.scheme === "file" && isInside(folder.pathOf(uri), folder.path),
    );
    const fresh = documents.map((document) => {
      const stats = statSync(document.uri.fsPath, { throwIfNoEntry: false });
      if (!stats) return this.retire(document);
      // An unsaved buffer hides whatever has been written to its file since.
      if (document.isDirty) return stats.mtimeMs <= (this.dirtySince.get(document) ?? this.startedAt);
      return caughtUp(document, signal);
    });
    return (await Promise.all(fresh)).every(Boolean);
  }

  dispose(): void {
    for (const each of [this.watcher, this.edits, this.saves]) each.dispose();
  }

  /** To a language, an open document outlives its file. No call closes one, but it can be given to another language. */
  private async retire(document: vscode.TextDocument): Promise<boolean> {
    if (document.languageId === "plaintext") return true;
    if (tabOf(document.uri)) return false;
    this.retired.set(document, document.languageId);
    await vscode.languages.setTextDocumentLanguage(document, "plaintext");
    return true;
  }

  private async revive(): Promise<void> {
    for (const [document, language] of this.retired) {
      if (!document.isClosed && !existsSync(document.uri.fsPath)) continue;
      this.retired.delete(document);
      if (!document.isClosed) await vscode.languages.setTextDocumentLanguage(document, language);
    }
  }
}
