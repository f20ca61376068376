import * as z from "zod";
import { RigError } from "../../common/errors.ts";
import { textResult } from "../../common/results.ts";
import { type OwnTool, type ProjectToolContext, projectTool } from "../model/tool.ts";
import type { ControllableWindow } from "../model/window.ts";
import { loginEnvironment } from "../system/session.ts";
import { Controls } from "./controls.ts";
import type { ScreenHost } from "./finder.ts";

/** Some models drop the quotes around an id that is all digits. */
const windowId = z.preprocess((id) => (typeof id === "number" ? String(id) : id), z.string());

export function windowTools(host: ScreenHost): OwnTool[] {
  const controls = new Controls();

  async function windowsOf(context: ProjectToolContext): Promise<ControllableWindow[]> {
    refuseShared(context);
    return (await import("./finder.ts")).windowsFor(context, host);
  }

  const list = projectTool({
    name: "list_windows",
    description:
      "List the windows and dialogs that the project's IDE shows now, also while a dialog blocks its launch.",
    class: "read",
    input: z.object({}),
    async run(_input, context) {
      return textResult(JSON.stringify({ windows: (await windowsOf(context)).map(({ window }) => window) }));
    },
  });

  const screenshot = projectTool({
    name: "take_screenshot",
    description: "Take a picture of one of the IDE's windows. Use it when the IDE seems stuck, and before send_input.",
    class: "read",
    input: z.object({
      window_id: windowId.optional().describe("From list_windows. Default: the project's dialog, else its window."),
      ocr: z.boolean().default(false).describe("Also give each word in the picture, with [x, y, width, height]."),
    }),
    async run({ window_id, ocr }, context) {
      const { window, capture } = choose(await windowsOf(context), window_id);
      const png = await capture(context);
      const words = ocr ? await (await import("./ocr.ts")).readWords(png, await loginEnvironment()) : undefined;
      const text = JSON.stringify({ ...window, words });
      return {
        content: [...textResult(text).content, { type: "image", mimeType: "image/png", data: png.toString("base64") }],
      };
    },
  });

  const input = projectTool({
    name: "send_input",
    description:
      "Send keys and clicks to one of the IDE's windows. It takes the user's focus, so prefer any tool that does the job.",
    class: "execute",
    input: z.object({
      window_id: windowId.describe("From list_windows or take_screenshot."),
      sequence: z
        .string()
        .describe(
          "Steps, separated by commas or newlines: press:CTRL+P, type:text, delay:250, click:Left@x,y (pixels of the screenshot), stick:ALT (held to the end). # starts a comment, even in text: use press:NUMBER_SIGN.",
        ),
    }),
    async run({ window_id, sequence }, context) {
      const steps = (await import("./sequence.ts")).parseSequence(sequence);
      await controls.take(context.agent, async () =>
        choose(await windowsOf(context), window_id).input(sequence, steps, context),
      );
      return textResult(`Sent ${steps.length} step${steps.length === 1 ? "" : "s"}. take_screenshot shows the effect.`);
    },
  });

  return [list, screenshot, input];
}

/** Any IDE window can show, and open, far more than the projects that were shared. */
function refuseShared({ agent }: ProjectToolContext): void {
  if (agent.share === undefined) return;
  throw new RigError("denied", "An agent that comes through a share cannot see or drive windows.", {
    next: "Use the code tools, or the IDE's own.",
  });
}

function choose(all: readonly ControllableWindow[], id: string | undefined): ControllableWindow {
  const sure = all.filter(({ window }) => !window.project_unsure && window.kind !== "popup");
  const dialogs = sure.filter(({ window }) => window.kind === "dialog");
  const likely = dialogs.length > 0 ? dialogs : sure;
  const chosen = id
    ? all.find(({ window }) => window.window_id === id)
    : (likely.find(({ window }) => window.focused) ?? likely[0]);
  if (chosen) return chosen;
  if (all.length === 0) {
    throw new RigError("not_found", "The project's IDE shows no window now.", {
      next: "It may be minimised, on another desktop, or without a display. Ask the user to bring it up.",
    });
  }
  const next = `Pass one of these as window_id: ${all.map(({ window }) => `${window.window_id} ${JSON.stringify(window.title)}`).join(", ")}`;
  throw id
    ? new RigError("not_found", `${JSON.stringify(id.slice(0, 100))} is not one of this project's IDE windows.`, {
        next,
      })
    : new RigError("ambiguous_project", "The titles do not tell which window is this project's.", { next });
}
