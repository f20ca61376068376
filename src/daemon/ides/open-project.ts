import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { abortable } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import { userHome } from "../../common/home.ts";
import { isInside, realPath } from "../../common/paths.ts";
import { textResult } from "../../common/results.ts";
import { stateFor } from "../model/backend.ts";
import type { Host, Registry } from "../model/host.ts";
import type { Project } from "../model/project.ts";
import { globalTool, type OwnTool, type ToolContext } from "../model/tool.ts";
import { holders } from "./holders.ts";
import { expandHome } from "./installations.ts";
import type { IdeLauncher } from "./launcher.ts";
import type { ProvisionReport } from "./run-plan.ts";

const MAX_LISTED_STEPS = 5;

type OpenProjectHost = Pick<Host, "registry" | "presence" | "settings">;

export function openProjectTool(host: OpenProjectHost, launcher: IdeLauncher): OwnTool {
  return globalTool({
    name: "open_project",
    description:
      "Open a folder as a project in an IDE, in a new window, launching the IDE if need be. Returns when the project " +
      "answers, with its project_name. The code tools work without it.",
    class: "edit",
    input: z.object({
      path: z.string().min(1).max(4096).describe("Absolute path of the project's folder."),
      ide: z
        .string()
        .optional()
        .describe('An IDE\'s id, such as "goland"; list_projects shows them. By default rig chooses.'),
    }),
    projectArgument: "path",
    projectOf: ({ path }) => projectAt(host.registry, path),
    async run({ path, ide: given }, context) {
      const ide = given || undefined;
      const project = projectAt(host.registry, path);
      await settled(host, project, ide, context);
      const [open] = holders(host.registry, project.path, ide).up;
      const launch = open ? undefined : await launcher.open({ ...context, project, ide });
      const [backend] = holders(host.registry, project.path, launch?.installation.id ?? ide).up;
      if (backend) context.servedBy(backend, launch?.why ?? "already open");
      const indexing = backend && stateFor(backend, project.path) === "indexing";
      // Both the reason and the remarks can name other folders, which a share's agent must not hear of.
      const reason = context.agent.fence ? "" : `, chosen because ${launch?.why}`;
      const lines = [
        launch
          ? `Opened ${project.path} in ${launch.installation.product}${reason}.`
          : `${project.path} is already open in ${open?.product}.`,
        `project_name: ${project.name}`,
        ...(indexing ? ["The IDE is still indexing, so early answers may be incomplete."] : []),
        ...(launch && !context.agent.fence ? remarks(launch.report) : []),
      ];
      return textResult(lines.join("\n"));
    },
  });
}

function projectAt(registry: Registry, given: string): Project {
  const absolute = expandHome(given);
  if (!isAbsolute(absolute) || absolute.includes("\0")) {
    const named = registry.named(given);
    if (named) return named;
    throw new RigError("invalid_arguments", `"${given.slice(0, 200)}" is not an absolute path.`, {
      next: "Give the absolute path of a folder on this machine.",
    });
  }
  const path = realPath(absolute);
  const fault = faultOf(path);
  if (fault) throw new RigError("unknown_project", `${path} ${fault}.`, { next: "Give the project's root folder." });
  return registry.project(path);
}

function faultOf(path: string): string | undefined {
  if (isInside(realPath(userHome()), path)) return "holds the whole home folder, and is never a project";
  try {
    return statSync(path).isDirectory() ? undefined : "is not a folder";
  } catch {
    return "does not exist";
  }
}

/** An IDE that has the project but is starting, or has only just stopped answering, gets time before a launch. */
async function settled(
  host: OpenProjectHost,
  project: Project,
  ide: string | undefined,
  context: ToolContext,
): Promise<void> {
  await abortable(host.presence.rescan(), context.signal);
  const isSettled = (): boolean => {
    const { up, unsettled } = holders(host.registry, project.path, ide);
    if (up[0] || !unsettled[0]) return true;
    context.waitingFor(`${unsettled[0].product} to serve ${project.name}`);
    return false;
  };
  if (isSettled()) return;
  await host.registry.changed.until(isSettled, { withinMs: host.settings.current.ideWaitMs, signal: context.signal });
}

function remarks({ steps, obstacles, failures }: ProvisionReport): string[] {
  const listed = (which: typeof steps): string => {
    const more = which.length > MAX_LISTED_STEPS ? [`${which.length - MAX_LISTED_STEPS} more`] : [];
    return [...which.slice(0, MAX_LISTED_STEPS).map(({ description }) => description), ...more].join("; ");
  };
  const done = steps.filter(({ state }) => state === "done");
  const waiting = steps.filter(({ state }) => state === "waiting");
  return [
    ...(done[0] ? [`Provisioned first: ${listed(done)}. \`rigctl provision --undo\` takes that back.`] : []),
    ...(waiting[0] ? [`Kept until ${waiting[0].until}: ${listed(waiting)}.`] : []),
    ...obstacles,
    ...failures,
  ];
}
