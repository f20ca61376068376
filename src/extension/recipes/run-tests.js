// Run a test command as a task that the user can watch, and get its exit code and output.
const command = "node --test";

if (!vscode.workspace.isTrusted) throw new Error("Tasks need a workspace that the user has trusted.");
const { mkdtempSync, readFileSync, rmSync } = require("node:fs");
const folder = mkdtempSync(`${require("node:os").tmpdir()}/rig-tests-`);

// The API gives neither a task's output nor the Test Explorer's results, so the output is copied to a file.
const line = `set -o pipefail; (${command}) 2>&1 | tee "$0"`;
const process = new vscode.ProcessExecution("bash", ["-c", line, `${folder}/output`]);
const task = new vscode.Task({ type: "process" }, project, command, "rig", process);
task.presentationOptions = { reveal: vscode.TaskRevealKind.Silent, focus: false };

const ended = new Map();
const listener = vscode.tasks.onDidEndTaskProcess(({ execution, exitCode }) => ended.set(execution, exitCode));
try {
  progress(`running ${command}`);
  const execution = await vscode.tasks.executeTask(task);
  signal.addEventListener("abort", () => execution.terminate());
  await until(() => ended.has(execution));
  print("exited with", ended.get(execution));
  print(readFileSync(`${folder}/output`, "utf8"));
} finally {
  listener.dispose();
  rmSync(folder, { recursive: true });
}
