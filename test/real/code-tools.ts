import { dirname } from "node:path";
import { expect } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { inTestTools } from "../support/package.ts";
import { rigctlAtTerminal } from "../support/pty.ts";

/** A sandbox with the real servers on its PATH, and patience for a busy machine. `python` is pyright or basedpyright. */
export function sandboxWithServers({ python = "pyright", languages } = {}) {
  const folders = [
    inTestTools(python, "node_modules/.bin"),
    inTestTools("go/bin"),
    "/usr/bin",
    "/bin",
    inTestTools("jdtls/bin"),
    dirname(process.execPath),
  ];
  return sandbox({
    config: { languages, jobAfterMs: 300_000, languageServerWaitMs: 300_000 },
    env: { PATH: folders.join(":") },
  });
}

export async function trust(box, root) {
  const { code, text } = await rigctlAtTerminal(box, ["trust", root]);
  expect(code, text).toBe(0);
}
