// Debug a program: stop at a breakpoint, read the stack and the local variables, and evaluate an expression.
const file = "scripts/report.js";
const text = "return sum";
const expression = "sum * 2";
// Or the name of a configuration in launch.json.
const configuration = { type: "node", request: "launch", name: "rig", program: uri(file).fsPath };

if (!vscode.workspace.isTrusted) throw new Error("Debugging needs a workspace that the user has trusted.");
const document = await vscode.workspace.openTextDocument(uri(file));
const breakpoint = new vscode.SourceBreakpoint(new vscode.Location(document.uri, locate(document, text)));

// Only sessions that start from now on are seen, so the user's own are left alone.
const sessions = new Set();
let stopped;
const tracker = vscode.debug.registerDebugAdapterTrackerFactory("*", {
  createDebugAdapterTracker(session) {
    sessions.add(session);
    return {
      onDidSendMessage({ event, body }) {
        if (event === "stopped") stopped = { session, threadId: body.threadId };
        if (event === "terminated") sessions.delete(session);
      },
    };
  },
});
vscode.debug.addBreakpoints([breakpoint]);
try {
  if (!(await vscode.debug.startDebugging(project, configuration))) throw new Error("The debugger did not start.");
  await until(() => stopped || sessions.size === 0);
  if (!stopped) throw new Error("The program ended without reaching the breakpoint.");

  const { session, threadId } = stopped;
  const { stackFrames } = await session.customRequest("stackTrace", { threadId, levels: 3 });
  for (const { name, line } of stackFrames) print("in", name, "at line", line);
  const frameId = stackFrames[0].id;
  const { scopes } = await session.customRequest("scopes", { frameId });
  const { variables } = await session.customRequest("variables", { variablesReference: scopes[0].variablesReference });
  for (const { name, value } of variables) print(name, "=", value);
  print(expression, "=", (await session.customRequest("evaluate", { expression, frameId })).result);
} finally {
  tracker.dispose();
  vscode.debug.removeBreakpoints([breakpoint]);
  for (const session of sessions) if (!session.parentSession) await vscode.debug.stopDebugging(session);
}
