import { chmodSync, existsSync, readdirSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { VERSION } from "../../src/common/version.ts";
import { sandbox } from "../support/fixture.ts";
import { ideBackends, untilServed } from "../support/jetbrains.ts";
import { readJournal } from "../support/mcp-server.ts";
import { doubleScript } from "../support/package.ts";
import { kill } from "../support/processes.ts";
import { until } from "../support/until.ts";

/** The doubles open no window, so nothing ever connects to this display. */
const desktop = (config = {}) => sandbox({ config, env: { WAYLAND_DISPLAY: "none" } });

function install(box, id, data, folder = "bin") {
  const command = `exec "${process.execPath}" "${doubleScript("vscode")}" ${id} "$HOME/${data}/extensions" "$@"`;
  box.files(folder, { [id]: `#!/bin/sh\n${command}\n` });
  chmodSync(box.path(folder, id), 0o755);
  box.env.PATH = `${box.path("bin")}:${box.env.PATH}`;
  box.files(".", { ".profile": 'PATH="$HOME/bin:$PATH"\n' });
  return { command: box.path(folder, id), runs: () => readJournal(box.path(`${id}.jsonl`)) };
}

test("provision installs, upgrades and removes the extension through the editor's own command", async () => {
  const box = desktop({ ides: { paths: ["~/my apps/cursor"] } });
  const cursor = install(box, "cursor", ".cursor", "my apps/cursor/bin");
  const provision = (...args) => box.rigctl(["provision", "cursor", "--yes", ...args]);
  const installed = () => JSON.parse(box.read(".cursor/extensions/extensions.json"));
  expect((await provision("--dry-run")).stdout).toContain("install rig's extension");
  expect(cursor.runs()).toEqual([]);
  await provision();
  await provision();
  expect(installed()).toEqual([{ identifier: { id: "rig.rig" }, version: VERSION }]);
  expect(cursor.runs()).toHaveLength(1);

  box.files(".cursor/extensions", {
    "extensions.json": '\uFEFF[{"identifier":{"id":"Rig.rig"},"version":"0.0.1"}, 7]',
  });
  expect((await provision()).stdout).toContain(`replace rig's extension 0.0.1 with ${VERSION}`);
  expect(installed()[0].version).toBe(VERSION);

  const missing = await provision("--plugin", "nobody.nothing");
  expect([missing.code, missing.stdout + missing.stderr]).toEqual([
    1,
    expect.stringContaining("'nobody.nothing' not found"),
  ]);
  await provision("--undo");
  expect(installed()).toEqual([]);
});

test("an undo removes the extensions that rig installed, and none of the user's", async () => {
  const box = desktop();
  const code = install(box, "code", ".vscode");
  const provision = (...args) => box.rigctlJson(["provision", "code", "--yes", ...args]);
  const installed = () => JSON.parse(box.read(".vscode/extensions/extensions.json")).map((each) => each.identifier.id);
  await box.run(code.command, ["--install-extension", "acme.mine"]);
  await provision("--plugin", "acme.mine", "--plugin", "acme.Lint");
  expect(installed()).toEqual(["acme.mine", "rig.rig", "acme.lint"]);
  await box.killDaemon();
  await provision("--undo");
  expect(installed()).toEqual(["acme.mine"]);

  await box.run(code.command, ["--install-extension", "acme.lint"]);
  await provision("--undo");
  expect(installed()).toEqual(["acme.mine", "acme.lint"]);
});

test("the editor that last had a folder is launched, again after a crash, and not after a quit", async () => {
  const box = desktop({ ideWaitMs: 500 });
  install(box, "code", ".vscode");
  const codium = install(box, "codium", ".vscode-oss");
  const shop = box.repository("my shop");
  const settings = process.platform === "darwin" ? "Library/Application Support" : ".config";
  box.files(`${settings}/VSCodium/User/workspaceStorage`, {
    "1/workspace.json": JSON.stringify({ folder: pathToFileURL(shop).href }),
    "2/workspace.json": JSON.stringify({ folder: "file:///bad%2Fname%" }),
  });
  const agent = await box.agent({ cwd: shop });
  expect(await agent.text("open_project", { path: shop })).toContain("VSCodium");
  const first = codium.runs().at(-1);
  expect(first.args).toEqual(["--new-window", shop]);
  expect(await agent.text("vscode_list_commands")).toBe(`${shop} ${first.pid}`);

  kill(first.pid);
  const answer = await agent.text("vscode_list_commands");
  const second = codium.runs().at(-1);
  expect([answer, second.pid === first.pid]).toEqual([`${shop} ${second.pid}`, false]);
  expect(readdirSync(box.path(".rig/vscode"))).toHaveLength(1);

  kill(second.pid, "SIGTERM");
  await until("the window has gone", async () => (await ideBackends(agent, "my shop")).length === 0);
  expect(await agent.text("vscode_list_commands")).toMatch(/^Error \[project_not_open\].*The user closed it/);
});

test("what a window says is checked, and other files in the folder of sockets are left alone", async () => {
  const box = desktop();
  const { command } = install(box, "code", ".vscode");
  const agent = await box.agent();
  const open = (name, facts) =>
    box.spawn(command, ["--new-window", box.repository(name)], { env: { DOUBLE_FACTS: JSON.stringify(facts) } });
  box.files(".rig/vscode", { "notes.txt": "mine" });
  open("newer", { protocol: 2 });
  open("strange", { ide: "a:b", pid: -1 });
  open("shop", { product: "Editor\u001b[2J" });
  await untilServed(agent, "shop");
  const listing = await until("both are reported", async () => {
    const text = await agent.text("list_projects");
    return text.includes("rigctl provision code") && text.includes("A window of an editor") && text;
  });
  expect(listing).not.toMatch(/newer|strange|u001b/);
  expect(existsSync(box.path(".rig/vscode/notes.txt"))).toBe(true);
  await agent.untilListed("vscode_novel");
  const hints = Object.fromEntries(
    (await agent.tools()).map(({ name, annotations }) => [name, annotations.readOnlyHint]),
  );
  expect(hints).toMatchObject({ vscode_list_commands: true, vscode_novel: false });
});

test("a launch that fails on a damaged record does not keep the daemon from idling out", async () => {
  const box = desktop({ idleExitMs: 2000, ides: { onlyPaths: true, paths: ["~/bin/code-server"] } });
  install(box, "code-server", ".local/share/code-server");
  const agent = await box.agent();
  await box.rigctl(["provision", "code-server", "--yes"]);
  box.files(".rig/state", { "code-server.json": "{" });
  expect(await agent.text("open_project", { path: box.files("shop"), ide: "code-server" })).toContain("is damaged");
  await agent.close();
  await until("the daemon has idled out", () => box.daemonPids().length === 0, 20_000);
});
