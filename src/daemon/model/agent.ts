import type { ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/sdk/types.js";
import type { Environment } from "../../common/environment.ts";
import type { Call } from "./call.ts";
import type { Keeper } from "./keeper.ts";

/** One MCP client, or one `rigctl` command. All that it says about itself is a label, not proof. */
export interface Agent {
  readonly id: string;
  /** The client's own name, such as `claude-code`; `rigctl` for a command. */
  readonly name: string;
  readonly pid: number;
  /** Real path. */
  readonly cwd: string;
  /** Its PATH, display and login variables; never its secrets. */
  readonly env: Environment;
  /** `rig-mcp --read-only`. */
  readonly readOnly: boolean;
  /** `rig-mcp --tools`: patterns for the tools to list. Absent lists all. */
  readonly tools?: readonly string[];
  /** The name of the share that it came through. */
  readonly share?: string;
  /** Set for another rig's link. That rig keeps the jobs, and its calls never go on to a further remote. */
  readonly fromRemote?: boolean;
  /** Set for a `rigctl` command: its folder is current, and it waits for a result instead of getting a job. */
  readonly fromCommand?: boolean;
  /** JETBRAINS_MCP_URL in its environment. */
  readonly defaultEndpoint?: string;
  /** Aborts when the agent leaves. */
  readonly left: AbortSignal;
  /** Asks the agent's user. Absent if the client cannot. */
  readonly elicit?: (request: ElicitRequestFormParams, signal: AbortSignal) => Promise<ElicitResult>;
  /** Absent unless its shim can carry a waiting call to the next daemon. */
  readonly keeper?: Keeper;
  /** The path of its own project, fixed at its first call. */
  ownProject?: string;
  /** Set by the share that it came through. */
  fence?: Fence;
}

/** What keeps an agent inside one project. */
export interface Fence {
  /** Whether the agent may know of this tool. */
  offers(tool: string): boolean;
  /** Whether it may know of this file: an absolute path, or one relative to the project. */
  reaches(file: string): boolean;
  /** Asked before policy, and again just before the call runs. Throws `RigError` to refuse. */
  check(call: Call): void;
}
