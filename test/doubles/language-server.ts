// A language server for what no real one does on demand. Every file declares `old`, and `script.json` in the
// project decides the rest.
import { readFileSync, writeFileSync } from "node:fs";
import { createMessageConnection } from "vscode-languageserver-protocol/node";

const connection = createMessageConnection(process.stdin, process.stdout);
const script = () => JSON.parse(readFileSync("script.json", "utf8"));
const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 3 } };

connection.onRequest(async (method, _params, token) => {
  const { asks, hangsOn, exitsOn, loadsForever, isSilent, writes = {}, documentChanges } = script();
  if (method === hangsOn) {
    writeFileSync("hanging", method);
    token.onCancellationRequested(() => writeFileSync("cancelled", method));
    await new Promise(() => {});
  }
  if (method === exitsOn) {
    console.error("out of cheese");
    process.exit(3);
  }
  if (method === "initialize") {
    if (loadsForever) await connection.sendRequest("window/workDoneProgress/create", { token: "loading" });
    return { capabilities: { documentSymbolProvider: true, diagnosticProvider: isSilent ? undefined : {} } };
  }
  if (method === "textDocument/documentSymbol") return [{ name: "old", kind: 12, range, selectionRange: range }];
  if (method === "textDocument/hover")
    return { contents: JSON.stringify(await connection.sendRequest("workspace/configuration", { items: asks })) };
  if (method !== "textDocument/rename") return null;
  for (const [file, text] of Object.entries(writes)) writeFileSync(file, text);
  return { documentChanges };
});
connection.listen();
