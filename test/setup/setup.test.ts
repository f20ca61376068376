import { chmodSync, existsSync, lstatSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { VERSION } from "../../src/common/version.ts";
import { installAs, installNode } from "../support/install.ts";
import { installIde } from "../support/jetbrains.ts";
import { executable } from "../support/package.ts";
import { rigctlTerminal } from "../support/pty.ts";
import { addProgram, agentFrom, snapshot, user } from "./user.ts";

const APPS = process.platform === "darwin" ? "Library/Application Support" : ".config";
const FILES = {
  claude: [".claude.json", "mcpServers"],
  codex: [".codex/config.toml", "mcp_servers"],
  gemini: [".gemini/settings.json", "mcpServers"],
  opencode: [".config/opencode/opencode.jsonc", "mcp"],
  pi: [".pi/agent/mcp.json", "mcpServers"],
  cursor: [".cursor/mcp.json", "mcpServers"],
  code: [`${APPS}/Code/User/mcp.json`, "servers"],
  "claude-desktop": [`${APPS}/Claude/claude_desktop_config.json`, "mcpServers"],
  windsurf: [".codeium/windsurf/mcp_config.json", "mcpServers"],
  zed: [".config/zed/settings.json", "context_servers"],
  junie: [".junie/mcp/mcp.json", "mcpServers"],
};

function serversOf(box, agent) {
  const [file, key] = FILES[agent];
  return (agent === "codex" ? parseToml : parseJsonc)(box.read(file).replace("\uFEFF", ""))[key];
}

/** The command of an entry that still answers once the launcher has gone. */
const guarded = (...words) => ({ command: "/bin/sh", args: ["-c", expect.any(String), ...words] });

const setUp = (box, ...args) => box.rigctlJson(["setup", "--yes", ...args]);

test("registers every agent, changes nothing the second time, and is undone without a trace", async () => {
  const box = user({ agents: Object.keys(FILES) });
  // Some of these agents are editors too, and their stand-ins install no extension.
  box.configure({ ides: { onlyPaths: true } });
  const original = snapshot(box);
  const { stdout, stderr, code } = await box.rigctl(["setup", "--yes"]);
  expect(stderr).toMatch(/rig answers, with \d+ tools/);
  expect(code).toBe(0);

  const command = box.path(".rig/bin/rig-mcp");
  const plain = { command, args: [] };
  expect(Object.fromEntries(Object.keys(FILES).map((agent) => [agent, serversOf(box, agent).rig]))).toEqual({
    ...Object.fromEntries(Object.keys(FILES).map((agent) => [agent, plain])),
    claude: { ...guarded(command), type: "stdio", alwaysLoad: true },
    gemini: guarded(command),
    codex: { ...guarded(command), required: true, env_vars: expect.arrayContaining(["DISPLAY", "XAUTHORITY"]) },
    opencode: { type: "local", command: ["/bin/sh", ...guarded(command).args] },
    pi: { ...guarded(command), exposure: "direct" },
    code: { ...plain, type: "stdio" },
  });
  expect(JSON.parse(stdout.trim().split("\n").at(-1))).toEqual({ mcpServers: { rig: plain } });
  for (const folder of [".claude", ".agents", ".junie", ".codeium/windsurf"]) {
    expect(box.read(folder, "skills/rig/SKILL.md")).toMatch(/^---\nname: rig\n/);
  }

  const installed = snapshot(box);
  expect((await setUp(box)).changes).toEqual([]);
  expect(snapshot(box)).toEqual(installed);
  await setUp(box, "--undo");
  expect(snapshot(box)).toEqual(original);
  expect(existsSync(command)).toBe(false);
});

test("finds an agent by its folder, also a moved one, and touches no other", async () => {
  const box = user();
  Object.assign(box.env, {
    CODEX_HOME: box.files("elsewhere/codex"),
    CLAUDE_CONFIG_DIR: box.files("elsewhere/claude"),
  });
  box.files(".cursor");
  const { agents, changes } = await setUp(box);
  expect(agents).toEqual(["Claude Code", "Codex", "Cursor"]);
  expect(changes.map(({ file }) => file.slice(box.home.length + 1))).toEqual([
    ".rig/bin/rig-mcp",
    "elsewhere/claude/.claude.json",
    "elsewhere/codex/config.toml",
    ".cursor/mcp.json",
    "elsewhere/claude/skills/rig/SKILL.md",
    ".agents/skills/rig/SKILL.md",
  ]);
  expect((await setUp(box, "zed")).agents).toEqual(["Zed"]);
  expect(await box.rigctl(["setup", "cursr"])).toMatchObject({ code: 2, stderr: expect.stringContaining('"cursor"?') });
});

test("changes nothing without consent", async () => {
  const box = user({ agents: ["claude"] });
  const original = snapshot(box);
  const dryRun = await box.rigctl(["setup", "--dry-run"]);
  expect(dryRun).toMatchObject({ code: 0, stdout: expect.stringContaining('"alwaysLoad":true') });
  expect(await box.rigctl(["setup"], { input: "y\n" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Add --yes"),
  });
  const refusing = rigctlTerminal(box, ["setup"]);
  await refusing.untilShown("~/.claude.json");
  await refusing.answer("Make these changes?", "");
  expect(await refusing.exited).toBe(1);
  expect(snapshot(box)).toEqual(original);

  const agreeing = rigctlTerminal(box, ["setup"]);
  await agreeing.untilShown("Make these changes?");
  box.files(".", { ".claude.json": '{"savedMeanwhile": true}' });
  agreeing.type("y\r");
  expect(await agreeing.exited).toBe(0);
  expect(JSON.parse(box.read(".claude.json"))).toMatchObject({ savedMeanwhile: true, mcpServers: { rig: {} } });
});

describe("users' files", () => {
  test("keep every other byte, their mode and their link", async () => {
    const box = user();
    const originals = {
      ".claude.json": '{"numStartups":3,"primaryApiKey":"s3cret"}',
      ".codex/config.toml": '\uFEFF# mine\r\nmodel = "x"\r\n\r\n[mcp_servers.docs] # why\r\n\tcommand = "docs"',
      ".gemini/settings.json": "",
      ".config/opencode/opencode.json": "// nothing yet ",
      ".cursor/mcp.json": '\uFEFF{\r\n\t"mcpServers": {\r\n\t\t"a": { "url": "http://x" } // why\r\n\t}\r\n}\r\n',
      "dotfiles/zed.json": '// Zed\n{\n    "theme": "é", /* c */\n    "vim_mode": true,\n}\n',
    };
    box.files(".", originals);
    chmodSync(box.path(".cursor/mcp.json"), 0o664);
    symlinkSync("../../dotfiles/zed.json", `${box.files(".config/zed")}/settings.json`);
    const original = snapshot(box);

    expect((await box.rigctl(["setup", "--dry-run"])).stdout).not.toContain("s3cret");
    await setUp(box);
    const command = box.path(".rig/bin/rig-mcp");
    expect(box.read(".cursor/mcp.json")).toBe(
      `\uFEFF{\r\n\t"mcpServers": {\r\n\t\t"a": { "url": "http://x" }, // why\r\n\t\t"rig": {\r\n\t\t\t"command": "${command}",\r\n\t\t\t"args": []\r\n\t\t}\r\n\t}\r\n}\r\n`,
    );
    expect(box.read(".codex/config.toml")).toContain(`${originals[".codex/config.toml"]}\r\n\r\n[mcp_servers.rig]\r\n`);
    for (const agent of ["claude", "codex", "gemini"])
      expect(serversOf(box, agent).rig).toMatchObject(guarded(command));
    expect(serversOf(box, "zed").rig.command).toBe(command);
    expect(parseJsonc(box.read(".config/opencode/opencode.json")).mcp.rig.command.at(-1)).toBe(command);
    expect(statSync(box.path(".cursor/mcp.json")).mode & 0o777).toBe(0o664);
    expect(lstatSync(box.path(".config/zed/settings.json")).isSymbolicLink()).toBe(true);

    await setUp(box, "--undo");
    expect(snapshot(box)).toEqual(original);
  });

  test("may be one file that two agents share", async () => {
    const box = user();
    box.files("dotfiles", { "mcp.json": "{}\n" });
    for (const folder of [".cursor", ".pi/agent"])
      symlinkSync(box.path("dotfiles/mcp.json"), `${box.files(folder)}/mcp.json`);
    const original = snapshot(box);
    await setUp(box);
    expect(serversOf(box, "cursor")).toEqual({ rig: expect.objectContaining({ exposure: "direct" }) });
    await setUp(box, "--undo");
    expect(snapshot(box)).toEqual(original);
  });

  test("are not touched if the daemon cannot run or the launcher cannot be written", async () => {
    const box = user({ agents: ["codex"] });
    const original = snapshot(box);
    chmodSync(box.files(".rig", { bin: "in the way" }), 0o777);
    expect((await box.rigctl(["setup", "--yes"])).code).toBe(3);
    chmodSync(box.path(".rig"), 0o700);
    expect(await box.rigctl(["setup", "--yes"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("could not be written"),
    });
    expect(snapshot(box)).toEqual(original);
  });

  test("that cannot be parsed, or have another server called rig, are named and left alone", async () => {
    const box = user({ agents: ["pi"] });
    const files = {
      ".claude.json": '{\n  "a": 1\n  "b": 2\n}',
      ".codex/config.toml": 'a = 1\n\ntoken = "s3cret\n',
      ".gemini/settings.json": '{\n"mcpServers": []}',
      ".cursor/mcp.json": '{"mcpServers": {"rig": {"command": "ssh", "args": ["box", "rig-mcp"]}}}',
      ".junie/mcp/mcp.json": Buffer.from("\uFEFF{}", "utf16le"),
    };
    box.files(".", files);
    const original = snapshot(box);
    const { code, stdout } = await box.rigctl(["setup", "--yes"]);
    expect(code).toBe(1);
    expect(stdout).toContain(".claude.json:3: not valid JSON (comma expected).");
    expect(stdout).toContain("config.toml:3: not valid TOML (");
    expect(stdout).toContain("settings.json:2: mcpServers should be an object.");
    expect(stdout).toContain('mcp.json has a server named "rig" that does not start rig-mcp directly.');
    expect(stdout).toContain("mcp.json: it is not UTF-8 text.");
    expect(stdout).not.toContain("s3cret");
    expect(snapshot(box)).toMatchObject(original);
    expect(serversOf(box, "pi").rig.exposure).toBe("direct");
  });

  test("keep what the user chose in an entry made by hand, and get that entry back", async () => {
    const box = user();
    box.files(".", {
      ".pi/agent/mcp.json": `{"mcpServers": {"ide": {
        // only reads
        "command": "node", "args": ["/old/rig-mcp.cjs", "--read-only"], "exposure": "deferred", "env": {"A": "b"}}}}`,
      ".codex/config.toml": '[mcp_servers.rig]\ncommand = "rig-mcp"\nrequired = false\n\n# Looks\n[tui]\n',
    });
    const original = snapshot(box);
    await setUp(box);
    const command = box.path(".rig/bin/rig-mcp");
    expect(serversOf(box, "pi")).toEqual({
      ide: { ...guarded(command, "--read-only"), exposure: "deferred", env: { A: "b" } },
    });
    expect(box.read(".pi/agent/mcp.json")).toContain("// only reads");
    expect(serversOf(box, "codex").rig).toMatchObject({ ...guarded(command), required: false });
    expect(box.read(".codex/config.toml")).toMatch(/\n\n# Looks\n\[tui\]\n$/);
    await setUp(box, "--undo");
    expect(snapshot(box)).toEqual(original);
  });

  test("keep what was changed after setup when it is undone", async () => {
    const box = user({ agents: ["claude", "codex", "gemini"] });
    await setUp(box);
    const rewritten = { numStartups: 1, ...JSON.parse(box.read(".claude.json")), last: true };
    box.files(".", {
      ".claude.json": JSON.stringify(rewritten, null, 2),
      ".codex/config.toml": `model = "x"\n\n${box.read(".codex/config.toml")}\n# Looks\n[tui]\n`,
      ".gemini/settings.json": box.read(".gemini/settings.json").replace('"args":', '"trust": true, "args":'),
      ".claude/skills/rig/SKILL.md": "my own words",
    });
    expect((await setUp(box)).changes).toEqual([]);
    await setUp(box, "--undo");
    expect(box.read(".claude.json")).toBe('{\n  "numStartups": 1,\n  "last": true\n}');
    expect(box.read(".codex/config.toml")).toBe('model = "x"\n\n# Looks\n[tui]\n');
    expect(existsSync(box.path(".gemini"))).toBe(false);
    expect(box.read(".claude/skills/rig/SKILL.md")).toBe("my own words");
  });

  test("keep a working entry if it cannot be taken out, until a later undo can", async () => {
    const box = user({ agents: ["codex"] });
    await setUp(box);
    const good = box.read(".codex/config.toml");
    box.files(".codex", { "config.toml": `${good}oops\n` });
    expect((await box.rigctl(["setup", "--undo", "--yes"])).code).toBe(1);
    expect(existsSync(box.path(".rig/bin/rig-mcp"))).toBe(true);
    box.files(".codex", { "config.toml": good });
    await setUp(box, "--undo");
    expect([".codex", ".rig/bin"].filter((path) => existsSync(box.path(path)))).toEqual([]);
  });
});

test("the entry carries RIG_HOME while that is set", async () => {
  const box = user({ agents: ["cursor", "opencode"] });
  const RIG_HOME = box.path("it's $here");
  await box.rigctlJson(["setup", "--yes"], { env: { RIG_HOME } });
  expect(serversOf(box, "opencode").rig.environment).toEqual({ RIG_HOME });
  await agentFrom(box, serversOf(box, "cursor").rig);
  expect((await box.rigctlJson(["status"], { env: { RIG_HOME } })).agents).toHaveLength(1);
  await setUp(box);
  expect(serversOf(box, "cursor").rig).toEqual({ command: box.path(".rig/bin/rig-mcp"), args: [] });
});

test("the entry outlives a move of Node and of the package", async () => {
  const box = user({ agents: ["cursor"] });
  const versions = box.path("it's nvm/versions/node");
  const install = installAs(box, VERSION, `${versions}/v20.19.0/lib/node_modules/rigd`);
  const node = installNode(box, `${versions}/v20.19.0`);
  expect((await box.run(node, [executable("rigctl", install), "setup", "--yes"])).code).toBe(0);
  const { rig } = serversOf(box, "cursor");
  const answers = async () => {
    await box.rigctl(["stop"]);
    const agent = await agentFrom(box, rig);
    expect(await agent.json("list_projects")).toHaveProperty("projects");
    await agent.close();
  };

  renameSync(`${versions}/v20.19.0`, `${versions}/v24.1.0`);
  // Too old a Node is passed over.
  addProgram(box, "node", "exit 1");
  renameSync(box.path("bin/node"), `${box.files(`${versions}/v18.0.0/bin`)}/node`);
  await answers();

  renameSync(`${versions}/v24.1.0`, box.path("prefix"));
  box.env.PATH += `:${box.path("prefix/bin")}`;
  await answers();

  rmSync(box.path("prefix/lib/node_modules"), { recursive: true });
  expect(await box.run(rig.command)).toMatchObject({
    code: 127,
    stderr: "rig-mcp: rig's package was not found. Install it, then run: rigctl setup\n",
  });
});

test("provisions the IDEs unless told not to, and takes that back", async () => {
  const box = user();
  const ide = installIde(box, { mcp: { enableMcpServer: false } });
  box.configure({ ides: { paths: [ide.folder] } });
  const original = snapshot(box);
  await setUp(box, "--no-ides");
  expect(snapshot(box)).toEqual(original);
  expect((await box.rigctl(["setup", "--yes"])).stdout).toMatch(/GoLand.*MCP server/);
  expect(box.read(ide.folders.config, "options/mcpServer.xml")).toContain('name="enableMcpServer" value="true"');
  await setUp(box, "--undo");
  expect(snapshot(box)).toEqual(original);
});

test("an undo that has to wait for a running IDE does not say that it is done", async () => {
  const box = user();
  const ide = installIde(box);
  box.configure({ ides: { paths: [ide.folder] } });
  await setUp(box);
  await ide.start();
  const { stdout, stderr } = await box.rigctl(["setup", "--undo", "--yes"]);
  expect(stdout).toContain("its settings are not restored until GoLand 2026.2 has stopped");
  expect(stderr).not.toContain("Setup is undone");
});
