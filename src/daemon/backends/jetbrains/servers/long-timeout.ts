import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { JsonObject } from "../../../../common/json.ts";
import { names, takes } from "./tools.ts";

const LONG_MS = 30 * 60_000;
const BUILDS_OR_TESTS = names(`
  build_project build_solution execute_run_configuration execute_terminal_command ide_build_project ide_run_tests`);

/** The IDEs give up on a build after a minute and on a run after ten seconds. rig has jobs for long calls. */
export function withLongTimeout(tool: Tool | undefined, input: JsonObject): JsonObject {
  if (!tool || !BUILDS_OR_TESTS.test(tool.name)) return input;
  if (takes(tool, "timeout")) return { ...input, timeout: input.timeout ?? LONG_MS };
  return takes(tool, "timeoutSeconds") ? { ...input, timeoutSeconds: input.timeoutSeconds ?? LONG_MS / 1000 } : input;
}
