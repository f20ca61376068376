import * as z from "zod";
import { RigError } from "../../../../common/errors.ts";
import { type JsonObject, parseJson } from "../../../../common/json.ts";
import { realPath } from "../../../../common/paths.ts";
import { type ToolResult, textOf } from "../../../../common/results.ts";
import type { IdeBackend, RequestContext } from "../../../model/backend.ts";
import { parsed } from "../../../model/reply.ts";
import type { ProjectToolContext } from "../../../model/tool.ts";
import type { ControllableWindow } from "../../../model/window.ts";

const [LIST, SCREENSHOT, INPUT] = ["steroid_list_windows", "steroid_take_screenshot", "steroid_input"] as const;
const LABEL = { task_id: "rig-windows", reason: "An agent uses rig's window tools." };

const listing = z.object({
  windows: z.array(
    z.object({
      windowId: z.string(),
      // The spelling changed in 0.102.
      projectPath: z.string().nullish(),
      project_path: z.string().nullish(),
      title: z.string().nullish(),
      isActive: z.boolean().default(false),
      isVisible: z.boolean().default(true),
      bounds: z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }).nullish(),
    }),
  ),
});

const toolOf = (backend: IdeBackend, name: string) => backend.tools.find(({ definition }) => definition.name === name);

/** Undefined for a version that lacks the tools. */
export function steroidWindows(
  backend: IdeBackend,
  caller: ProjectToolContext,
): Promise<ControllableWindow[]> | undefined {
  return [LIST, SCREENSHOT, INPUT].every((name) => toolOf(backend, name)) ? listWindows(backend, caller) : undefined;
}

/** The project's windows, and those that have no project, through the plugin's own tools. */
async function listWindows(backend: IdeBackend, caller: ProjectToolContext): Promise<ControllableWindow[]> {
  const { project, agent } = caller;
  async function call(tool: string, input: JsonObject, { signal, progress }: RequestContext): Promise<ToolResult> {
    caller.servedBy(backend, "has MCP Steroid");
    const result = parsed(await backend.call({ tool, arguments: input, project, agent, signal, progress }));
    if (result.isError) throw failed(tool, textOf(result));
    return result;
  }
  const text = textOf(await call(LIST, {}, caller));
  const windows = listing.safeParse(parseJson(text)).data?.windows;
  if (!windows) throw failed(LIST, "its answer is not a list of windows.");
  const wantsScreenshot = toolOf(backend, INPUT)?.definition.inputSchema.properties?.screenshot_execution_id;

  return windows.flatMap(
    ({ windowId: window_id, title, isActive, isVisible, bounds, ...owner }): ControllableWindow[] => {
      const path = owner.project_path ?? owner.projectPath;
      if (!isVisible || (path && realPath(path) !== project.path)) return [];
      const shoot = (context: RequestContext): Promise<ToolResult> =>
        call(SCREENSHOT, { ...LABEL, window_id }, context);
      return [
        {
          window: {
            window_id,
            title: title ?? "",
            ide: backend.ide.id,
            kind: path ? "main" : "dialog",
            focused: isActive,
            bounds: bounds ?? undefined,
            ...(!path && backend.projects.length > 1 && { project_unsure: true }),
          },
          async capture(context) {
            const image = (await shoot(context)).content.find((item) => item.type === "image");
            if (!image) throw failed(SCREENSHOT, "its answer has no picture.");
            return Buffer.from(image.data, "base64");
          },
          async input(sequence, _steps, context) {
            // Before 0.100, input names its window through a screenshot of it.
            const target = wantsScreenshot
              ? { screenshot_execution_id: /execution_id: (\S+)/.exec(textOf(await shoot(context)))?.[1] }
              : { window_id };
            await call(INPUT, { ...LABEL, ...target, sequence }, context);
          },
        },
      ];
    },
  );
}

function failed(tool: string, cause: string): RigError {
  return new RigError("backend_error", `MCP Steroid's ${tool} failed: ${cause}`, {
    ran: tool === INPUT ? "unknown" : "no",
    next: "Call list_windows, and take a screenshot before you send more input.",
  });
}
