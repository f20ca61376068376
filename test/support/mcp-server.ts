import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { doubleScript } from "./package.ts";
import { until } from "./until.ts";

let started = 0;

/** The events that a server wrote to its journal, one JSON value a line. */
export function readJournal(file) {
  return existsSync(file)
    ? readFileSync(file, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line))
    : [];
}

/** Starts the generic MCP server of test/doubles on loopback. `transport` is json, stream or sse. */
export async function startMcpServer(
  box,
  { transport = "json", port = 0, label = "server", keepAliveMs, journal = box.path(`journal-${++started}`) } = {},
) {
  const child = box.spawn(process.execPath, [
    doubleScript("mcp-server"),
    JSON.stringify({ transport, port, label, keepAliveMs, journal }),
  ]);
  const bound = Number((await once(child.stdout, "data"))[0]);
  const events = (kind) => readJournal(journal).filter((event) => event.kind === kind);
  return {
    child,
    port: bound,
    journal,
    url: `http://127.0.0.1:${bound}/mcp`,
    events,
    calls: (name) => events("call").filter((event) => event.name === name),
    untilCalled: (name, times = 1) =>
      until(`${name} was called`, () => events("call").filter((event) => event.name === name).length >= times),
    async kill() {
      child.kill("SIGKILL");
      await once(child, "exit");
    },
  };
}

/** The same server as an endpoint's command. */
export function stdioServer(journal, label = "server") {
  return {
    command: process.execPath,
    args: [doubleScript("mcp-server"), JSON.stringify({ transport: "stdio", label, journal })],
  };
}
