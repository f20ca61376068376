// Extract an expression into a constant or a function, with the language's own refactoring.
const file = "src/cart.ts";
const text = "item.price * item.count";
// Or "refactor.extract.function". "refactor" alone finds every kind, inlining and moving included.
const kind = "refactor.extract.constant";

const document = await open(file);
const start = locate(document, text);
const range = new vscode.Range(start, document.positionAt(document.offsetAt(start) + text.length));

// The last argument is how many of the actions get their edits worked out.
const actions = await run("vscode.executeCodeActionProvider", document.uri, range, kind, 10);
const action = actions.find(({ edit }) => edit?.size > 0);
if (!action) throw new Error(`Nothing of kind ${kind} applies there.`);
print(action.title, "changed", ...(await apply(action.edit)));
