import { chmodSync, existsSync, lstatSync, mkdirSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installIde } from "../support/jetbrains.ts";
import { rigctlTerminal } from "../support/pty.ts";
import { until } from "../support/until.ts";
import { optionsFile, readOptions, snapshot, trust, withIdes } from "./support.ts";

const OFF = { mcp: { enableMcpServer: undefined } };
const SERVER_ON = '<option name="enableMcpServer" value="true" />';
const GENERAL = `\uFEFF<application>\r\n\t<!-- mine -->\r\n\t<component name='GeneralSettings'>\r\n\t\t<option value='-1' name="confirmOpenNewProject2"/>\r\n\t</component>\r\n</application>\r\n`;

test("a dry run shows the diffs, provisioning makes them, and an undo restores every byte", async () => {
  const { box, ide } = withIdes([OFF]);
  box.files("dotfiles", { "general.xml": GENERAL });
  chmodSync(box.path("dotfiles/general.xml"), 0o640);
  symlinkSync(box.path("dotfiles/general.xml"), optionsFile(ide, "ide.general.xml"));
  await trust(box, box.repository('code/shop & "co"'));
  const worktree = box.worktree('code/shop & "co"', "trees/fix");
  const before = snapshot(ide.folders.config);

  const dry = await box.rigctl(["provision", "--dry-run"]);
  expect(dry.stdout).toContain("will switch the MCP server on");
  expect(dry.stdout).toContain(`+    ${SERVER_ON}`);
  expect(dry.stdout).toContain(`will mark ${worktree} as trusted`);
  const unasked = await box.rigctl(["provision"]);
  expect([unasked.code, unasked.stderr]).toEqual([1, expect.stringContaining("Add --yes")]);
  expect(snapshot(ide.folders.config)).toEqual(before);

  const terminal = rigctlTerminal(box, ["provision", "goland"]);
  await terminal.answer("Go ahead?", "y");
  expect(await terminal.exited).toBe(0);
  expect(readOptions(ide, "mcpServer.xml")).toContain(SERVER_ON);
  expect(readOptions(ide, "trusted-paths.xml")).toContain(
    '<entry key="$USER_HOME$/code/shop &amp; &quot;co&quot;" value="true" />',
  );
  expect(box.read("dotfiles/general.xml")).toBe(GENERAL.replace("'-1'", '"0"'));
  expect(lstatSync(optionsFile(ide, "ide.general.xml")).isSymbolicLink()).toBe(true);
  expect(statSync(box.path("dotfiles/general.xml")).mode & 0o777).toBe(0o640);
  expect((await box.rigctl(["provision"])).stdout).toBe("GoLand 2026.2: nothing to do\n");

  await box.killDaemon();
  expect((await box.rigctl(["provision", "--undo", "--yes"])).code).toBe(0);
  expect(snapshot(ide.folders.config)).toEqual(before);
  expect(box.read("dotfiles/general.xml")).toBe(GENERAL);
});

test("an undo keeps what the user has changed since", async () => {
  const { box, ide } = withIdes([OFF]);
  const before = readOptions(ide, "mcpServer.xml");
  await box.rigctlJson(["provision", "--yes"]);
  const edit = (name, change) => writeFileSync(optionsFile(ide, name), change(readOptions(ide, name)));
  const addComponent = (text) => text.replace("</application>", '  <component name="Mine" />\n</application>');
  edit("mcpServer.xml", addComponent);
  edit("ide.general.xml", (text) => text.replace('"0"', '"1"'));
  await box.rigctlJson(["provision", "--undo", "--yes"]);
  expect(readOptions(ide, "mcpServer.xml")).toBe(addComponent(before));
  expect(readOptions(ide, "ide.general.xml")).toContain('value="1"');
});

