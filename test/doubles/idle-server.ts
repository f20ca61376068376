// An MCP server that does no work, so that a benchmark times only what stands in front of it.
import { createServer } from "node:http";

const tools = Array.from({ length: 20 }, (_, index) => ({
  name: index === 0 ? "fill" : `tool_${index}`,
  description: "Returns as many bytes of source text as it is asked for. ".repeat(4),
  inputSchema: { type: "object", properties: { bytes: { type: "integer" }, path: { type: "string" } } },
}));

// Source code, with the quotes and line breaks that JSON has to escape.
const SOURCE = '  if (order.state === "open") {\n    total += price(order.items, customer.discount);\n  }\n';
const results = new Map();

function filled(bytes) {
  if (!results.has(bytes)) {
    results.set(bytes, Buffer.from(JSON.stringify({ content: [{ type: "text", text: "".padEnd(bytes, SOURCE) }] })));
  }
  return results.get(bytes);
}

function resultOf({ method, params }) {
  if (method === "tools/call") return filled(params.arguments.bytes);
  if (method === "tools/list") return JSON.stringify({ tools });
  if (method !== "initialize") return "{}";
  return JSON.stringify({
    protocolVersion: params.protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "idle", version: "1" },
  });
}

const server = createServer((request, response) => {
  if (request.method !== "POST" || request.url !== "/mcp")
    return response.writeHead(request.url === "/mcp" ? 405 : 404).end();
  let body = "";
  request.on("data", (chunk) => {
    body += chunk;
  });
  request.on("end", () => {
    const message = JSON.parse(body);
    if (message.id === undefined) return response.writeHead(202).end();
    const parts = [`{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"result":`, resultOf(message), "}"];
    const length = parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0);
    response.writeHead(200, { "content-type": "application/json", "content-length": length, "mcp-session-id": "one" });
    response.cork();
    for (const part of parts) response.write(part);
    response.end();
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
