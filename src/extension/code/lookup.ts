import * as vscode from "vscode";
import { builtInSyntaxOf } from "../../code-tools/languages/index.ts";
import { typescript } from "../../code-tools/languages/typescript.ts";
import { someOf } from "../../code-tools/render.ts";
import { caughtUp } from "../documents.ts";
import type { Folder } from "../folder.ts";
import { Converter, NoAnswer } from "./convert.ts";
import type { EditorLanguages } from "./languages.ts";

/** The editor keeps 50 documents open for extensions, and closes the oldest ten beyond that. */
export const MAX_OPEN = 38;

/** One question put to the editor. It gathers the reasons why the answer may be partial. */
export class EditorLookup {
  readonly incomplete: string[] = [];
  readonly convert: Converter;
  private readonly opened: vscode.TextDocument[] = [];

  constructor(
    readonly folder: Folder,
    readonly languages: EditorLanguages,
    /** The files that spell the name which is asked about. */
    readonly related: readonly string[],
    readonly signal: AbortSignal,
  ) {
    this.convert = new Converter(folder);
  }

  async document(file: string): Promise<vscode.TextDocument> {
    return (await this.open([file]))[0] as vscode.TextDocument;
  }

  /** Opens files unseen, and gives those whose language the editor knows. Throws `NoAnswer` if rig can do better. */
  async open(files: readonly string[]): Promise<vscode.TextDocument[]> {
    const documents = await Promise.all(
      files.map((file) => vscode.workspace.openTextDocument(this.folder.uriOf(file))),
    );
    this.opened.push(...documents);
    const fresh = await Promise.all(documents.map((document) => caughtUp(document, this.signal)));
    if (fresh.includes(false)) throw new NoAnswer("A document has not been reloaded from disk.");
    const served: vscode.TextDocument[] = [];
    for (const language of new Set(documents.map(({ languageId }) => languageId))) {
      const group = documents.filter(({ languageId }) => languageId === language);
      if (await this.languages.serve(group, this.signal)) served.push(...group);
    }
    const unknown = documents.filter((each) => !served.includes(each)).map(({ uri }) => this.folder.nameOf(uri));
    if (unknown.length === 0) return served;
    const reason = `The editor has no language support for ${someOf(unknown)}.`;
    if (served.length === 0 || unknown.some(builtInSyntaxOf)) throw new NoAnswer(reason);
    this.incomplete.push(reason);
    return served;
  }

  /** For a question about the whole project. Other languages index it, but TypeScript knows only what is opened. */
  async openRelated(...first: string[]): Promise<vscode.TextDocument[]> {
    const files = [...new Set([...first, ...this.related])];
    if (files.slice(MAX_OPEN).some((file) => builtInSyntaxOf(file) === typescript)) {
      throw new NoAnswer(`More than ${MAX_OPEN} files spell the name.`);
    }
    return this.open(files.slice(0, MAX_OPEN));
  }

  /** A document that was open before counts as old, and its project may be unloaded with it. */
  confirmStillOpen(): void {
    if (this.opened.some(({ isClosed }) => isClosed)) throw new NoAnswer("The editor closed a document meanwhile.");
  }

  noteIndexing(document: vscode.TextDocument): void {
    if (!this.languages.mayBeIndexing(document)) return;
    this.incomplete.push(
      `The editor's support for ${document.languageId} has just started, and may still be indexing.`,
    );
  }
}
