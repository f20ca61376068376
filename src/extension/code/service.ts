import pLimit from "p-limit";
import type * as vscode from "vscode";
import type { AskReply, AskRequest, EditorQuestion, SyncReply } from "../../code-tools/editor/protocol.ts";
import type { Params, Value } from "../../code-tools/provider.ts";
import { abortable, within } from "../../common/async.ts";
import { messageOf, RigError } from "../../common/errors.ts";
import { dirtyDocuments } from "../documents.ts";
import type { Folder } from "../folder.ts";
import { codeActionChanges, codeActions, diagnostics, format } from "./checks.ts";
import { Disk } from "./disk.ts";
import { EditorLanguages } from "./languages.ts";
import { EditorLookup } from "./lookup.ts";
import { calls, definition, hover, implementations, outline, references, rename, symbols } from "./searches.ts";

/** A language that hangs cannot be interrupted, and must not hold up the others for longer. */
const LONGEST_TURN_MS = 30_000;

const ANSWERS: { [Asked in EditorQuestion]: (lookup: EditorLookup, params: Params<Asked>) => Promise<Value<Asked>> } = {
  symbols,
  outline,
  definition,
  references,
  implementations,
  hover,
  calls,
  diagnostics,
  codeActions,
  codeActionChanges,
  rename,
  format,
};

/** Answers the code tools' questions with the editor's own languages. It changes no file. */
export class CodeService implements vscode.Disposable {
  private readonly disk = new Disk();
  private readonly languages = new EditorLanguages();
  /** Two questions at once would close each other's tabs and documents, and then miss what those hold. */
  private readonly turns = pLimit(1);

  constructor(private readonly log: vscode.LogOutputChannel) {}

  async sync(folder: Folder, changedAt: number, signal: AbortSignal): Promise<SyncReply> {
    const fresh = await this.disk.catchUp(folder, changedAt, signal);
    if (!fresh) this.log.info("Left to another backend: an open document differs from its file, or has none.");
    const unsaved = dirtyDocuments().map((document) => [folder.pathOf(document.uri), document.getText()]);
    return { fresh, unsaved: Object.fromEntries(unsaved) };
  }

  async ask(folder: Folder, { question, params, related }: AskRequest, signal: AbortSignal): Promise<AskReply> {
    const lookup = new EditorLookup(folder, this.languages, related, signal);
    try {
      const value = await this.inTurn(signal, async () => {
        const found = await ANSWERS[question](lookup, params as never);
        lookup.confirmStillOpen();
        return found;
      });
      return { answer: { value, incomplete: lookup.incomplete } };
    } catch (error) {
      if (error instanceof RigError) return { refusal: { message: error.message, next: error.next } };
      this.log.info(`Left ${question} to another backend: ${messageOf(error)}`);
      return {};
    }
  }

  dispose(): void {
    this.disk.dispose();
    this.languages.dispose();
  }

  private async inTurn<Found>(signal: AbortSignal, work: () => Promise<Found>): Promise<Found> {
    const { running } = await this.turns(async () => {
      signal.throwIfAborted();
      const running = abortable(work(), signal);
      await within(LONGEST_TURN_MS, running);
      return { running };
    });
    return running;
  }
}
