import { chmodSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { installAs } from "../support/install.ts";
import { installIde, startIde } from "../support/jetbrains.ts";
import { executable } from "../support/package.ts";
import { rigctlAtTerminal } from "../support/pty.ts";
import { until } from "../support/until.ts";
import { addProgram, user } from "./user.ts";

/** The problems and notes of all checks. The exit code must agree with them. */
async function examined(box, { args = [], ...options } = {}) {
  const { code, stdout } = await box.rigctl(["doctor", "--json", ...args], options);
  const { checks } = JSON.parse(stdout);
  const problems = checks.flatMap((check) => check.problems);
  expect(code).toBe(problems.length > 0 ? 1 : 0);
  const codes = (found) => found.map((each) => each.code);
  return { problems, codes: codes(problems), notes: codes(checks.flatMap(({ notes }) => notes)) };
}

const servers = (entries) => JSON.stringify({ mcpServers: entries });

test("asks for setup, and is content after it", async () => {
  const box = user({ agents: ["claude", "codex"] });
  const before = await box.rigctl(["doctor"]);
  expect(before.stdout).toMatch(
    /FAIL +Agents.*\n.*not registered with Claude Code, Codex.\n.*rigctl setup claude codex/,
  );
  expect(before.code).toBe(1);
  await box.rigctl(["setup", "claude", "--yes"]);
  expect(await examined(box)).toMatchObject({ codes: [], notes: expect.arrayContaining(["agent_not_set_up"]) });
  await box.rigctl(["setup", "--yes"]);
  const after = await box.rigctl(["doctor"]);
  expect(after.stdout).toMatch(/ok +Agents +Claude Code, Codex\n[\s\S]*\nNo problems.\n$/);
  expect(after.code).toBe(0);
});

test("names each broken entry, and setup mends those that it can", async () => {
  const box = user();
  const proxy = { command: "npx", args: ["-y", "@jetbrains/mcp-proxy"] };
  const byHand = { command: process.execPath, args: [executable("rig-mcp")] };
  box.files(".", {
    ".claude.json": JSON.stringify({ projects: { "/shop": { mcpServers: { jetbrains: proxy } } } }),
    ".gemini/settings.json": servers({ rig: { command: "/gone/v18/bin/node", args: ["/gone/rig-mcp.cjs"] } }),
    ".pi/agent/mcp.json": servers({ rig: { ...byHand, env: { RIG_HOME: "/other" } } }),
    ".cursor/mcp.json": servers({ rig: { ...byHand, args: ["/gone/rig-mcp.cjs"] } }),
    ".junie/mcp/mcp.json": "{\n,}",
  });
  const { problems, notes } = await examined(box);
  expect(problems.map(({ code, message }) => `${code}: ${message}`)).toEqual([
    expect.stringMatching(/^obsolete_proxy: "jetbrains" in ~\/.claude.json starts @jetbrains\/mcp-proxy/),
    expect.stringMatching(/^entry_broken: Gemini CLI's .* starts \/gone\/v18\/bin\/node, which cannot be run/),
    expect.stringMatching(/^entry_other_home: pi's .* the daemon in \/other,/),
    expect.stringMatching(/^entry_broken: Cursor's .* starts \/gone\/rig-mcp.cjs,/),
    expect.stringMatching(/^invalid_file: .*mcp.json:2: not valid JSON/),
  ]);
  expect(notes).toContain("entry_incomplete");
  await box.rigctl(["setup", "--yes"]);
  expect((await examined(box)).codes).toEqual(["obsolete_proxy", "invalid_file"]);

  chmodSync(box.path(".rig/bin/rig-mcp"), 0o600);
  expect((await examined(box)).codes).toContain("launcher_broken");
  await box.rigctl(["setup", "--yes"]);
  expect((await examined(box)).codes).toEqual(["obsolete_proxy", "invalid_file"]);
});

test("reports a daemon and a launcher of another version, and replaces neither", async () => {
  const box = user({ agents: ["claude"] });
  await box.run(process.execPath, [executable("rigctl", installAs(box, "0.0.1")), "setup", "--yes"]);
  const [pid] = box.daemonPids();
  expect((await examined(box)).problems).toMatchObject([
    { code: "version_skew", message: expect.stringContaining("The daemon is 0.0.1"), mend: "Run `rigctl restart`." },
    { code: "version_skew", message: expect.stringContaining("starts rig 0.0.1"), mend: "Run `rigctl setup`." },
  ]);
  expect(box.daemonPids()).toEqual([pid]);
  await box.rigctl(["setup", "--yes"]);
  expect((await examined(box)).codes).toEqual([]);
});

test("reports a daemon that cannot run, and still checks the agents", async () => {
  const box = user({ agents: ["claude"] });
  chmodSync(box.files(".rig"), 0o777);
  expect((await examined(box)).problems).toMatchObject([
    { code: "daemon_unavailable", mend: expect.stringContaining("chmod 700") },
    { code: "agent_not_set_up" },
  ]);
});

test("reports a broken config once", async () => {
  const box = user();
  box.configure('{"endpionts": []}');
  expect((await examined(box)).problems).toMatchObject([{ message: expect.stringContaining('"endpoints"?') }]);
});

test("reports an IDE with MCP off or its plugin disabled, and the lack of a display", async () => {
  const box = user();
  const env = { DISPLAY: ":9" };
  const ide = installIde(box, { mcp: { enableMcpServer: false } });
  box.configure({ ides: { paths: [ide.folder] } });
  expect((await examined(box, { env })).problems).toMatchObject([
    { message: expect.stringMatching(/GoLand.*MCP server/), mend: expect.stringContaining("rigctl provision") },
  ]);
  await box.rigctl(["provision", "--yes"]);
  expect((await examined(box, { env })).codes).toEqual([]);
  expect((await examined(box)).codes).toEqual(["no_display"]);

  box.files(ide.folders.config, { "disabled_plugins.txt": "com.intellij.mcpServer\n" });
  expect((await examined(box, { env })).problems).toMatchObject([{ message: expect.stringMatching(/plugin/i) }]);
});

test("reports WSL as a problem only if the IDEs are on the Windows side", async () => {
  const box = user();
  const appData = box.files("c/Users/me/AppData/Roaming/JetBrains").replace("/Roaming/JetBrains", "");
  const env = { WSL_DISTRO_NAME: "Debian", PATH: `${box.env.PATH}:${appData}/Local/Microsoft/WindowsApps` };
  expect((await examined(box, { env })).codes).toEqual(["wsl"]);
  rmSync(appData, { recursive: true });
  expect(await examined(box, { env })).toMatchObject({ codes: [], notes: expect.arrayContaining(["wsl"]) });
});

test("lists what would stall an unattended run, until each mend is made", async () => {
  const box = user({ env: { DISPLAY: ":9" } });
  const cwd = box.repository("shop");
  box.configure({ ides: { paths: [installIde(box).folder] } });
  await box.rigctl(["provision", "--yes"]);
  await box.rigctl(["pause"]);
  const stalls = ["policy_asks", "untrusted", "launches_held"];
  expect(await examined(box, { cwd })).toMatchObject({ codes: [], notes: stalls });
  expect((await examined(box, { cwd, args: ["--unattended"] })).codes).toEqual(stalls);

  for (const mend of [["allow", "*", "--project", "shop", "--for", "10h"], ["trust", "."], ["resume"]]) {
    expect(await rigctlAtTerminal(box, mend, { cwd })).toMatchObject({ code: 0 });
  }
  expect(await examined(box, { cwd, args: ["--unattended"] })).toMatchObject({ codes: [], notes: ["allowance"] });
});

test("counts an IDE's own dialog and a call in review among the stalls", async () => {
  const box = user();
  const cwd = box.repository("shop");
  box.configure({ policy: { preset: "never_ask", rules: [{ action: "ask", tool: "outline" }] } });
  await startIde(box, { projects: [cwd] });
  (await box.agent({ cwd })).send("tools/call", { name: "outline", arguments: { file: "a.ts" } });
  await until("both are listed", async () => {
    expect((await examined(box, { cwd })).notes.slice(0, 3)).toEqual(["review_waiting", "policy_asks", "ide_asks"]);
    return true;
  });
});

test("reports a missing language server for the project's main languages", async () => {
  const box = user();
  const sources = (extension, count) => Array.from({ length: count }, (_, index) => [`f${index}.${extension}`, ""]);
  const cwd = box.repository("shop", Object.fromEntries([...sources("ts", 10), ...sources("py", 9), ["a.go", ""]]));
  const { problems, notes } = await examined(box, { cwd });
  expect(problems).toMatchObject([
    {
      code: "missing_dependency",
      message: expect.stringContaining("Python"),
      mend: expect.stringContaining("pyright"),
    },
  ]);
  expect(notes).toContain("missing_dependency");
  addProgram(box, "pyright-langserver", "exit 0");
  expect((await examined(box, { cwd })).codes).toEqual([]);
});
