import * as z from "zod";
import { RigError } from "../../common/errors.ts";
import { errorResult, textResult, withNote } from "../../common/results.ts";
import { unsavedSince } from "../documents.ts";
import { helpers } from "../script/helpers.ts";
import { ScriptOutput } from "../script/output.ts";
import { runScript } from "../script/run.ts";
import { timeoutSeconds, windowTool } from "./tool.ts";

const MAX_CODE_LENGTH = 1_000_000;

export const executeCode = windowTool({
  name: "vscode_execute_code",
  description: [
    "Run JavaScript or TypeScript inside the VS Code window that has the project, against the `vscode` extension API.",
    "The code is the body of an async function: use `await`; what you `print` or `return` comes back.",
    "In scope: vscode, require, project (the WorkspaceFolder), signal, print(...values), progress(text), sleep(ms),",
    "until(probe), uri(file), open(file) (a document whose language is ready), locate(document, text) (a Position),",
    "run(command, ...args), apply(workspaceEdit) (applies and saves), where(location) (file:line:column).",
    "Files are relative to the project. Start from vscode_recipes for refactorings, tasks, tests and debugging.",
  ].join(" "),
  readOnly: false,
  input: z.object({
    code: z.string().min(1).max(MAX_CODE_LENGTH).describe("The script."),
    reason: z.string().min(1).describe("One sentence for the user: what the script does, and why."),
    timeout_seconds: timeoutSeconds,
  }),
  doing: ({ reason }) => reason,
  async run({ code, timeout_seconds }, call) {
    const output = new ScriptOutput();
    const unsaved = unsavedSince(call.folder);
    try {
      const value = await runScript(code, {
        timeoutMs: timeout_seconds * 1000,
        signal: call.signal,
        globals: (signal) => helpers({ ...call, signal }, output),
      });
      if (value !== undefined) output.print(value);
      return textResult([output.text || "The script finished and printed nothing.", ...unsaved()].join("\n"));
    } catch (error) {
      if (!(error instanceof RigError)) throw error;
      const notes = [...(output.text ? [`Printed before that:\n${output.text}`] : []), ...unsaved()];
      return notes.reduce((result, note) => withNote(result, note), errorResult(error));
    }
  },
});
