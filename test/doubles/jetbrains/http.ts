import { once } from "node:events";
import { createServer } from "node:http";

/** Listens on IPv4 loopback only, counting up from `port` until one is free. */
export async function listen(port, handle) {
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    handle(request, response, body ? JSON.parse(body) : undefined);
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
    return server;
  } catch {
    return listen(port + 1, handle);
  }
}

export function stop(server) {
  server?.close();
  server?.closeAllConnections();
}

export function sendJson(response, value, headers = {}) {
  if (value === undefined) response.writeHead(202, headers).end();
  else response.writeHead(200, { ...headers, "content-type": "application/json" }).end(JSON.stringify(value));
}

/** Starts an event stream, and returns the way to send on it. */
export function eventStream(response) {
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  return (data, name = "message") =>
    response.write(`event: ${name}\r\ndata: ${typeof data === "string" ? data : JSON.stringify(data)}\r\n\r\n`);
}

/** The answer to one JSON-RPC message, or undefined for a notification. */
export async function answer({ id, method, params = {} }, methods) {
  if (id === undefined) return undefined;
  const handle = { ping: () => ({}), ...methods }[method];
  if (handle) return { id, result: await handle(params), jsonrpc: "2.0" };
  return { id, error: { code: -32601, message: `Server does not support ${method}` }, jsonrpc: "2.0" };
}

export const greeting =
  (name, version, capabilities = {}) =>
  ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true }, ...capabilities },
    serverInfo: { name, version },
  });
