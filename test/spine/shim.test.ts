import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, test } from "vitest";
import { TestAgent, textOf } from "../support/agent.ts";
import { sandbox } from "../support/fixture.ts";
import { installNode } from "../support/install.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { executable } from "../support/package.ts";
import { until } from "../support/until.ts";

async function withServer() {
  const box = sandbox();
  const server = await startMcpServer(box);
  box.configure({ endpoints: [{ id: "a", url: server.url }] });
  const agent = await box.agent({ name: "first" });
  await agent.untilListed("a__echo");
  return { box, server, agent, gate: box.path("gate") };
}

test("the official client takes the handshake, every tool and the instructions", async () => {
  const box = sandbox();
  const client = new Client({ name: "sdk", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [executable("rig-mcp")], env: box.env, cwd: box.home }),
  );
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["list_projects", "search_ide_tools", "call_ide_tool", "wait_for_job"]),
  );
  expect(tools.find(({ name }) => name === "call_ide_tool").annotations).toEqual({
    readOnlyHint: false,
    destructiveHint: true,
  });
  expect(client.getInstructions().length).toBeLessThan(2000);
  expect(JSON.parse(textOf(await client.callTool({ name: "list_projects" }))).projects).toEqual([]);
  await client.close();
});

test("it answers in the client's revision, and refuses server/discover", async () => {
  const shim = sandbox().shim();
  await expect(shim.request("server/discover")).rejects.toMatchObject({ code: -32601 });
  expect((await shim.request("initialize", { protocolVersion: "2025-03-26" })).protocolVersion).toBe("2025-03-26");
  await expect(shim.request("no/such")).rejects.toMatchObject({ code: -32601 });
  await expect(shim.request("tools/call", { name: 5 })).rejects.toMatchObject({ code: -32602 });
});

test("a bad line gets a JSON-RPC error and nothing worse", async () => {
  const agent = await sandbox().agent();
  const deep = `{"id":"deep","method":"ping","params":{"a":${"[".repeat(100_000)}${"]".repeat(100_000)}}}`;
  const padding = "x".repeat(17 * 2 ** 20);
  const lines = [
    "not json",
    "",
    "[1]",
    '{"id":"bare"}',
    deep,
    `{"id":"first","method":"ping","params":{"a":"${padding}"}}`,
  ];
  agent.child.stdin.write(`${lines.join("\n")}\n{"method":"ping","params":{"id":1,"a":"${padding}"},"id":"last"}\n`);
  agent.child.stdin.write('\uFEFF{"id":"windows","method":"ping"}\r\n');
  expect(await agent.request("ping")).toEqual({});
  expect(
    agent.received.filter(({ method }) => !method).map(({ id, error }) => [id, error?.code, error?.message]),
  ).toEqual([
    [null, -32700, "Parse error: the line is not JSON."],
    [null, -32600, expect.stringContaining("no batches")],
    ["bare", -32600, expect.stringContaining("no method")],
    ["deep", -32600, expect.stringContaining("64 levels")],
    ["first", -32600, expect.stringContaining("16 MiB")],
    ["last", -32600, expect.stringContaining("16 MiB")],
    ["windows", undefined, undefined],
  ]);
});

test("it exits at the end of its input, even with a call in flight", async () => {
  const { server, agent, gate } = await withServer();
  agent.send("tools/call", { name: "a__read_gated", arguments: { until: gate } });
  await server.untilCalled("read_gated");
  agent.child.stdin.end();
  expect(await once(agent.child, "close")).toEqual([0, null]);
  await until("the read is cancelled", () => server.events("cancelled").length === 1);
});

test("after a daemon crash a read is repeated, an edit is not, and the handshake holds", async () => {
  const { box, server, agent, gate } = await withServer();
  const read = agent.text("a__read_gated", { until: gate });
  const wrappedRead = agent.text("call_ide_tool", { tool: "a__read_gated", arguments: { until: gate } });
  const edit = agent.text("a__write_gated", { until: gate });
  await Promise.all([server.untilCalled("read_gated", 2), server.untilCalled("write_gated")]);
  await box.killDaemon();
  expect(await edit).toMatch(/^Error \[outcome_unknown\]/);
  await server.untilCalled("read_gated", 4);
  writeFileSync(gate, "");
  expect([await read, await wrappedRead]).toEqual(["server done", "server done"]);
  expect(server.calls("write_gated")).toHaveLength(1);
  expect((await box.rigctlJson(["status"])).agents.map(({ name }) => name)).toEqual(["first"]);
});

test("a shim whose Node has been deleted starts the next daemon with the one on PATH", async () => {
  const box = sandbox();
  const node = installNode(box, "old");
  const agent = await new TestAgent(box.spawn(node, [executable("rig-mcp")])).initialize({});
  rmSync(node);
  await box.killDaemon();
  expect(await agent.json("list_projects")).toMatchObject({ projects: [] });
});

test("a restart loses no call, and after `rigctl stop` running shims start no daemon", async () => {
  const { box, server, agent } = await withServer();
  let restarting = true;
  const answers = [];
  const edits = (async () => {
    while (restarting)
      answers.push(await agent.text("a__reply", { result: { content: [{ type: "text", text: "ok" }] } }));
  })();
  await box.rigctl(["restart"]);
  restarting = false;
  await edits;
  expect(new Set(answers)).toEqual(new Set(["ok"]));
  expect(server.calls("reply")).toHaveLength(answers.length);

  await box.rigctl(["stop"]);
  expect(await agent.text("a__echo")).toMatch(/^Error \[daemon_unavailable\]:.*`rigctl stop`/);
  await until("no daemon is left", () => box.daemonPids().length === 0);
  await box.rigctl(["start"]);
  expect(await agent.text("a__echo")).toBe("server {}");
});

test("calls past the limit are refused at once, and the others finish", async () => {
  const { server, agent, gate } = await withServer();
  const calls = Array.from({ length: 256 }, () => agent.text("a__read_gated", { until: gate }));
  expect(await agent.text("a__echo")).toMatch(/^Error \[limit_exceeded\]: This agent already has 256 calls/);
  await server.untilCalled("read_gated", 256);
  writeFileSync(gate, "");
  expect(new Set(await Promise.all(calls))).toEqual(new Set(["server done"]));
});

test("an agent that stops reading gets files instead of a growing backlog, and holds up nobody", async () => {
  const { box, agent } = await withServer();
  agent.child.stdout.pause();
  const results = Array.from({ length: 60 }, () => agent.text("a__large", { unit: "x", times: 2_000_000 }));
  await until("all have been answered", async () => {
    const { daemon } = await box.rigctlJson(["status"]);
    return (
      daemon.callsInFlight === 0 && box.files(".rig/results") && (await box.run("ls", [".rig/results"])).stdout !== ""
    );
  });
  expect(await (await box.agent()).text("a__echo")).toBe("server {}");
  agent.child.stdout.resume();
  const texts = await Promise.all(results);
  expect(texts.filter((text) => text.length === 2_000_000).length).toBeLessThan(20);
  const whole = (text) => (text.length === 2_000_000 ? text : readFileSync(/the file (\S+)$/.exec(text)[1], "utf8"));
  expect(texts.every((text) => whole(text) === "x".repeat(2_000_000))).toBe(true);
});
