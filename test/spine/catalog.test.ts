import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { repairDefinition } from "../../src/daemon/catalog/repair.ts";
import { sandbox } from "../support/fixture.ts";
import { startMcpServer } from "../support/mcp-server.ts";

async function offering(tools, config = {}) {
  const box = sandbox();
  const server = await startMcpServer(box);
  box.configure({ endpoints: [{ id: "a", url: server.url }], ...config });
  const agent = await box.agent({ cwd: box.repository("shop") });
  await agent.call("a__set_tools", { tools });
  await agent.untilListed(`a__${tools[0].name}`);
  return { box, server, agent };
}

const tool = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });

test("schemas and names are repaired so that every client takes them", async () => {
  const long = "very_".repeat(30);
  const { agent, server } = await offering([
    tool("bare", { inputSchema: {}, outputSchema: { type: "object" } }),
    tool("odd", {
      inputSchema: {
        properties: { mode: { enum: ["A", "B"] }, list: { type: "array" }, "a b$": {} },
        required: ["mode", "a b$", "ghost"],
      },
    }),
    tool("either", {
      inputSchema: {
        anyOf: [{ properties: { x: { type: "string" } }, required: ["x"] }, { properties: { y: { type: "integer" } } }],
      },
    }),
    ...["dotted.name", "dotted/name", long].map((name) => tool(name)),
  ]);
  const tools = Object.fromEntries(
    ListToolsResultSchema.parse(await agent.request("tools/list")).tools.map((each) => [each.name, each]),
  );
  expect(tools.a__bare).toEqual({
    name: "a__bare",
    description: "a__bare",
    inputSchema: { type: "object", properties: {} },
    annotations: { readOnlyHint: false },
  });
  expect(tools.a__odd.inputSchema).toEqual({
    type: "object",
    properties: { mode: { type: "string", enum: ["A", "B"] }, list: { type: "array", items: {} } },
    required: ["mode"],
  });
  expect(tools.a__either.inputSchema).toEqual({
    type: "object",
    properties: { x: { type: "string" }, y: { type: "integer" } },
  });
  expect(Object.keys(tools).filter((name) => !/^[\w-]{1,54}$/.test(name))).toEqual([]);

  for (const name of Object.keys(tools).filter((each) => /dotted|very/.test(each))) await agent.call(name);
  expect(
    server
      .events("call")
      .slice(1)
      .map(({ name }) => name),
  ).toEqual(["dotted.name", "dotted/name", long]);
});

test("whatever a server calls a schema comes out as one that the SDK takes", () => {
  const keyword = fc.constantFrom(
    "type",
    "properties",
    "items",
    "enum",
    "required",
    "anyOf",
    "allOf",
    "description",
    "x",
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("array", "object", "x", 1, true, null),
      fc.array(tie("schema"), { maxLength: 2 }),
      fc.dictionary(keyword, tie("schema")),
    ),
  }));
  fc.assert(
    fc.property(schema, schema, (inputSchema, junk) => {
      const repaired = repairDefinition("t", { inputSchema, description: junk, annotations: junk, title: junk });
      expect(ListToolsResultSchema.safeParse({ tools: [repaired] }).error).toBeUndefined();
    }),
    { seed: 20270102, numRuns: 1000 },
  );
});

test("the list holds at most 80 tools in a stable order, and the rest can be found and called", async () => {
  const many = Array.from({ length: 120 }, (_, index) =>
    tool(`t${String(index).padStart(3, "0")}`, { description: `Does thing${index}.` }),
  );
  const { box, agent } = await offering(many);
  const names = await agent.toolNames();
  expect(names).toHaveLength(80);
  expect(names).toContain("list_projects");
  expect(names).not.toContain("a__t119");
  expect((await agent.json("search_ide_tools", { query: "thing119" })).tools).toMatchObject([
    { name: "a__t119", inputSchema: { type: "object" } },
  ]);
  expect(await agent.text("call_ide_tool", { tool: "a__t119", arguments: { n: 1 } })).toBe('server {"n":1}');
  expect(await agent.text("a__t119")).toBe("server {}");
  expect(await agent.text("call_ide_tool", { tool: "call_ide_tool" })).toMatch(/^Error \[invalid_arguments\]/);
  expect(await (await box.agent({ args: ["--tools", "list_projects,a__t11*"] })).toolNames()).toHaveLength(11);
});

test("the first tool list has the tools of a server that is down, as last seen", async () => {
  const { box, server, agent } = await offering([tool("build")]);
  const names = await agent.toolNames();
  await server.kill();
  await box.rigctl(["stop"]);
  expect(await (await box.agent()).toolNames()).toEqual(names);
});
