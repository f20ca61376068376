import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { executable } from "../support/package.ts";
import { until } from "../support/until.ts";

const MIB = 2 ** 20;

/** Daemon and shim with a heap so small that holding input past a limit would kill them. */
async function underMemoryCap(moreEndpoints = [], heapMib = 128) {
  const box = sandbox();
  const server = await startMcpServer(box, { transport: "stream" });
  box.configure({ endpoints: [{ id: "a", url: server.url }, ...moreEndpoints] });
  const env = { NODE_OPTIONS: `--max-old-space-size=${heapMib}` };
  const daemon = box.spawn(process.execPath, [executable("rigd")], { env });
  await once(daemon.stderr, "data");
  const agent = await box.agent({ env });
  await agent.untilListed("a__echo");
  const expectAlive = async () => {
    expect(await agent.text("a__echo")).toBe("server {}");
    expect((await box.rigctlJson(["status"])).daemon.pid).toBe(daemon.pid);
  };
  return { box, agent, expectAlive };
}

async function pour(stream, mebibytes) {
  const chunk = Buffer.alloc(MIB, "x");
  for (let sent = 0; sent < mebibytes && stream.writable; sent++)
    await new Promise((resolve) => stream.write(chunk, resolve));
}

const nested = (depth) => (depth === 0 ? 1 : { a: nested(depth - 1) });

test("requests up to the limits of size and nesting are served, and those past them are refused", async () => {
  const { box, agent, expectAlive } = await underMemoryCap();
  const result = { content: [{ type: "text", text: "ok" }] };
  expect(await agent.call("a__reply", { result, padding: "x".repeat(3 * MIB), deep: nested(61) })).toEqual(result);
  expect((await agent.json("list_projects", { padding: "x".repeat(16 * MIB - 1000) })).total).toBe(0);
  await expect(agent.call("list_projects", { deep: nested(62) })).rejects.toThrow("64 levels");
  expect(await agent.text("search_ide_tools", { project_name: "/a".repeat(MIB) })).toMatch(
    /^Error \[invalid_arguments\]/,
  );

  writeFileSync(box.path("large.json"), JSON.stringify({ padding: "x".repeat(17 * MIB) }));
  expect((await box.rigctl(["call", "a__echo", "--args", "@large.json"])).stderr).toContain(
    "Error [limit_exceeded]: The arguments are larger than 16 MiB",
  );
  expect((await box.rigctl(["call", "a__echo", "--args", JSON.stringify(nested(65))])).stderr).toContain("64 levels");
  await expectAlive();
});

test("a line of 500 MiB is refused by the shim and by the daemon", async () => {
  const { box, agent, expectAlive } = await underMemoryCap();
  await pour(agent.child.stdin, 500);
  agent.child.stdin.write("\n");
  const direct = connect(box.path(".rig/mcp.sock"));
  await pour(direct, 500);
  direct.write("\n");
  expect(String((await once(direct, "data"))[0])).toContain("larger than 16 MiB");
  direct.destroy();
  await expectAlive();
  expect(agent.received.at(-1).error.message).toContain("larger than 16 MiB");
});

test("a flood of requests is answered in full, most with a refusal", async () => {
  const { box, agent, expectAlive } = await underMemoryCap();
  const gate = box.path("gate");
  const answers = Array.from(
    { length: 20_000 },
    () => agent.send("tools/call", { name: "a__read_gated", arguments: { until: gate } }).response,
  );
  await answers.at(-1);
  writeFileSync(gate, "");
  const served = (await Promise.all(answers)).filter(({ result }) => result && !result.isError);
  expect(served).toHaveLength(256);
  await expectAlive();
});

test.each([
  ["json", "127.0.0.1"],
  ["json", "localhost"],
  ["sse", "127.0.0.1"],
])("with too few descriptors, each call over %s to %s succeeds or fails alone", async (transport, host) => {
  const box = sandbox();
  const server = await startMcpServer(box, { transport });
  box.configure({ endpoints: [{ id: "a", url: server.url.replace("127.0.0.1", host) }] });
  const daemon = box.spawn("sh", ["-c", 'ulimit -n 256 && exec "$@"', "sh", process.execPath, executable("rigd")]);
  await once(daemon.stderr, "data");
  const agent = await box.agent();
  await agent.untilListed("a__echo");
  const answers = [];
  const calls = Array.from({ length: 250 }, async (_, n) =>
    answers.push(await agent.text("a__write_gated", { n, until: box.path("gate") })),
  );
  await until("each call runs or has failed", () => server.calls("write_gated").length + answers.length >= 250);
  writeFileSync(box.path("gate"), "");
  await Promise.all(calls);
  const failures = answers.filter((text) => text !== "server done");
  expect(failures.filter((text) => !/out of file descriptors.*\nThe call did not run.*ulimit/.test(text))).toEqual([]);
  expect(failures.length).toBeLessThan(50);
  expect(server.calls("write_gated")).toHaveLength(250 - failures.length);
  expect(server.events("session")).toHaveLength(1);
});

test.each(["application/json", "text/event-stream"])("a backend's endless %s answer is cut off", async (type) => {
  const endless = createServer((_request, response) => {
    response.on("error", () => {}).writeHead(200, { "content-type": type });
    response.write("data: ");
    pour(response, 1000);
  }).listen(0, "127.0.0.1");
  await once(endless, "listening");
  onTestFinished(() => void endless.close().closeAllConnections());
  const url = `http://127.0.0.1:${endless.address().port}/mcp`;
  const { agent, expectAlive } = await underMemoryCap([{ id: "endless", url, connectTimeoutMs: 100_000 }], 384);
  expect(await agent.text("endless__any")).toContain("the answer is larger than 256 MiB");
  await expectAlive();
});
