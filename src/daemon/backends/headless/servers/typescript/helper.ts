// The program `rig-typescript.cjs`. It is a process of its own so that it is confined like the server beside it,
// holds up no call, and keeps the project's compiler out of the daemon.
import { fileURLToPath } from "node:url";
import type * as lsp from "vscode-languageserver-protocol";
import { createMessageConnection } from "vscode-languageserver-protocol/node";
import { OwnCompiler } from "./own-compiler.ts";
import type { OwnCheck, ViewRequest } from "./protocol.ts";
import { viewOf } from "./view.ts";

const connection = createMessageConnection(process.stdin, process.stdout);
const compiler = new OwnCompiler();

connection.onRequest("view", (request: ViewRequest) => {
  const view = viewOf(request);
  compiler.adopt(view);
  return view;
});
connection.onRequest("check", (check: OwnCheck) => compiler.diagnostics(check));
connection.onNotification("textDocument/didOpen", ({ textDocument }: lsp.DidOpenTextDocumentParams) =>
  compiler.show(fileURLToPath(textDocument.uri), textDocument.text),
);
connection.onNotification("textDocument/didChange", (change: lsp.DidChangeTextDocumentParams) =>
  compiler.show(fileURLToPath(change.textDocument.uri), change.contentChanges[0]?.text),
);
connection.onNotification("textDocument/didClose", ({ textDocument }: lsp.DidCloseTextDocumentParams) =>
  compiler.show(fileURLToPath(textDocument.uri), undefined),
);
connection.onNotification("workspace/didChangeWatchedFiles", () => compiler.diskChanged());
connection.listen();
