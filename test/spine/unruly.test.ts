import { once } from "node:events";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { readJournal } from "../support/mcp-server.ts";
import { doubleScript } from "../support/package.ts";
import { isAlive } from "../support/processes.ts";

async function withUnruly(transport) {
  const box = sandbox();
  const args = [doubleScript("unruly-server"), transport, box.path("journal")];
  const port = async () => Number((await once(box.spawn(process.execPath, args).stdout, "data"))[0]);
  const address =
    transport === "stdio" ? { command: process.execPath, args } : { url: `http://127.0.0.1:${await port()}/mcp` };
  box.configure({ endpoints: [{ id: "a", ...address }] });
  const agent = await box.agent();
  await agent.untilListed("a__write");
  return { box, agent, runs: () => readJournal(box.path("journal")) };
}

test.each([400, 404, 409, 422, 500])("an edit that ran and then answered HTTP %i is not sent again", async (status) => {
  const { agent, runs } = await withUnruly("http");
  const member = '"error":{"code":-32000,"message":"row is locked"}';
  expect(await agent.text("a__write", { status, member })).toMatch(
    /^Error \[backend_error\].*row is locked.*may or may not/s,
  );
  expect(runs()).toHaveLength(1);
});

test.each([0, 100_000, 9_000_000])(
  "an answer with NaN and %i more bytes ends its call with an error",
  async (padding) => {
    const { agent } = await withUnruly("stdio");
    const member = '"result":{"content":[{"type":"text","text":"PADDING"}],"structuredContent":{"mean":NaN}}';
    expect(await agent.text("a__write", { member, padding })).toMatch(/^Error \[backend_error\].*not valid JSON/);
  },
);

test("an error too large for any client ends its call with a short one", async () => {
  const { agent } = await withUnruly("stdio");
  const member = '"error":{"code":1,"message":"PADDING"}';
  expect(await agent.text("a__write", { member, padding: 9_000_000 })).toMatch(/^Error \[backend_error\].*too many/);
});

test("log lines among the messages are ignored", async () => {
  const { agent } = await withUnruly("stdio");
  const before = ['{"level":"info","method":null}', '{"method":7}', "null", "Listening...", '{"id":1}', ""].join("\n");
  expect(await agent.call("a__write", { before })).toEqual({ content: [] });
});

test("a 64-bit number is never rounded", async () => {
  const { agent, runs } = await withUnruly("stdio");
  let output = "";
  agent.child.stdout.on("data", (chunk) => (output += chunk));
  await agent.call("a__read", {
    member: '"result":{"content":[{"type":"text","text":""}],"structuredContent":{"id":9007199254740993}}',
  });
  expect(output).toContain('{"id":9007199254740993}');
  expect(await agent.text("a__write", { row: [2 ** 53] })).toMatch(/^Error \[invalid_arguments\].*as a string/s);
  expect(runs()).toHaveLength(1);
});

test("call_ide_tool passes an endpoint only its own arguments, within the limits", async () => {
  const { agent, runs } = await withUnruly("stdio");
  await agent.call("call_ide_tool", { tool: "a__write", arguments: '{"x":1}', project_name: "shop" });
  expect(runs().map(({ input }) => input)).toEqual([{ x: 1 }]);
  const deep = `{"a":${"[".repeat(50_000)}${"]".repeat(50_000)}}`;
  expect(await agent.text("call_ide_tool", { tool: "a__write", arguments: deep })).toMatch(/^Error \[limit_exceeded\]/);
});

test("a server that dies is noticed though its child holds the pipes, and a read that kills it is given up", async () => {
  const { agent, runs } = await withUnruly("stdio");
  expect(await agent.text("a__write", { habit: "leave_child" })).toMatch(/^Error \[outcome_unknown\]/);
  expect(await agent.text("a__read", { habit: "die" })).toMatch(
    /^Error \[backend_unavailable\].*\nThe call may have run/,
  );
  expect(runs()).toHaveLength(5);
  expect(await agent.call("a__write")).toEqual({ content: [] });
});

test("a server that ignores SIGTERM still ends with the daemon", async () => {
  const { box, agent, runs } = await withUnruly("stdio");
  await agent.call("a__write", { habit: "stubborn" });
  await box.rigctl(["stop"]);
  expect(isAlive(runs()[0].pid)).toBe(false);
});
