import { describe, expect, test } from "vitest";
import { addProgram } from "../setup/user.ts";
import { sandbox } from "../support/fixture.ts";
import { executable } from "../support/package.ts";
import { Terminal } from "../support/pty.ts";
import { until } from "../support/until.ts";

const SHELLS = {
  bash: { args: ["--norc", "-i"], load: "source <(rigctl completion bash)" },
  zsh: { args: ["-f", "-i"], load: "autoload -U compinit; compinit -u; source <(rigctl completion zsh)" },
  fish: { args: ["--no-config", "-i"], load: "rigctl completion fish | source" },
};

describe.each(Object.entries(SHELLS))("%s", (shell, { args, load }) => {
  test("completes commands, options, tools, their arguments, projects and files at a press of Tab", async () => {
    const box = sandbox();
    box.env.PATH = `${box.files("bin")}:${box.env.PATH}`;
    // Only completion reaches rigctl. The line that the shell has completed is written down instead of run.
    const real = `exec '${process.execPath}' '${executable("rigctl")}' "$@"`;
    addProgram(box, "rigctl", `[ "$1" = completion ] && ${real}\necho "$*" > "$HOME/ran"`);
    box.files(".", { "servers.json": "{}", ran: "" });
    await box.rigctl(["call", "list_projects"], { cwd: box.repository("shop") });
    await box.rigctl(["call", "outline", "file=a.ts"], { cwd: box.worktree("shop", "fix") });

    const terminal = new Terminal(box, shell, args, { env: { TERM: "xterm" } });
    terminal.type(`${load}; echo loaded > ran\r`);
    await until("the script is loaded", () => box.read("ran") === "loaded\n");
    const lines = {
      "serv\tins\t": "service install",
      "setup --dry\tgem\t": "setup --dry-run gemini",
      "call find_ref\tsym\tx": "call find_references symbol=x",
      "call outline -p shop@f\t": "call outline -p shop@fix",
      "endpoint import serv\t": "endpoint import servers.json",
    };
    for (const [keys, completed] of Object.entries(lines)) {
      terminal.type(`rigctl ${keys}\r`);
      await until(`${shell} ran "${completed}"`, () => expect(box.read("ran")).toBe(`${completed}\n`) || true);
    }
  });
});

test("a press of Tab starts no daemon", async () => {
  const box = sandbox();
  expect(await box.rigctl(["completion", "bash", "--line=rigctl call "])).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(box.daemonPids()).toEqual([]);
});
