import { rmSync } from "node:fs";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { ABSENCES, setUpFromCopy } from "./absences.ts";
import { agentFrom, user } from "./user.ts";

const codexEntry = (box) => parseToml(box.read(".codex/config.toml")).mcp_servers.rig;

describe.each(Object.keys(ABSENCES))("with %s", (absence) => {
  test("the entry still answers, and says that rig is missing", async () => {
    const box = user({ home: "it's $a home", agents: ["codex"] });
    await setUpFromCopy(box);
    const cause = ABSENCES[absence](box);
    const agent = await agentFrom(box, codexEntry(box));
    const said = expect.stringContaining(`rig is missing: ${cause}`);
    expect(await agent.tools()).toMatchObject([{ name: "rig_is_missing", description: said }]);
    expect(await agent.call("find_references")).toMatchObject({ isError: true, content: [{ text: said }] });
  });
});

test("the stand-in answers each request under its id, and no notification", async () => {
  const box = user({ agents: ["codex"] });
  await setUpFromCopy(box);
  ABSENCES["rig's folder deleted"](box);
  const { command, args } = codexEntry(box);
  const input = [
    { id: "a %s $(b)", method: "server/discover" },
    { method: "notifications/initialized" },
    { method: "ping", id: 7 },
  ].map((message) => `${JSON.stringify(message)}\n`);
  const { stdout, stderr } = await box.run(command, args, { input: input.join("") });
  expect([
    stderr,
    ...stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ]).toMatchObject(["", { id: "a %s $(b)", error: { code: -32601 } }, { id: 7, result: {} }]);
});

test("an undo takes out the entries whose record went with rig's folder", async () => {
  const box = user({ agents: ["cursor"] });
  box.configure({ ides: { onlyPaths: true } });
  box.files(".codex", { "config.toml": 'model = "x"\n' });
  await box.rigctlJson(["setup", "--yes"]);
  await box.rigctl(["stop"]);
  rmSync(box.path(".rig"), { recursive: true });
  await box.rigctlJson(["setup", "--undo", "--yes", "--no-ides"]);
  expect(box.read(".codex/config.toml")).toBe('model = "x"\n');
  expect(JSON.parse(box.read(".cursor/mcp.json"))).toEqual({ mcpServers: {} });
});

test("an undo does not bring back an entry for the launcher that it removes", async () => {
  const box = user();
  const entry = `[mcp_servers.rig]\ncommand = "${box.path(".rig/bin/rig-mcp")}"\nrequired = true\n`;
  box.files(".codex", { "config.toml": `model = "x"\n\n${entry}` });
  await box.rigctlJson(["setup", "--yes"]);
  await box.rigctlJson(["setup", "--undo", "--yes"]);
  expect(box.read(".codex/config.toml")).toBe('model = "x"\n');
});

test("the guard passes the user's own arguments on", async () => {
  const box = user();
  box.files(".codex", {
    "config.toml": '[mcp_servers.rig]\ncommand = "rig-mcp"\nargs = ["--tools", "list_p*, outline"]\n',
  });
  await box.rigctlJson(["setup", "--yes"]);
  expect((await (await agentFrom(box, codexEntry(box))).toolNames()).sort()).toEqual(["list_projects", "outline"]);
});

test("an agent that came while the daemon could not start gets rig's tools once it can", async () => {
  const box = user({ config: {} });
  box.files(".rig/state", { "registry.json": '{"version":2}' });
  const agent = await box.agent();
  expect(await agent.tools()).toMatchObject([{ description: expect.stringContaining("rig is missing") }]);
  rmSync(box.path(".rig/state/registry.json"));
  expect(await agent.json("list_projects")).toHaveProperty("projects");
  expect(agent.notifications("notifications/tools/list_changed")).not.toEqual([]);
  expect(await agent.toolNames()).toContain("find_references");
});
