import * as vscode from "vscode";

const EXTENSION = "vscode.typescript-language-features";
const LANGUAGES = ["typescript", "typescriptreact", "javascript", "javascriptreact"];

/** As tsserver gives it: lines and offsets count from 1. */
export interface TsDiagnostic {
  start: { line: number; offset: number };
  end: { line: number; offset: number };
  text: string;
  category: string;
  code: number;
}

export const isTypeScript = ({ languageId }: vscode.TextDocument): boolean => LANGUAGES.includes(languageId);

/**
 * Asks the editor's own tsserver, which needs no tab for it. Undefined if it does not serve this document.
 * While a project loads, the editor has a second server answer from syntax alone, and wrongly. The semantic
 * question always goes to the real one, so its answer also shows that the loading is over.
 */
export async function askTypeScript(
  document: vscode.TextDocument,
  question: "syntacticDiagnosticsSync" | "semanticDiagnosticsSync",
): Promise<TsDiagnostic[] | undefined> {
  const extension = vscode.extensions.getExtension(EXTENSION);
  if (!extension || !isTypeScript(document)) return undefined;
  await extension.activate();
  const reply = await vscode.commands
    .executeCommand<{ body?: TsDiagnostic[] } | undefined>("typescript.tsserverRequest", question, {
      file: document.uri,
    })
    .then(undefined, () => undefined);
  return reply?.body;
}
