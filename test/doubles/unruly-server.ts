// An MCP server written by hand, which answers with whatever bytes and status a call tells it to.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const [transport, journal] = process.argv.slice(2);
const tools = [{ name: "write" }, { name: "read", annotations: { readOnlyHint: true } }];

function answer(line) {
  const { id, method, params } = JSON.parse(line);
  const wrap = (member) => `{"jsonrpc":"2.0","id":${id},${member}}`;
  if (id === undefined) return { status: 202, body: "" };
  if (method !== "tools/call")
    return { body: wrap(`"result":${JSON.stringify({ serverInfo: { name: "unruly" }, tools })}`) };
  appendFileSync(journal, `${JSON.stringify({ pid: process.pid, input: params.arguments })}\n`);
  const { before = "", member = '"result":{"content":[]}', padding = 0, status, habit } = params.arguments;
  if (habit === "leave_child")
    spawn(process.execPath, ["-e", "setInterval(() => {}, 1e6)"], { stdio: "inherit", detached: true });
  if (habit === "leave_child" || habit === "die") process.exit(1);
  if (habit === "stubborn") setInterval(() => {}, 1e6) && process.on("SIGTERM", () => {});
  return { status, body: before + wrap(member.replace("PADDING", "x".repeat(padding))) };
}

if (transport === "stdio") {
  createInterface(process.stdin).on("line", (line) => console.log(answer(line).body));
} else {
  const server = createServer(async (request, response) => {
    const { status = 200, body } = request.method === "POST" ? answer(await text(request)) : { status: 405, body: "" };
    response.writeHead(status, { "content-type": "application/json", "mcp-session-id": "one" }).end(body);
  });
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
}
