// Run one of the workspace's tasks, such as a build, and get its exit code and the problems that it matched.
const name = "build";

if (!vscode.workspace.isTrusted) throw new Error("Tasks need a workspace that the user has trusted.");
const tasks = (await vscode.tasks.fetchTasks()).filter(({ scope }) => scope?.uri?.fsPath === project.uri.fsPath);
const task = tasks.find((each) => each.name === name);
if (!task) throw new Error(`No such task. There are: ${tasks.map((each) => each.name).join(", ")}`);

// Listen first: a quick task can end before executeTask returns.
const ended = new Map();
const listener = vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => ended.set(execution, exitCode));
progress(`running ${name}`);
const execution = await vscode.tasks.executeTask(task);
signal.addEventListener("abort", () => execution.terminate());
await until(() => ended.has(execution)).finally(() => listener.dispose());

print(name, "exited with", ended.get(execution));
for (const [file, problems] of vscode.languages.getDiagnostics()) {
  for (const { range, message } of problems) print(where({ uri: file, range }), message);
}
