import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { textOf } from "../support/agent.ts";
import { sandbox } from "../support/fixture.ts";
import { readJournal, startMcpServer, stdioServer } from "../support/mcp-server.ts";
import { isAlive, kill } from "../support/processes.ts";
import { until } from "../support/until.ts";

async function withEndpoint(transport, config = {}) {
  const box = sandbox();
  const server = transport === "stdio" ? undefined : await startMcpServer(box, { transport });
  const journal = server?.journal ?? box.path("journal");
  box.configure({ endpoints: [{ id: "a", ...(server ? { url: server.url } : stdioServer(journal)) }], ...config });
  const agent = await box.agent();
  await agent.untilListed("a__echo");
  const events = (kind) => readJournal(journal).filter((event) => event.kind === kind);
  const killServer = async () => (server ? server.kill() : kill((await agent.json("a__environment")).pid));
  return { box, server, agent, events, killServer, gate: box.path("gate") };
}

describe.each(["json", "stream", "sse", "stdio"])("an endpoint over %s", (transport) => {
  test("is shared by all agents, and its results arrive whole", async () => {
    const { box, agent, events } = await withEndpoint(transport);
    expect(await (await box.agent()).text("a__echo", { word: "größe 日本 🙂" })).toBe(
      'server {"word":"größe 日本 🙂"}',
    );
    expect(events("session")).toHaveLength(1);

    const content = [
      { type: "text", text: "a\nb" },
      { type: "image", data: "aGk=", mimeType: "image/png" },
    ];
    const result = { content, structuredContent: { deep: [1, { two: null }] } };
    expect(await agent.call("a__reply", { result })).toEqual(result);

    const unit = 'é"\\🙂\n{[';
    const large = await agent.call("a__large", { unit, times: 200_000, extra: { structuredContent: { n: 1 } } });
    expect(textOf(large) === unit.repeat(200_000)).toBe(true);
    expect(large.structuredContent).toEqual({ n: 1 });
  });

  test("passes progress up and cancellation down", async () => {
    const { agent, events, gate } = await withEndpoint(transport);
    const params = { name: "a__count", arguments: { steps: [0, 0, 5], until: gate }, _meta: { progressToken: "mine" } };
    const { id } = agent.send("tools/call", params);
    await until("the call runs", () => events("call").length > 0);
    // With plain JSON replies the SDK's server has nowhere to send progress.
    if (transport !== "json") {
      await until("three steps are reported", () => agent.notifications("notifications/progress").length === 3);
      expect(agent.notifications("notifications/progress").map((each) => each.params)).toEqual([
        { progressToken: "mine", progress: 0, message: "step 0" },
        { progressToken: "mine", progress: 0.001, message: "step 0" },
        { progressToken: "mine", progress: 5, message: "step 5" },
      ]);
    }
    agent.notify("notifications/cancelled", { requestId: id });
    await until("the server sees the cancel", () => events("cancelled").length === 1);
    expect(await agent.text("a__echo")).toBe("server {}");
  });

  test("that dies during an edit gives outcome_unknown, and comes back by itself", async () => {
    const { box, server, agent, events, killServer, gate } = await withEndpoint(transport);
    const edit = agent.text("a__write_gated", { until: gate });
    await until("the edit runs", () => events("call").length > 0);
    await killServer();
    expect(await edit).toMatch(/^Error \[outcome_unknown\]:.*\nThe call may or may not have run/);
    if (server) await startMcpServer(box, { transport, port: server.port, journal: server.journal });
    await until("it has reconnected unasked", () => events("session").length === 2);
    expect(await agent.text("a__echo")).toBe("server {}");
    expect(events("call").filter(({ name }) => name === "write_gated")).toHaveLength(1);
  });
});

test("a read is sent again when its server dies", async () => {
  const { agent, events, killServer, gate } = await withEndpoint("stdio");
  const read = agent.text("a__read_gated", { until: gate });
  await until("the read runs", () => events("call").length > 0);
  await killServer();
  await until("it runs again", () => events("call").filter(({ name }) => name === "read_gated").length === 2);
  writeFileSync(gate, "");
  expect(await read).toBe("server done");
});

test("a read that was lost, and whose server stays down, is not said not to have run", async () => {
  const { agent, events, killServer, gate } = await withEndpoint("json");
  const read = agent.text("a__read_gated", { until: gate });
  await until("the read runs", () => events("call").length > 0);
  await killServer();
  expect(await read).toMatch(/^Error \[backend_unavailable\].* is down.*\nThe call may have run, but it only reads/);
});

test("a read that is cancelled under way is not said not to have run", async () => {
  const { agent, events, gate } = await withEndpoint("json", { jobAfterMs: 200 });
  const [, job_id] = /job_id: (\w+)/.exec(await agent.text("a__read_gated", { until: gate }));
  await until("the read runs", () => events("call").length > 0);
  await agent.call("cancel_job", { job_id });
  expect(await agent.text("wait_for_job", { job_id })).toMatch(/^Error \[cancelled\].*\nThe call may have run/);
});

