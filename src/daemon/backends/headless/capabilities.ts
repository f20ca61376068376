import type { ClientCapabilities } from "vscode-languageserver-protocol";
import { SYMBOL_KINDS } from "../../../code-tools/provider.ts";

const symbolKind = { valueSet: SYMBOL_KINDS.map((_, index) => index + 1) } as never;

/** What rig tells a server that it can do. Only UTF-16 is offered, so that every server counts as JavaScript does. */
export function clientCapabilities(pullsDiagnostics: boolean): ClientCapabilities {
  return {
    general: { positionEncodings: ["utf-16"] },
    window: { workDoneProgress: true },
    workspace: {
      applyEdit: true,
      configuration: true,
      workspaceFolders: true,
      didChangeWatchedFiles: { dynamicRegistration: true },
      symbol: { symbolKind },
      workspaceEdit: { documentChanges: true, resourceOperations: ["create", "rename", "delete"] },
    },
    textDocument: {
      callHierarchy: {},
      codeAction: {
        codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix", "refactor", "source"] } },
        dataSupport: true,
        resolveSupport: { properties: ["edit"] },
      },
      definition: { linkSupport: true },
      ...(pullsDiagnostics && { diagnostic: { dynamicRegistration: true } }),
      documentSymbol: { hierarchicalDocumentSymbolSupport: true, symbolKind },
      formatting: {},
      hover: { contentFormat: ["markdown", "plaintext"] },
      implementation: { linkSupport: true },
      publishDiagnostics: { versionSupport: true, relatedInformation: true },
      references: {},
      rename: {},
    },
    experimental: { serverStatusNotification: true },
  };
}
