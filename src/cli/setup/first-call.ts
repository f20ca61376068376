import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { RigError } from "../../common/errors.ts";
import { userHome } from "../../common/home.ts";
import { type ToolResult, textOf } from "../../common/results.ts";
import { VERSION } from "../../common/version.ts";
import { messageLine } from "../../common/wire/rpc.ts";
import { launcherPath, movedHome } from "./launcher.ts";

const ANSWER_MS = 40_000;

export interface FirstCall {
  readonly tools: number;
  readonly projects: number;
}

/** Starts the launcher with as little as any agent gives it, lists the tools and calls `list_projects`. */
export async function firstCall(): Promise<FirstCall> {
  const launcher = launcherPath("rig-mcp");
  const env = { HOME: userHome(), PATH: process.env.PATH, ...movedHome() };
  const shim = spawn(launcher, { env, timeout: ANSWER_MS });
  let complaint = "";
  shim.stderr.on("data", (chunk) => (complaint += chunk));
  shim.stdin.on("error", () => {});
  const lines = createInterface(shim.stdout)[Symbol.asyncIterator]();
  const failure = (cause: string): RigError =>
    new RigError("daemon_unavailable", `A call through ${launcher} failed: ${cause.trim() || "it gave no answer."}`, {
      next: "Run `rigctl doctor`.",
    });
  await once(shim, "spawn").catch((error) => Promise.reject(failure(`${error.message}.`)));
  let lastId = 0;
  const ask = async <Result>(method: string, params: Record<string, unknown>): Promise<Result> => {
    shim.stdin.write(messageLine(method, params, ++lastId));
    for (let line = await lines.next(); !line.done; line = await lines.next()) {
      const { id, result, error } = JSON.parse(line.value);
      if (id !== lastId) continue;
      if (error || result.isError) throw failure(error?.message ?? textOf(result));
      return result;
    }
    throw failure(complaint);
  };
  try {
    const clientInfo = { name: "rigctl", version: VERSION };
    await ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
    shim.stdin.write(messageLine("notifications/initialized", {}));
    const { tools } = await ask<{ tools: unknown[] }>("tools/list", {});
    const listing = await ask<ToolResult>("tools/call", { name: "list_projects", arguments: {} });
    return { tools: tools.length, projects: JSON.parse(textOf(listing)).total };
  } finally {
    shim.stdin.end();
  }
}
