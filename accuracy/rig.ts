import { textOf } from "../test/support/agent.ts";
import { rigctlAtTerminal } from "../test/support/pty.ts";
import type { Renamer } from "./renames.ts";
import type { Workspace } from "./workspace.ts";

const PATIENCE_MS = 300_000;
const MAX_LIMIT = 1000;

/** An agent of the sandbox's own daemon, with the project trusted. */
export async function startRig({ box, root }: Workspace): Promise<{ rename: Renamer; diagnose(): Promise<string> }> {
  box.configure({ jobAfterMs: PATIENCE_MS, languageServerWaitMs: PATIENCE_MS });
  const trust = await rigctlAtTerminal(box, ["trust", root]);
  if (trust.code !== 0) throw new Error(`rigctl trust failed: ${trust.text}`);
  const agent = await box.agent({ cwd: root });
  return {
    async rename({ name, file, line }, newName, decision) {
      const input = { symbol: name, file, line, new_name: newName, ...(decision && { [decision]: ["all"] }) };
      const result = await agent.call("rename_symbol", input);
      const text = textOf(result);
      return { text, refusal: result.isError ? (/^Error \[(\w+)\]/.exec(text)?.[1] ?? "error") : undefined };
    },
    diagnose: () => agent.text("diagnostics", { limit: MAX_LIMIT }),
  };
}
