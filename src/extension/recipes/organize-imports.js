// Sort a file's imports and remove the unused ones.
const file = "src/main.ts";

const document = await open(file);
const whole = new vscode.Range(0, 0, document.lineCount, 0);
const [action] = await run("vscode.executeCodeActionProvider", document.uri, whole, "source.organizeImports", 1);
if (!action) throw new Error(`Nothing organises the imports of ${file}.`);
print("changed", ...(action.edit ? await apply(action.edit) : ["nothing"]));
