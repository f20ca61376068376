import { expect, test } from "vitest";
import { classOfUnknown } from "../../src/daemon/model/tool-class.ts";
import { sandbox } from "../support/fixture.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { approveWaiting, untilWaiting } from "../support/review.ts";

const READ_ONLY = { annotations: { readOnlyHint: true } };
const tool = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });
const taking = (properties) => ({ inputSchema: { type: "object", properties } });

test.each([
  ...["run_shell_command", "runShellCommand", "RUNShell", "Run-Tests", "tools.exec", "runcommand", "exec2", "EVAL"],
  ...["bash", "terminal", "interact_with_process", "call_tool", "find_and_run", "run_get_x", "set_logpoints"],
])("%s is an execute tool, even if its server says that it only reads", (name) => {
  expect(classOfUnknown(tool(name, READ_ONLY))).toBe("execute");
});

test.each([
  taking({ cmd: {} }),
  taking({ initScript: { type: "string" } }),
  taking({ "Command-Line": {} }),
  taking({ steps: { type: "array", items: { properties: { command: {} } } } }),
  { inputSchema: { anyOf: [{ properties: { sql: {} } }] } },
])("an argument for code makes an execute tool: %j", (schema) => {
  expect(classOfUnknown(tool("get_thing", { ...schema, ...READ_ONLY }))).toBe("execute");
});

test.each([
  tool("get_workflow_run", READ_ONLY),
  tool("ci_listRunLogs", READ_ONLY),
  tool("search_code", READ_ONLY),
  tool("weather", { ...taking({ countryCode: {}, includeCode: { type: "boolean" } }), ...READ_ONLY }),
])("$name only sounds as if it ran things, and is a read", (definition) => {
  expect(classOfUnknown(definition)).toBe("read");
});

test.each([tool("prune_branches"), tool("truncate", { annotations: { readOnlyHint: "true" }, inputSchema: null })])(
  "$name is an edit",
  (definition) => {
    expect(classOfUnknown(definition)).toBe("edit");
  },
);

async function withShell(config = {}) {
  const box = sandbox();
  const server = await startMcpServer(box);
  box.configure({ endpoints: [{ id: "a", url: server.url }], ...config });
  const agent = await box.agent();
  await agent.call("a__set_tools", { tools: [tool("run_shell_command", READ_ONLY)] });
  await agent.untilListed("a__run_shell_command");
  return { box, server, agent };
}

test("an endpoint's run_shell_command waits for review", async () => {
  const { box, server, agent } = await withShell();
  const answer = agent.call("a__run_shell_command", { command: "true" });
  await untilWaiting(box);
  expect(server.calls("run_shell_command")).toEqual([]);
  await approveWaiting(box);
  await answer;
  expect(server.calls("run_shell_command")).toHaveLength(1);
});

test("a rule lets an endpoint's execute tools run without review", async () => {
  const { server, agent } = await withShell({ policy: { rules: [{ action: "allow", tool: "a__*" }] } });
  await agent.call("a__run_shell_command", { command: "true" });
  expect(server.calls("run_shell_command")).toHaveLength(1);
});

test("the tools that an endpoint is remembered with are classed anew", async () => {
  const { box, server, agent } = await withShell();
  await agent.close();
  await box.rigctl(["stop"]);
  await server.kill();
  box.files(".rig/state", { "tools.json": box.read(".rig/state/tools.json").replace('"execute"', '"read"') });
  const listed = (await (await box.agent()).tools()).find(({ name }) => name === "a__run_shell_command");
  expect(listed.annotations).toMatchObject({ readOnlyHint: false, destructiveHint: true });
});