test.each(
  Object.entries({
    "its server restarts": ({ killServer }) => killServer(),
    "the user reconnects it": ({ box }) => box.rigctl(["endpoint", "reconnect", "a"]),
  }),
)("a subscription to an endpoint's resource goes on after %s", async (_, interrupt) => {
  const setting = await withEndpoint("stdio");
  const { agent, events } = setting;
  const [uri, dropped] = ["notes://today", "notes://day/monday"];
  const updates = () => agent.notifications("notifications/resources/updated").map(({ params }) => params.uri);
  for (const each of [dropped, uri]) await agent.request("resources/subscribe", { uri: each });
  await agent.request("resources/unsubscribe", { uri: dropped });
  await interrupt(setting);
  await until("the agent hears that it may have missed a change", () => updates().length > 0, 20_000);
  await agent.call("a__touch", { uri });
  expect(updates()).toEqual([uri, uri]);
  expect(events("subscribe").map((event) => event.uri)).toEqual([dropped, uri, uri]);
});

test("only the endpoints that are still configured have their tools remembered", async () => {
  const box = sandbox();
  const endpoints = ["a", "b", "c"].map((id) => ({ id, ...stdioServer(box.path("journal")) }));
  const remembered = () => JSON.parse(box.read(".rig/state/tools.json")).sources.map(({ toolPrefix }) => toolPrefix);
  box.configure({ endpoints });
  await box.agent().then((agent) => until("all are known", () => remembered().length === 3).then(() => agent.close()));
  await box.rigctl(["endpoint", "remove", "c"]);
  expect(remembered().sort()).toEqual(["a", "b"]);
  await box.rigctl(["stop"]);
  box.configure({ endpoints: [{ id: "a", command: "/no/such/server" }] });
  await (await box.agent()).untilListed("a__echo");
  expect(remembered()).toEqual(["a"]);
});

test("a hung, a missing and a dead endpoint delay and break nothing else", async () => {
  const box = sandbox();
  const hung = createServer((socket) => socket.on("error", () => {})).listen(0, "127.0.0.1");
  onTestFinished(() => void hung.close());
  const [good, dead] = [await startMcpServer(box), await startMcpServer(box)];
  await dead.kill();
  const endpoints = [
    { id: "hung", url: `http://127.0.0.1:${hung.address().port}/mcp`, connectTimeoutMs: 600_000 },
    { id: "missing", command: "/no/such/server" },
    { id: "dead", url: dead.url },
    { id: "good", url: good.url },
  ];
  box.configure({ endpoints });
  const agent = await box.agent();
  expect(await agent.text("good__echo")).toBe("server {}");
  expect((await agent.request("prompts/list")).prompts).toEqual([{ name: "good__greet" }]);
  expect(await agent.text("dead__echo")).toMatch(
    /^Error \[backend_unavailable\]: The endpoint dead is down.*ECONNREFUSED.*\nThe call did not run/,
  );
  expect(await agent.text("missing__echo")).toContain("/no/such/server was not found");
  const { problems } = await box.rigctlJson(["status"]);
  expect(problems.filter(({ code }) => code === "endpoint_down")).toHaveLength(2);
});

test("results are changed only where a client would lose them", async () => {
  const { agent } = await withEndpoint("json");
  const content = [{ type: "text", text: "bad" }];
  expect(await agent.call("a__reply", { result: { content, isError: true, structuredContent: { a: 1 } } })).toEqual({
    content,
    isError: true,
  });
  expect(await agent.call("a__reply", { result: { structuredContent: { a: 1 } } })).toEqual({
    content: [{ type: "text", text: '{"a":1}' }],
    structuredContent: { a: 1 },
  });
  const largeError = await agent.call("a__large", {
    unit: "x",
    times: 100_000,
    extra: { isError: true, structuredContent: {} },
  });
  expect(Object.keys(largeError).sort()).toEqual(["content", "isError"]);
  expect(await agent.text("a__fail")).toMatch(/^Error \[backend_error\]:.*it broke/);

  const file = /the file (\S+)$/.exec(await agent.text("a__large", { unit: "0123456789", times: 900_000 }))[1];
  expect(readFileSync(file, "utf8") === "0123456789".repeat(900_000)).toBe(true);
});

test("a changed tool list is announced, and a tool that has gone says so", async () => {
  const { agent } = await withEndpoint("stream");
  agent.received.length = 0;
  await agent.call("a__set_tools", { tools: [{ name: "fresh", inputSchema: { type: "object" } }] });
  await until("the change is announced", () => agent.notifications("notifications/tools/list_changed").length > 0);
  expect((await agent.toolNames()).filter((name) => name.startsWith("a__"))).toEqual(["a__fresh", "a__set_tools"]);
  expect(await agent.text("a__echo")).toMatch(
    /^Error \[tool_unavailable\]: The tool a__echo has gone: endpoint a no longer offers it/,
  );
  expect(await agent.text("a__frehs")).toMatch(/^Error \[unknown_tool\].*Did you mean "a__fresh"/);
});

