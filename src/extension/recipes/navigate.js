// Find where a name is defined, who uses it and who calls it, through the editor's own languages.
const file = "src/main.ts";
const text = "total(";

const document = await open(file);
const position = locate(document, text);

// A language that is still starting answers with nothing, so ask until it knows.
const definitions = await until(() => run("vscode.executeDefinitionProvider", document.uri, position));
print("defined at", ...definitions.map(where));

const references = await run("vscode.executeReferenceProvider", document.uri, position);
print("used at", ...references.map(where));

for (const item of await run("vscode.prepareCallHierarchy", document.uri, position)) {
  for (const { from } of await run("vscode.provideIncomingCalls", item)) print("called by", from.name, where(from));
}
