import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { JsonObject } from "../../../../common/json.ts";
import type { Problem } from "../../../../common/problem.ts";
import type { HttpTarget } from "../../../link/http.ts";
import type { Link } from "../../../link/link.ts";
import type { BackendCall, BackendTool, IdeBackend, RequestContext } from "../../../model/backend.ts";
import type { Registry } from "../../../model/host.ts";
import type { Reply } from "../../../model/reply.ts";
import type { ProjectToolContext } from "../../../model/tool.ts";
import type { ControllableWindow } from "../../../model/window.ts";
import type { Instance } from "../install/instances.ts";
import type { Marker } from "../install/markers.ts";
import type { Product } from "../install/products.ts";

/** One of the MCP servers that can live inside a JetBrains IDE. */
export interface ServerType {
  readonly kind: string;
  /** Absent for the IDE's own server. */
  readonly plugin?: { readonly id: string; readonly name: string };
  /** Whether the IDE's other servers can go by its list of projects. */
  readonly listsProjects: boolean;
  /** Where the IDE's files say that it listens, or why it does not. Reads files only. */
  locate(instance: Instance, markers: readonly Marker[]): Promise<ServerLocation | Problem | undefined>;
  /** Whether it is the server that answered the handshake. */
  recognises(server: Link["server"]): boolean;
  speak(connection: DialectContext): Dialect;
  /** Undefined unless this version can show and drive the IDE's windows. */
  windows?(server: IdeBackend, context: ProjectToolContext): Promise<ControllableWindow[]> | undefined;
}

export interface ServerLocation {
  /** The files say that it runs. Otherwise it may not even be installed. */
  readonly isExpected: boolean;
  /** No other port of the IDE is ever touched: its debugger and its private server listen too. */
  mayUse(port: number): boolean;
  addressAt(origin: string): Address;
}

export interface Address extends HttpTarget {
  /** For the versions that have only the older transport. */
  readonly sseUrl?: string;
  /** MCP Steroid's second way in, which reports progress. */
  readonly bridge?: HttpTarget;
}

/** What the servers of one IDE know together. An endpoint's IDE is known only by its product. */
export interface Ide {
  /** `goland-4711`. */
  readonly name: string;
  /** `GoLand 2026.2`. */
  readonly title: string;
  readonly product: Product;
  readonly instance?: Instance;
  /** The open projects according to its instance file. */
  readonly claimed?: readonly string[];
  /** The open projects according to its own server or MCP Steroid. */
  reported(): readonly string[] | undefined;
  isIndexing(realPath: string): boolean;
  /** Asks the system. If the process has ended, its servers have left the registry when this returns. */
  checkRunning(): boolean;
  /** One of its servers has stopped answering, which may be the start of its exit. */
  noteLoss(): void;
}

export interface DialectContext {
  readonly link: Link;
  readonly ide: Ide;
  readonly registry: Registry;
  readonly bridge?: HttpTarget;
  /** Has the registry told of changed tools now. */
  refresh(): Promise<void>;
}

export interface OpenProject {
  /** As the IDE spells it, which may be through a symlink. */
  readonly path: string;
  /** For a server that takes projects by name. */
  readonly name?: string;
  readonly state?: "starting" | "indexing";
}

/** How to talk to one connected server. */
export interface Dialect {
  /** Takes the server's own list, now and whenever it changes. */
  learn(definitions: readonly Tool[]): void;
  /** The same array for as long as nothing changes. */
  tools(): Promise<readonly BackendTool[]>;
  /** Unless `fresh`, it may answer from what a file or another server says. */
  projects(signal: AbortSignal, fresh: boolean): Promise<readonly OpenProject[]>;
  /** Whether the server might give a call to another project, were this one closed just now. */
  mayMistake(project: OpenProject): boolean;
  /** Asks the server for the path of the project that a call for this one would reach. */
  reached(project: OpenProject, signal: AbortSignal): Promise<string | undefined>;
  /** A tool that concerns the whole IDE runs without a project. */
  needsProject?(tool: string): boolean;
  /** Does what must come before the call. A reply is the failure of that, and stands in for the call's. */
  prepare?(call: BackendCall, project: OpenProject): Promise<Reply | undefined>;
  call(call: BackendCall, project: OpenProject | undefined): Promise<Reply>;
  /** Whether this error text says that the project is not open, and so that nothing ran. */
  isMiss(text: string): boolean;
  request?(method: string, params: JsonObject, context: RequestContext): Promise<JsonObject>;
  problems?(): Problem[];
  close?(): void;
}