test("resources and prompts are relayed, and namesakes stay apart", async () => {
  const box = sandbox();
  box.configure({ endpoints: ["a", "b"].map((id) => ({ id, ...stdioServer(box.path("journal"), id) })) });
  const agent = await box.agent();
  await Promise.all([agent.call("a__echo"), agent.call("b__echo")]);
  const read = async (uri) => (await agent.request("resources/read", { uri })).contents[0].text;
  expect((await agent.request("resources/list")).resources.map(({ uri }) => uri)).toEqual([
    "notes://today",
    "rig://b/notes://today",
  ]);
  expect(await read("notes://today")).toBe("a notes://today");
  expect(await read("rig://b/notes://today")).toBe("b notes://today");
  expect(await read("rig://b/notes://day/monday")).toBe("b notes://day/monday");
  await expect(read("other://thing")).rejects.toMatchObject({ code: -32002 });
  const prompt = await agent.request("prompts/get", { name: "b__greet", arguments: { who: "you" } });
  expect(prompt.messages[0].content.text).toBe("b greet you");
});

test("rigctl endpoint takes effect in a running agent", async () => {
  const box = sandbox({ config: '// mine\n{\n\t"maxTools": 70, // few\n}\n' });
  const [first, second] = [
    await startMcpServer(box, { label: "first" }),
    await startMcpServer(box, { label: "second" }),
  ];
  const agent = await box.agent();
  const endpoint = (...args) => box.rigctl(["endpoint", ...args]);

  expect(await endpoint("add", "a", first.url)).toMatchObject({ code: 0 });
  expect(await agent.text("a__echo")).toBe("first {}");
  expect(box.read(".rig/config.json")).toMatch(/^\/\/ mine\n\{\n\t"maxTools": 70, \/\/ few\n\t"endpoints": \[/);
  expect((await endpoint("test", "a")).stdout).toMatch(/^echo +The echo tool\.$/m);
  expect(await endpoint("add", "a", second.url)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("exists already"),
  });
  expect(await endpoint("add", "Not-An-Id", second.url)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("^[a-z][a-z0-9_]*$"),
  });

  await endpoint("set-url", "a", second.url);
  expect(await agent.text("a__echo")).toBe("second {}");
  await endpoint("disconnect", "a");
  expect(await agent.toolNames()).not.toContain("a__echo");
  await endpoint("reconnect", "a");
  expect(await agent.text("a__echo")).toBe("second {}");
  await endpoint("remove", "a");
  expect(await agent.text("a__echo")).toMatch(/^Error \[tool_unavailable\]/);
  expect((await endpoint("test", "a")).code).toBe(1);
});

test("header values reach the server and nothing else", async () => {
  const box = sandbox();
  const server = await startMcpServer(box);
  const outputs = [
    await box.rigctl(["endpoint", "add", "a", `${server.url}?key=hunter2`, "-H", "Authorization: Bearer hunter2"]),
  ];
  await until("it is connected", () => server.events("headers").length > 0);
  expect(server.events("headers")[0].headers.authorization).toBe("Bearer hunter2");
  await server.kill();
  const leaky = ["-e", "console.error('bad token', process.env.TOKEN); process.exit(3)"];
  outputs.push(await box.rigctl(["endpoint", "add", "b", "-e", "TOKEN=hunter2", "--", process.execPath, ...leaky]));
  for (const args of [
    ["endpoint", "test", "a"],
    ["endpoint", "test", "b"],
    ["endpoint", "list", "--json"],
    ["status"],
  ]) {
    outputs.push(await box.rigctl(args));
  }
  expect(JSON.stringify(outputs)).toContain("exited with code 3: bad token ***");
  expect(JSON.stringify(outputs) + box.daemonLog()).not.toContain("hunter2");
});

test("JETBRAINS_MCP_URL gives each agent its own `default` while it is connected", async () => {
  const box = sandbox();
  const [first, second] = [
    await startMcpServer(box, { label: "first" }),
    await startMcpServer(box, { label: "second" }),
  ];
  const bystander = await box.agent();
  const agents = [
    await box.agent({ env: { JETBRAINS_MCP_URL: first.url } }),
    await box.agent({ env: { JETBRAINS_MCP_URL: second.url } }),
  ];
  expect(await agents[0].text("default__echo")).toBe("first {}");
  expect(await agents[1].text("default__echo")).toBe("second {}");
  await Promise.all(agents.map((agent) => agent.close()));
  await until("default is gone", async () => !(await bystander.toolNames()).includes("default__echo"));
});

test("a stdio server gets no caller's secrets, and ends with the daemon", async () => {
  const box = sandbox({ env: { API_KEY: "secret" } });
  box.configure({ endpoints: [{ id: "a", ...stdioServer(box.path("journal")), env: { OWN: "1" } }] });
  const { env, pid } = await (await box.agent()).json("a__environment");
  expect(
    Object.keys(env)
      .filter((name) => !name.startsWith("__"))
      .sort(),
  ).toEqual(["HOME", "OWN", "PATH"]);
  await box.rigctl(["stop"]);
  await until("the server has ended", () => !isAlive(pid));
});