test("nothing is written under a running IDE, and all of it once that stops, also by a later daemon", async () => {
  const { box, ide } = withIdes([OFF], { config: { idleExitMs: 1500 } });
  await ide.start([box.files("shop")]);
  const before = snapshot(ide.folders.config);
  const { stdout } = await box.rigctl(["provision", "goland", "--yes", "--plugin", "org.example.lint"]);
  expect(stdout).toContain("waits until GoLand 2026.2 has stopped: switch the MCP server on");
  const refused = await box.rigctl(["open", "shop"]);
  expect(refused.stderr).toMatch(/launch_failed.*cannot while it runs.*once GoLand 2026.2 has stopped/);
  await box.killDaemon();
  await box.rigctl(["start"]);
  expect(snapshot(ide.folders.config)).toEqual(before);

  await ide.quit();
  await until("the plugin is installed", () => existsSync(join(ide.folders.plugins, "org.example.lint")));
  expect(readOptions(ide, "mcpServer.xml")).toContain(SERVER_ON);
  await until("the daemon, with nothing left to wait for, idles out", () => box.daemonPids().length === 0);
});

test("a version that has never run keeps its import, and is reported until it is provisioned", async () => {
  const { box, ide: old, configure } = withIdes([OFF]);
  await box.rigctlJson(["provision", "--yes"]);
  const fresh = installIde(box, { version: "2026.3", mcp: false });
  configure({ paths: [fresh.folder, old.folder] });
  await box.rigctl(["restart"]);
  const problems = async () => (await box.rigctlJson(["status"])).problems.map(({ message }) => message).join();
  await until("it is reported", async () => /GoLand 2026.3 is new and is not ready/.test(await problems()));

  const { stdout } = await box.rigctl(["provision", "--yes"]);
  expect(stdout).toContain("waits until GoLand 2026.3 has run once, so that it can still import settings");
  expect(existsSync(fresh.folders.config)).toBe(false);
  expect((await box.rigctl(["ides"])).stdout).toContain("Start it, then quit it: the change waits until GoLand 2026.3");

  box.files(fresh.folders.config, { "options/other.xml": "<application />" });
  await box.rigctlJson(["provision", "--yes"]);
  expect(readOptions(fresh, "mcpServer.xml")).toContain(SERVER_ON);
  await until("the report has gone", async () => (await problems()) === "");
});

test("a refusal, a disabled plugin and a version without a server are reported and not overridden", async () => {
  const { box, ides } = withIdes([
    { mcp: { enableMcpServer: undefined, consent: "DENIED" } },
    { product: "pycharm", ...OFF },
    { product: "clion", version: "2025.1", ...OFF },
  ]);
  box.files(ides[1].folders.config, { "disabled_plugins.txt": "com.intellij.mcpServer\n" });
  const before = snapshot(box.path(".config"));
  const { reports } = await box.rigctlJson(["provision", "--yes"]);
  expect(reports.map(({ obstacles }) => obstacles.join())).toEqual([
    expect.stringContaining("The user refused MCP access in GoLand"),
    expect.stringContaining("plugin is disabled in PyCharm"),
    expect.stringContaining("CLion 2025.1 has no MCP server"),
  ]);
  const { stderr } = await box.rigctl(["open", box.files("shop"), "--ide", "goland"]);
  expect(stderr).toContain("The user refused MCP access");
  expect(snapshot(box.path(".config"))).toEqual(before);
  expect(ides[0].events("launcher")).toEqual([]);
});

test("a file that cannot be read is named and left alone, and the others are still done", async () => {
  const { box, ide } = withIdes([OFF]);
  const broken = '<application>\n  <component name="GeneralSettings">\n</application>';
  writeFileSync(optionsFile(ide, "ide.general.xml"), broken);
  const { code, stdout } = await box.rigctl(["provision", "--yes"]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/ide\.general\.xml:3: not valid XML/)]);
  expect(readOptions(ide, "ide.general.xml")).toBe(broken);
  expect(readOptions(ide, "mcpServer.xml")).toContain(SERVER_ON);
});

