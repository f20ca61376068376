import { readFileSync } from "node:fs";
import { messageOf, RigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { inPackage } from "../../common/package.ts";
import { exactScope } from "../../common/review/exact-scope.ts";
import type { Approved } from "../../common/review/page-state.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import { caller } from "../daemon.ts";
import { FILTER_KEYS, type LogFilter } from "../log/filter.ts";
import { type FoundEntries, readCall, readEntries } from "../log/read.ts";
import { listWaiting } from "../review/waiting.ts";
import type { QueueWatch } from "../review/watch.ts";
import { LiveState } from "./live.ts";
import type { Exchange, Routes } from "./server.ts";

const { method } = OversightService;
const HOUR_MS = 3_600_000;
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
  const live = new LiveState(queue, canApprove);
  return routes
    .set("GET live", ({ query }) => live.read(Number(query.get("after"))))
    .set("GET log", readLog)
    .set("GET call", ({ query }) => readCall(query.get("id") ?? ""))
    .set("GET tools", ({ query }) => {
      const backend = query.get("backend");
      return backend
        ? queue.daemon.call(method.listBackendTools, { backend })
        : queue.daemon.call(DaemonService.method.listTools, { caller: caller() });
    })
    .set("POST approve", ({ body }) => {
      if (!canApprove) {
        throw new RigError("denied", "This page was not started from a terminal.", { next: "Run `rigctl ui` in one." });
      }
      return approve(queue, body);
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

async function approve(queue: QueueWatch, body: JsonObject): Promise<Approved> {
  const answer = answerOf(body);
  const call = queue.calls.get(answer.id ?? "");
  const scope = body.allow === true && call ? exactScope(call) : undefined;
  if (body.allow === true && call && !scope) {
    throw new RigError("invalid_arguments", "No allowance fits just this tool and project.", {
      next: "Only approve it.",
    });
  }
  // First, since the allowance would release the call without its edit.
  await queue.daemon.call(method.approve, { answer });
  if (!scope) return {};
  const others = [...queue.calls.keys()].filter((id) => id !== answer.id);
  try {
    await queue.daemon.call(method.allow, { scope, forMs: HOUR_MS });
  } catch (error) {
    return { failure: messageOf(error) };
  }
  const left = await listWaiting(queue.daemon);
  return { released: others.filter((id) => !left.some((each) => each.id === id)) };
}

function readLog({ query }: Exchange): Promise<FoundEntries> {
  const patterns = FILTER_KEYS.map((key) => [key, query.get(key) || undefined]);
  const filter: LogFilter = { ...Object.fromEntries(patterns), failed: query.has("failed"), ignoreCase: true };
  return readEntries(filter, Math.min(MAX_LOG_ROWS, Math.max(1, Math.floor(Number(query.get("limit"))) || 1)));
}
