// An ordinary MCP server on the official SDK, with tools that misbehave on request.
import { appendFileSync, existsSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { serveStreamable } from "./serve-mcp.ts";

const { transport, port, label, keepAliveMs, journal } = JSON.parse(process.argv[2]);
const record = (kind, details) => appendFileSync(journal, `${JSON.stringify({ kind, ...details })}\n`);
const text = (value) => ({ content: [{ type: "text", text: value }] });

/** Answers once the file `until` exists. */
async function gated({ until }, { signal }) {
  signal.addEventListener("abort", () => record("cancelled"));
  while (!existsSync(until) && !signal.aborted) await sleep(10);
  return text(`${label} done`);
}

const subscribed = new Set();

const handlers = {
  echo: (input) => text(`${label} ${JSON.stringify(input)}`),
  read_gated: gated,
  write_gated: gated,
  reply: ({ result }) => result,
  large: ({ unit, times, extra }) => ({ ...text(unit.repeat(times)), ...extra }),
  /** As many small items, in `content` or in `structuredContent`. */
  many({ times, structured }) {
    const items = Array.from({ length: times }, (_, index) => ({ type: "text", text: `item ${index}` }));
    return structured ? { ...text("many"), structuredContent: { items } } : { content: items };
  },
  async touch({ uri }, _extra, server) {
    if (subscribed.has(uri)) await server.sendResourceUpdated({ uri });
    return text("touched");
  },
  environment: () => text(JSON.stringify({ env: process.env, pid: process.pid })),
  fail: () => Promise.reject(new mcp.McpError(-32000, "it broke")),
  async count({ steps, until }, extra) {
    for (const progress of steps) {
      const params = { progressToken: extra._meta.progressToken, progress, message: `step ${progress}` };
      await extra.sendNotification({ method: "notifications/progress", params });
    }
    return gated({ until }, extra);
  },
  set_tools(input, _extra, server) {
    tools = [describe("set_tools"), ...input.tools];
    server.sendToolListChanged();
    return text("set");
  },
};

const READS = ["echo", "read_gated", "large", "many"];
const describe = (name) => ({
  name,
  description: `The ${name} tool.`,
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: READS.includes(name) },
});
let tools = Object.keys(handlers).map(describe);

function session(link) {
  const capabilities = { tools: { listChanged: true }, resources: { subscribe: true }, prompts: {} };
  const server = new Server({ name: label, version: "1.0" }, { capabilities });
  server.setRequestHandler(mcp.ListToolsRequestSchema, ({ params }) => {
    const from = Number(params?.cursor ?? 0);
    return { tools: tools.slice(from, from + 5), nextCursor: from + 5 < tools.length ? String(from + 5) : undefined };
  });
  // Unlike a handler for tools/call, this lets malformed results out.
  server.fallbackRequestHandler = async ({ method, params }, extra) => {
    if (method !== "tools/call") throw new mcp.McpError(-32601, "Method not found");
    record("call", { name: params.name, input: params.arguments });
    return (handlers[params.name] ?? handlers.echo)(params.arguments, extra, server);
  };
  server.setRequestHandler(mcp.ListResourcesRequestSchema, () => ({
    resources: [{ uri: "notes://today", name: "today" }],
  }));
  server.setRequestHandler(mcp.ListResourceTemplatesRequestSchema, () => ({
    resourceTemplates: [{ uriTemplate: "notes://day/{day}", name: "day" }],
  }));
  server.setRequestHandler(mcp.ReadResourceRequestSchema, ({ params: { uri } }) => {
    if (!uri.startsWith("notes://")) throw new mcp.McpError(-32002, "Resource not found");
    return { contents: [{ uri, text: `${label} ${uri}` }] };
  });
  server.setRequestHandler(mcp.SubscribeRequestSchema, ({ params: { uri } }) => {
    subscribed.add(uri);
    record("subscribe", { uri });
    return {};
  });
  server.setRequestHandler(mcp.ListPromptsRequestSchema, () => ({ prompts: [{ name: "greet" }] }));
  server.setRequestHandler(mcp.GetPromptRequestSchema, ({ params }) => ({
    messages: [{ role: "user", content: { type: "text", text: `${label} ${params.name} ${params.arguments?.who}` } }],
  }));
  record("session");
  return server.connect(link);
}

const links = new Map();

async function serveSse(request, response) {
  const id = new URL(request.url, "http://localhost").searchParams.get("sessionId");
  if (links.has(id)) return links.get(id).handlePostMessage(request, response);
  if (request.method !== "GET") return response.writeHead(id ? 404 : 405).end("no");
  const link = new SSEServerTransport("/messages", response);
  links.set(link.sessionId, link);
  await session(link);
}

if (transport === "stdio") {
  session(new StdioServerTransport());
  process.stdin.on("end", () => process.exit());
} else if (transport === "sse") {
  const server = createServer(serveSse);
  server.listen(port, "127.0.0.1", () => console.log(server.address().port));
} else {
  const connect = (link, { headers }) => {
    record("headers", { headers });
    return session(link);
  };
  serveStreamable(connect, { port, keepAliveMs, enableJsonResponse: transport === "json" });
}
