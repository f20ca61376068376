import * as z from "zod";
import type { ToolResult } from "../../common/results.ts";
import type { Folder } from "../folder.ts";

export interface WindowCall {
  readonly folder: Folder;
  readonly signal: AbortSignal;
  progress(message: string): void;
}

/** One tool of the extension. It fails by throwing `RigError`. */
export interface WindowTool<Input extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly description: string;
  readonly readOnly: boolean;
  readonly input: Input;
  /** What the status bar says that the agent is doing. */
  doing(input: z.output<Input>): string;
  run(input: z.output<Input>, call: WindowCall): Promise<ToolResult>;
}

export function windowTool<Input extends z.ZodObject>(tool: WindowTool<Input>): WindowTool {
  return tool;
}

export const timeoutSeconds = z
  .number()
  .positive()
  .max(3600)
  .default(120)
  .describe("Seconds after which rig gives up on it.");
