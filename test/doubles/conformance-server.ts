// The tools, resources and prompts that the MCP conformance suite calls by name.
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { serveStreamable } from "./serve-mcp.ts";

const text = (value) => ({ type: "text", text: value });
const image = { type: "image", data: "cG5n", mimeType: "image/png" };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "embedded" } });
const said = (...content) => ({ content });

async function notifyThrice(extra, method, paramsOf) {
  for (const step of [0, 1, 2]) {
    await extra.sendNotification({ method, params: paramsOf(step) });
    await sleep(50);
  }
  return said(text("done"));
}

const asking = (method, params, schema) => async (extra) =>
  said(text(JSON.stringify(await extra.sendRequest({ method, params }, schema))));
const eliciting = (properties) =>
  asking(
    "elicitation/create",
    { message: "Please answer", requestedSchema: { type: "object", properties } },
    mcp.ElicitResultSchema,
  );
const plain = ["option1", "option2", "option3"];
const titled = ["value1", "value2", "value3"].map((value) => ({ const: value, title: value }));

const tools = {
  test_simple_text: () => said(text("simple")),
  test_image_content: () => said(image),
  test_audio_content: () => said({ type: "audio", data: "d2F2", mimeType: "audio/wav" }),
  test_embedded_resource: () => said(embedded("test://embedded-resource")),
  test_multiple_content_types: () => said(text("mixed"), image, embedded("test://mixed-content-resource")),
  test_error_handling: () => ({ ...said(text("it failed")), isError: true }),
  test_tool_with_logging: (extra) =>
    notifyThrice(extra, "notifications/message", (step) => ({ level: "info", data: `step ${step}` })),
  test_tool_with_progress: (extra) =>
    notifyThrice(extra, "notifications/progress", (step) => ({
      progressToken: extra._meta.progressToken,
      progress: step * 50,
      total: 100,
    })),
  test_sampling: asking(
    "sampling/createMessage",
    { messages: [{ role: "user", content: text("hello") }], maxTokens: 100 },
    mcp.CreateMessageResultSchema,
  ),
  test_elicitation: eliciting({ username: { type: "string" }, email: { type: "string" } }),
  test_elicitation_sep1034_defaults: eliciting({
    name: { type: "string", default: "John Doe" },
    age: { type: "integer", default: 30 },
    score: { type: "number", default: 95.5 },
    status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
    verified: { type: "boolean", default: true },
  }),
  test_elicitation_sep1330_enums: eliciting({
    untitledSingle: { type: "string", enum: plain },
    titledSingle: { type: "string", oneOf: titled },
    legacyEnum: { type: "string", enum: ["opt1", "opt2", "opt3"], enumNames: plain },
    untitledMulti: { type: "array", items: { type: "string", enum: plain } },
    titledMulti: { type: "array", items: { anyOf: titled } },
  }),
  test_reconnection: () => said(text("still here")),
  json_schema_2020_12_tool: () => said(text("schema")),
};

const inputSchema = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { address: { type: "object", properties: { city: { type: "string" } } } },
  properties: { address: { $ref: "#/$defs/address" } },
  additionalProperties: false,
};

const prompts = {
  test_simple_prompt: () => [text("simple")],
  test_prompt_with_arguments: ({ arg1, arg2 }) => [text(`${arg1} and ${arg2}`)],
  test_prompt_with_embedded_resource: ({ resourceUri }) => [embedded(resourceUri)],
  test_prompt_with_image: () => [image],
};

const described = (names, more = {}) => names.map((name) => ({ name, description: name, ...more }));
const resources = ["static-text", "static-binary", "watched-resource"];

const handlers = new Map([
  [mcp.ListToolsRequestSchema, () => ({ tools: described(Object.keys(tools), { inputSchema }) })],
  [mcp.CallToolRequestSchema, ({ name }, extra) => tools[name](extra)],
  [mcp.ListPromptsRequestSchema, () => ({ prompts: described(Object.keys(prompts)) })],
  [
    mcp.GetPromptRequestSchema,
    (params) => ({ messages: prompts[params.name](params.arguments).map((content) => ({ role: "user", content })) }),
  ],
  [mcp.CompleteRequestSchema, () => ({ completion: { values: ["paris"] } })],
  [
    mcp.ListResourcesRequestSchema,
    () => ({ resources: described(resources).map((each) => ({ ...each, uri: `test://${each.name}` })) }),
  ],
  [
    mcp.ListResourceTemplatesRequestSchema,
    () => ({ resourceTemplates: [{ name: "data", uriTemplate: "test://template/{id}/data" }] }),
  ],
  [
    mcp.ReadResourceRequestSchema,
    ({ uri }) => ({
      contents: [{ uri, mimeType: "text/plain", ...(uri.endsWith("binary") ? { blob: "cG5n" } : { text: uri }) }],
    }),
  ],
  [mcp.SubscribeRequestSchema, () => ({})],
  [mcp.UnsubscribeRequestSchema, () => ({})],
]);

serveStreamable((link) => {
  const capabilities = { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {}, logging: {} };
  const server = new Server({ name: "conformance", version: "1" }, { capabilities });
  for (const [schema, handle] of handlers)
    server.setRequestHandler(schema, ({ params }, extra) => handle(params, extra));
  return server.connect(link);
});
