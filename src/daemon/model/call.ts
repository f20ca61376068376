import type { ErrorCode } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import type { Agent } from "./agent.ts";
import type { Backend, RequestContext } from "./backend.ts";
import type { Project } from "./project.ts";
import type { Reply } from "./reply.ts";
import type { ToolClass } from "./tool.ts";

/** One tool call. The pipeline fills it in as it learns more. */
export interface Call extends RequestContext {
  /** Short and unique. It is also the call's id as a job, in review and in the log. */
  readonly id: string;
  readonly agent: Agent;
  /** As agents see it; for `call_ide_tool`, its target. */
  readonly tool: string;
  /** Without `project_name`. What is here once the call is admitted is what runs. */
  arguments: JsonObject;
  /** Epoch milliseconds. */
  readonly startedAt: number;
  class: ToolClass;
  asksItself: boolean;
  project?: Project;
  /** Absent when one of rig's own tools answers, until the tool names one. */
  backend?: Backend;
  /** Why that backend. */
  why?: string;
  /** What oversight decided, for the log. */
  decision?: string;
  /** Lines of rig's own to add to the result. */
  readonly notes: string[];
  waitingFor(what: string): void;
}

/** `tool_error` is an error result that the backend itself gave. */
export type Outcome = "ok" | "tool_error" | ErrorCode;

/** Sees every call, on its way in and on its way out. */
export interface Oversight {
  /**
   * Throws at once for a call that would be denied on any backend. Asked before rig launches an IDE for
   * it, when the backend is not known yet.
   */
  screen(call: Call): void;
  /**
   * Returns when the call may run on `call.backend`, and throws `RigError` if it may not. Asked again
   * if the call moves to another backend. Returns no promise when there is nothing to wait for.
   */
  admit(call: Call): void | Promise<void>;
  /** Resolves once the call is in the log. Never rejects. */
  record(call: Call, outcome: Outcome, reply: Reply): Promise<void>;
}

export interface LaunchRequest extends RequestContext {
  readonly project: Project;
  /** The pinned IDE's id. */
  readonly ide?: string;
  /** The kinds of backend that offer the tool which is wanted. */
  readonly kinds: readonly string[];
  readonly agent: Agent;
  waitingFor(what: string): void;
}

/** Opens a project for a call that needs an IDE. */
export interface Launcher {
  /** Resolves once a backend has the project. Throws `RigError` with the reason if it will not or cannot. */
  launchFor(request: LaunchRequest): Promise<void>;
  /** What could be launched, for `list_projects`. */
  launchable(): Promise<{ ide: string; product: string }[]>;
}