test("a config folder that the user moved is the one that is provisioned", async () => {
  const { box, ide } = withIdes([OFF]);
  renameSync(ide.folders.config, box.path("moved"));
  box.files(ide.folders.config, { "idea.properties": `idea.config.path=${box.path("moved")}\n` });
  await box.rigctlJson(["provision", "--yes"]);
  expect(box.read("moved/options/mcpServer.xml")).toContain(SERVER_ON);
  expect(Object.keys(snapshot(ide.folders.config))).toEqual(["idea.properties"]);
});

test("a plugin is installed once by its id, and removed by an undo", async () => {
  const { box, ide } = withIdes([{}]);
  mkdirSync(join(ide.folders.plugins, "users-own"), { recursive: true });
  const install = (id) => box.rigctl(["provision", "goland", "--yes", `--plugin=${id}`]);
  expect((await install("org.example.lint")).stdout).toContain("done: install the plugin org.example.lint");
  expect((await install("org.example.lint")).stdout).toContain("nothing to do");
  expect(await install("unknown")).toMatchObject({ code: 1, stdout: expect.stringContaining("unknown plugins") });
  for (const id of ["--help", "https://example.invalid/plugins.xml"]) {
    expect((await install(id)).stderr).toContain("is not a plugin's id");
  }
  expect(ide.events("launcher")).toHaveLength(2);
  expect((await box.rigctl(["provision", "--plugin", "a.b"])).code).toBe(2);
  expect((await box.rigctl(["provision", "golnad"])).stderr).toContain('Did you mean "goland"?');
  await box.rigctlJson(["provision", "--undo", "--yes"]);
  expect(Object.keys(snapshot(ide.folders.plugins))).toEqual(["users-own"]);
});

test("a launch does not cancel an undo that waits", async () => {
  const { box, ide } = withIdes([OFF]);
  const before = readOptions(ide, "mcpServer.xml");
  await box.rigctlJson(["open", box.files("shop")]);
  await box.rigctlJson(["provision", "--undo", "--yes"]);
  await box.rigctlJson(["open", box.files("blog")]);
  expect(readOptions(ide, "mcpServer.xml")).not.toBe(before);
  await ide.quit();
  await until("the undo is done", () => readOptions(ide, "mcpServer.xml") === before);
});

async function afterUndo() {
  const { box, ide } = withIdes([OFF]);
  await box.rigctlJson(["provision", "--yes"]);
  await box.rigctlJson(["provision", "--undo", "--yes"]);
  await box.rigctl(["restart"]);
  return { box, ide };
}

test("a launch does not provision an IDE again after an undo", async () => {
  const { box, ide } = await afterUndo();
  const before = snapshot(ide.folders.config);
  expect((await box.rigctl(["open", box.files("shop")])).stderr).toContain("the user has undone its provisioning");
  expect(snapshot(ide.folders.config)).toEqual(before);
});

test("launches provision an IDE again once the user has", async () => {
  const { box, ide } = await afterUndo();
  const off = readOptions(ide, "mcpServer.xml");
  await box.rigctlJson(["provision", "--yes"]);
  box.files(ide.folders.config, { "options/mcpServer.xml": off });
  expect((await box.rigctl(["open", box.files("shop")])).code).toBe(0);
});

test("an undo that waits for another version of the product is made as soon as that one stops", async () => {
  const { box, ides } = withIdes([{ version: "2026.2" }, { version: "2026.1" }]);
  const [, earlier] = ides;
  await box.rigctlJson(["provision", "--yes"]);
  await earlier.start();
  const { stdout } = await box.rigctl(["provision", "--undo", "--yes"]);
  expect(stdout).toContain("waits until GoLand 2026.1 has stopped");
  expect(existsSync(optionsFile(earlier, "ide.general.xml"))).toBe(true);
  await earlier.quit();
  await until("both are restored", () => ides.every((ide) => !existsSync(optionsFile(ide, "ide.general.xml"))));
});
