import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { Emitter } from "../../common/async.ts";
import type { JsonObject } from "../../common/json.ts";
import type { Agent } from "./agent.ts";
import type { Project } from "./project.ts";
import type { Reply } from "./reply.ts";
import type { ToolClass } from "./tool.ts";

export type BackendKind = "jetbrains" | "steroid" | "vscode" | "headless" | "endpoint" | "remote";

/** `lost` is a backend that stopped answering while its fate is not known yet. Calls wait for it. */
export type BackendState = "starting" | "indexing" | "ready" | "lost";

export interface BackendTool {
  /** As the server describes it, less its own project argument. The catalogue repairs it and adds `project_name`. */
  readonly definition: Tool;
  readonly class: ToolClass;
  /** The IDE puts its own question to the user before this tool runs. */
  readonly asksItself?: boolean;
  /** Repeats a code tool or an agent's own file tools, so it is the first to leave a long list. */
  readonly redundant?: boolean;
}

export interface Progress {
  progress?: number;
  total?: number;
  message?: string;
}

export interface RequestContext {
  readonly signal: AbortSignal;
  progress(update: Progress): void;
  /** A larger answer is of no use to the asker, so it is refused unread. */
  readonly maxBytes?: number;
}

export interface BackendCall extends RequestContext {
  /** The backend's own name for the tool. */
  readonly tool: string;
  /** Without `project_name`. */
  readonly arguments: JsonObject;
  /** Absent for an endpoint. */
  readonly project?: Project;
  readonly agent: Agent;
  /** Says what the server itself waits for, in progress and in a job's `pending` error. */
  waitingFor?(what: string): void;
}

export interface Notification {
  readonly method: string;
  readonly params?: JsonObject;
}

export interface ProjectListing {
  project_name: string;
  path: string;
  current: boolean;
  backends: { name: string; kind: string; product: string; state: BackendState }[];
}

export const remoteBackendName = (remote: string): string => `remote-${remote}`;

/** One live server. Its owner changes it in place, then tells the registry. */
export interface Backend {
  /** Unique among live backends, and readable: `goland-4711`. */
  readonly name: string;
  readonly kind: BackendKind;
  /** For people: `GoLand 2026.2`. */
  readonly product: string;
  readonly state: BackendState;
  /** The IDE that holds it; `id` is what follows the colon in `shop:goland`. Absent for other servers. */
  readonly ide?: { readonly id: string; readonly pid?: number };
  /** Real paths of the projects that it has open. */
  readonly projects: readonly string[];
  /** Takes any folder without having it open, as the language servers do. */
  readonly servesAnyFolder?: boolean;
  /** Makes its tools `<prefix>__<tool>`, which take no project. */
  readonly toolPrefix?: string;
  /** Another rig. A call for `<name>/<project>` goes to it whole, with the remote's own name for the project. */
  readonly remote?: { readonly name: string; readonly projects: readonly ProjectListing[] };
  /** Replace the array when it changes: the catalogue caches by identity. */
  readonly tools: readonly BackendTool[];

  /** Its notifications about resources and prompts. */
  readonly notified?: Emitter<Notification>;

  /** Whether this agent's calls may go to it; true if absent. */
  serves?(agent: Agent): boolean;
  /** An endpoint connects now if it is not connected, or throws `RigError`. */
  ready?(signal: AbortSignal): Promise<void>;
  /** Where one project's state differs from the backend's. */
  stateOf?(projectPath: string): BackendState;
  /** Whether it is made for this file's language (true), does not know it (false), or neither. */
  suits?(file: string): boolean | undefined;
  /**
   * Sends the call once. Throws `LinkError` if the connection fails, having first set `state` if the
   * server is gone; the pipeline alone decides whether to send it again. Throws `RigError` to refuse.
   */
  call(call: BackendCall): Promise<Reply>;
  /** Relays any other MCP request, such as `resources/read`. Absent if it has no resources or prompts. */
  request?(method: string, params: JsonObject, context: RequestContext): Promise<JsonObject>;
}
