import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

/** Streamable HTTP on a free loopback port, which it prints. `connect` gets each new session's transport. */
export function serveStreamable(connect, { port = 0, enableJsonResponse = false, keepAliveMs = 5000 } = {}) {
  const links = new Map();
  const server = createServer(async (request, response) => {
    const { host, origin = "http://localhost", "mcp-session-id": id } = request.headers;
    const isLocal = [`http://${host}`, origin].every((url) =>
      /^(localhost|127\.0\.0\.1)$/.test(URL.parse(url)?.hostname),
    );
    if (!isLocal) return response.writeHead(403).end();
    if (links.has(id)) return links.get(id).handleRequest(request, response);
    if (id) return response.writeHead(404).end("Session not found");
    const link = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      enableJsonResponse,
      onsessioninitialized: (newId) => void links.set(newId, link),
    });
    await connect(link, request);
    await link.handleRequest(request, response);
  });
  server.keepAliveTimeout = keepAliveMs;
  server.listen(port, "127.0.0.1", () => console.log(server.address().port));
}
