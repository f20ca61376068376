import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { CodeProvider } from "../../code-tools/provider.ts";
import type { Workspace } from "../../code-tools/workspace.ts";
import type { Emitter } from "../../common/async.ts";
import type { JsonObject } from "../../common/json.ts";
import type { Agent } from "./agent.ts";
import type { Project } from "./project.ts";
import type { Reply } from "./reply.ts";
import type { ProjectToolContext, ToolClass } from "./tool.ts";
import type { ControllableWindow } from "./window.ts";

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

/** What every live server has. Its owner changes it in place, then tells the registry. */
interface BackendBase {
  /** Unique among live backends, and readable: `goland-4711`. */
  readonly name: string;
  /** As agents and the config name it: its role, or for an IDE the kind of server in it. */
  readonly kind: string;
  /** For people: `GoLand 2026.2`. */
  readonly product: string;
  readonly state: BackendState;
  /** Real paths of the projects that it has open. */
  readonly projects: readonly string[];
  /** Replace the array when it changes: the catalogue caches by identity. */
  readonly tools: readonly BackendTool[];
  /** Its notifications about resources and prompts. */
  readonly notified?: Emitter<Notification>;

  /**
   * Sends the call once. Throws `LinkError` if the connection fails, having first set `state` if the
   * server is gone; the pipeline alone decides whether to send it again. Throws `RigError` to refuse.
   */
  call(call: BackendCall): Promise<Reply>;
  /** Relays any other MCP request, such as `resources/read`. Absent if it has no resources or prompts. */
  request?(method: string, params: JsonObject, context: RequestContext): Promise<JsonObject>;
}

/** A server inside an IDE. */
export interface IdeBackend extends BackendBase {
  readonly role: "ide";
  /** `id` is what follows the colon in `shop:goland`. */
  readonly ide: { readonly id: string; readonly pid?: number };
  /** What its window's title calls it, if not by the name of the project's folder. */
  readonly titledAs?: string;
  /** Where one project's state differs from the backend's. */
  stateOf?(projectPath: string): BackendState;
  /** Whether it is made for this file's language (true), does not know it (false), or neither. */
  suits?(file: string): boolean | undefined;
  /** Undefined unless it can show and drive the IDE's windows itself. */
  windows?(context: ProjectToolContext): Promise<ControllableWindow[]> | undefined;
  readonly codeProvider?: CodeProviderFactory;
}

/** The language servers. They take any folder without having it open, and answer only the code tools. */
export interface HeadlessBackend extends BackendBase {
  readonly role: "headless";
  readonly codeProvider: CodeProviderFactory;
}

/** Any other MCP server. Its tools take no project. */
export interface EndpointBackend extends BackendBase {
  readonly role: "endpoint";
  /** Makes its tools `<prefix>__<tool>`. */
  readonly toolPrefix: string;
  /** Whether this agent's calls may go to it. */
  serves(agent: Agent): boolean;
  /** Connects now if it is not connected, or throws `RigError`. */
  ready(signal: AbortSignal): Promise<void>;
}

/** Another rig. A call for `<name>/<project>` goes to it whole, with the remote's own name for the project. */
export interface RemoteBackend extends BackendBase {
  readonly role: "remote";
  readonly remote: { readonly name: string; readonly projects: readonly ProjectListing[] };
  /** Connects now if it is not connected, or throws `RigError`. */
  ready(signal: AbortSignal): Promise<void>;
}

export type Backend = IdeBackend | HeadlessBackend | EndpointBackend | RemoteBackend;

/**
 * Makes a provider for one call, which may never ask it. `peers` are all the backends that the call may use: of
 * servers that answer together, only the first makes one.
 */
export type CodeProviderFactory = (
  context: ProjectToolContext,
  workspace: Workspace,
  peers: readonly Backend[],
) => Promise<CodeProvider | undefined>;

export const isIde = (backend: Backend): backend is IdeBackend => backend.role === "ide";
export const isEndpoint = (backend: Backend): backend is EndpointBackend => backend.role === "endpoint";
export const isRemote = (backend: Backend): backend is RemoteBackend => backend.role === "remote";

export const ideOf = (backend: Backend): IdeBackend["ide"] | undefined => (isIde(backend) ? backend.ide : undefined);

/** As agents see it, and as they pin it. */
export const labelOf = (backend: Backend): string => ideOf(backend)?.id ?? backend.name;

/** False for an endpoint that came with another agent. */
export const servesAgent = (backend: Backend, agent: Agent): boolean => !isEndpoint(backend) || backend.serves(agent);

export function stateFor(backend: Backend, projectPath: string): BackendState {
  return (backend.state !== "lost" && isIde(backend) && backend.stateOf?.(projectPath)) || backend.state;
}

/** Whether it answers calls for this project now. */
export const isUp = (backend: Backend, projectPath: string): boolean =>
  ["ready", "indexing"].includes(stateFor(backend, projectPath));
