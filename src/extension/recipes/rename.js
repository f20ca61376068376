// Rename a symbol in every file and save them. Point at its declaration: at a use, TypeScript only adds an alias.
const file = "src/cart.ts";
const text = "total(";
const newName = "grandTotal";

const document = await open(file);
const edit = await run("vscode.executeDocumentRenameProvider", document.uri, locate(document, text), newName);
print("changed", ...(await apply(edit)));
