import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { DIALECTS } from "./dialects.ts";

/** How a model reaches one of rig's tools, given what its client offers: directly, by a search, or from a script. */
function nextMove(offered, tool, input) {
  const named = (name) => offered.find((each) => each.name === name);
  const direct =
    ["mcp__rig__", "mcp_rig_", "rig_"].map((prefix) => named(prefix + tool)).find(Boolean) ??
    offered.find(({ name, namespace }) => name === tool && namespace === "mcp__rig");
  const call = `await tools.mcp__rig__${tool}(${JSON.stringify(input)})`;
  const script = `(${call}).content.map((item) => item.text).join("\\n")`;
  if (direct) return { route: "direct", tool: direct, input };
  if (named("ToolSearch"))
    return { route: "search", tool: named("ToolSearch"), input: { query: `select:mcp__rig__${tool}` } };
  if (named("exec")) return { route: "script", tool: named("exec"), input: `text(${script})` };
  if (named("codemode")) return { route: "script", tool: named("codemode"), input: { code: `return ${script}` } };
}

/** A model on loopback that calls one of rig's tools and then ends its turn. It refuses everything else. */
export async function startModel(tool, input) {
  const seen = { routes: [], requests: [], result: undefined };
  const reply = (dialect, body) => {
    const offered = dialect.tools(body);
    // Such as opencode's request for a title.
    if (offered.length === 0) return dialect.say("A title");
    seen.requests.push(JSON.stringify(body));
    const hasCalled = seen.routes.some((route) => route !== "search");
    if (hasCalled) seen.result = dialect.results(body).at(-1);
    const move = hasCalled || seen.routes.length > 1 ? undefined : nextMove(offered, tool, input);
    if (!move) return dialect.say("Done.");
    return dialect.call(move.tool, move.input, `call_${seen.routes.push(move.route)}`);
  };
  const server = createServer(async (request, response) => {
    const dialect = request.method === "POST" && DIALECTS.find(({ path }) => path.test(request.url));
    if (!dialect) return response.writeHead(404).end();
    const events = reply(dialect, await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { seen, url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
