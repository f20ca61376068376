import { readFileSync } from "node:fs";
import { within } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import { userHome } from "../../common/home.ts";
import { inPackage } from "../../common/install.ts";
import type { JsonObject } from "../../common/json.ts";
import type { WaitingCall } from "../../common/waiting-call.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import { caller } from "../daemon.ts";
import { FILTER_KEYS, type LogFilter } from "../log/filter.ts";
import { followEntries } from "../log/follow.ts";
import { readCall } from "../log/read.ts";
import type { QueueWatch } from "../review/watch.ts";
import { type Exchange, eventStream, type Routes } from "./server.ts";

const { method } = OversightService;
const STATUS_EVERY_MS = 1000;
const MAX_LOG_ROWS = 5000;

const FILES: [path: string, file: string, type: string][] = [
  ["", "index.html", "text/html"],
  ["app.js", "app.js", "text/javascript"],
  ["app.css", "app.css", "text/css"],
  ["icon.svg", "icon.svg", "image/svg+xml"],
];

/** All that the page can ask for. src/ui/api.ts is the other end. */
export function pageRoutes(queue: QueueWatch, canApprove: boolean): Routes {
  const routes = new Map<string, (exchange: Exchange) => unknown>();
  for (const [path, file, type] of FILES) {
    const content = readFileSync(inPackage("dist", "ui", file));
    routes.set(`GET ${path}`, ({ response }) =>
      response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(content),
    );
  }
  return routes
    .set("GET live", (exchange) => streamLive(exchange, queue, canApprove))
    .set("GET log", streamLog)
    .set("GET call", ({ query }) => readCall(query.get("id") ?? ""))
    .set("GET tools", ({ query }) => {
      const backend = query.get("backend");
      return backend
        ? queue.daemon.call(method.listBackendTools, { backend })
        : queue.daemon.call(DaemonService.method.listTools, { caller: caller() });
    })
    .set("POST approve", async ({ body }) => {
      if (!canApprove) {
        throw new RigError("denied", "This page was not started from a terminal.", { next: "Run `rigctl ui` in one." });
      }
      await queue.daemon.call(method.approve, { answer: answerOf(body) });
    })
    .set("POST reject", async ({ body }) => {
      await queue.daemon.call(method.reject, { answer: answerOf(body), message: textIn(body, "message") });
    })
    .set("POST revoke", ({ body }) => queue.daemon.call(method.revokeAllowances, { id: textIn(body, "id") ?? "" }));
}

function textIn(body: JsonObject, key: string): string | undefined {
  const value = body[key];
  if (value === undefined || typeof value === "string") return value;
  throw new RigError("invalid_arguments", `"${key}" must be text.`, { next: "Reload the page." });
}

function answerOf(body: JsonObject): { id?: string; by: string; backend?: string; edited?: string } {
  return { id: textIn(body, "id"), by: "page", backend: textIn(body, "backend"), edited: textIn(body, "edited") };
}

/** Sends the daemon's state whenever it differs. A waiting call can be large, so it goes once and then by its id. */
async function streamLive(exchange: Exchange, queue: QueueWatch, canApprove: boolean): Promise<void> {
  const send = eventStream(exchange);
  const sent = new WeakSet<WaitingCall>();
  let last = "";
  while (!exchange.signal.aborted) {
    const done = new AbortController();
    const changed = queue.nextChange(done.signal);
    const daemon = await daemonState(queue).catch(() => undefined);
    const calls = [...queue.calls.values()];
    const added = calls.filter((call) => !sent.has(call));
    for (const call of added) sent.add(call);
    const state = { canApprove, userHome: userHome(), daemon, waiting: calls.map(({ id }) => id) };
    if (added.length > 0 || JSON.stringify(state) !== last) await send({ ...state, added });
    last = JSON.stringify(state);
    await within(STATUS_EVERY_MS, changed);
    done.abort();
  }
}

async function daemonState({ daemon }: QueueWatch): Promise<object> {
  const [status, { allowances }] = await Promise.all([
    daemon.call(DaemonService.method.status, {}),
    daemon.call(method.listAllowances, {}),
  ]);
  return { ...status, allowances, daemon: { version: status.daemon?.version, pid: status.daemon?.pid } };
}

async function streamLog(exchange: Exchange): Promise<void> {
  const { query, signal } = exchange;
  const patterns = FILTER_KEYS.map((key) => [key, query.get(key) || undefined]);
  const filter: LogFilter = { ...Object.fromEntries(patterns), failed: query.has("failed") };
  const limit = Math.min(MAX_LOG_ROWS, Math.max(1, Math.floor(Number(query.get("limit"))) || 1));
  const send = eventStream(exchange);
  for await (const entries of followEntries(filter, limit, signal)) await send(entries.slice(-limit));
}
