import type * as z from "zod";
import type { ToolResult } from "../../common/results.ts";
import type { Agent } from "./agent.ts";
import type { Backend, RequestContext } from "./backend.ts";
import type { Project } from "./project.ts";

/** `execute` runs code or input of the caller's choosing. */
export type ToolClass = "read" | "edit" | "execute";

export interface ToolContext extends RequestContext {
  readonly agent: Agent;
  /** Says what the call waits for, in progress and in a job's `pending` error: "GoLand to open shop". */
  waitingFor(what: string): void;
  /** Tells the call log which backend answered, and why that one. */
  servedBy(backend: Backend, why: string): void;
}

export interface ProjectToolContext extends ToolContext {
  readonly project: Project;
  /** The backends that have the project and are not lost, best first; only the pinned ones if one is pinned. */
  readonly backends: readonly Backend[];
  /** What followed the colon in `project_name`. */
  readonly pin?: string;
}

interface OwnToolBase<Input extends z.ZodObject> {
  readonly name: string;
  readonly description: string;
  readonly class: ToolClass;
  /** Without `project_name`, which the catalogue adds to a project tool. */
  readonly input: Input;
  /** Whether agents see it now; true if absent. Asked again when the registry changes. */
  listed?(): boolean;
}

export interface GlobalTool<Input extends z.ZodObject = z.ZodObject> extends OwnToolBase<Input> {
  readonly scope: "global";
  /** The argument that names a project. A call that names a remote's goes to that remote. */
  readonly projectArgument?: string;
  /** The project that its arguments name, so that the policy's rules for that project hold for it too. */
  projectOf?(input: z.output<Input>): Project;
  run(input: z.output<Input>, context: ToolContext): Promise<ToolResult>;
}

export interface ProjectTool<Input extends z.ZodObject = z.ZodObject> extends OwnToolBase<Input> {
  readonly scope: "project";
  run(input: z.output<Input>, context: ProjectToolContext): Promise<ToolResult>;
}

/** One of rig's own tools. It fails by throwing `RigError`. */
export type OwnTool = GlobalTool | ProjectTool;

export function globalTool<Input extends z.ZodObject>(tool: Omit<GlobalTool<Input>, "scope">): OwnTool {
  return { ...tool, scope: "global" };
}

export function projectTool<Input extends z.ZodObject>(tool: Omit<ProjectTool<Input>, "scope">): OwnTool {
  return { ...tool, scope: "project" };
}
