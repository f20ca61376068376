import { basename } from "node:path";
import { RigError } from "../../common/errors.ts";
import { showsWindows, steroidWindows } from "../backends/jetbrains/steroid/windows.ts";
import { runningBrowser } from "../backends/vscode/install/browser.ts";
import { CODE_SERVER } from "../backends/vscode/install/editors.ts";
import type { DialogFinder } from "../ides/family.ts";
import type { Backend } from "../model/backend.ts";
import type { Host } from "../model/host.ts";
import type { ProjectToolContext } from "../model/tool.ts";
import type { Reachable } from "../model/window.ts";
import { userEnvironment } from "../system/session.ts";
import { displayOf, type Shower, x11Windows } from "./x11.ts";

export interface Surroundings extends Pick<Host, "registry" | "presence"> {
  /** The IDE that rig is opening a folder in, before the project answers. */
  launching(path: string): Promise<{ ide: string; pids: readonly number[] } | undefined>;
}

/** A backend whose windows do not go by the name of the project's folder. */
export interface Titled {
  readonly titledAs?: string;
}

/** The windows of the IDEs that have the project or are opening it, and no others. */
export async function windowsFor(context: ProjectToolContext, around: Surroundings): Promise<Reachable[]> {
  const { project, pin, agent } = context;
  await around.presence.scanned();
  // A lost IDE counts too: what holds it up may be on the screen.
  const holders = around.registry
    .backendsOf(project.path)
    .filter((each) => each.ide && (!pin || context.backends.includes(each)));
  const steroids = holders.filter((backend) => backend.state !== "lost" && showsWindows(backend));
  const rest = holders.filter(({ ide }) => !steroids.some((steroid) => steroid.ide?.id === ide?.id));
  const showers = await showersOf(rest, project.path, around);
  if (steroids.length + showers.length === 0) throw nothingShown(context, holders);

  const env = showers.length > 0 ? await userEnvironment([agent, ...around.presence.agents]) : {};
  const answers = await Promise.allSettled([
    ...steroids.map((backend) => steroidWindows(backend, context)),
    ...showers.map((shower) => x11Windows(shower, env)),
  ]);
  const windows = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  const failure = answers.find((answer) => answer.status === "rejected");
  if (failure && windows.length === 0) throw failure.reason;
  return windows;
}

async function showersOf(holders: readonly Backend[], path: string, around: Surroundings): Promise<Shower[]> {
  const browser = await runningBrowser();
  // The user's own browser shows much else, so only the one that rig started counts.
  const pidOf = ({ ide }: Backend): number | undefined => (ide?.id === CODE_SERVER ? browser?.pid : ide?.pid);
  const launching = await around.launching(path);
  const ides = new Map([
    ...(launching?.pids ?? []).map((pid) => [pid, launching?.ide] as const),
    ...(launching?.ide === CODE_SERVER ? [[browser?.pid, CODE_SERVER] as const] : []),
    ...holders.map((backend) => [pidOf(backend), backend.ide?.id] as const),
  ]);
  return [...ides].flatMap(([pid, ide]) => {
    if (!pid || !ide) return [];
    const [ours, others]: [string[], string[]] = [[], []];
    for (const backend of around.registry.backends.filter((each) => pidOf(each) === pid)) {
      const { titledAs, projects } = backend as Backend & Titled;
      if (titledAs) (projects.includes(path) ? ours : others).push(titledAs);
      else others.push(...projects.filter((each) => each !== path).map((each) => basename(each)));
    }
    return { ide, pid, ours: ours.length > 0 ? ours : [basename(path)], others };
  });
}

function nothingShown({ project }: ProjectToolContext, holders: readonly Backend[]): RigError {
  if (!holders[0]) {
    return new RigError("project_not_open", `${project.name} is not open in any IDE, so it has no window.`, {
      next: `Call open_project with path ${project.path}.`,
    });
  }
  const cause = "its window is on no display, on another machine, or in a browser that rig did not start";
  return new RigError("unsupported", `${holders[0].product} has ${project.name} open, but ${cause}.`, {
    next: "Use the IDE's own tools; search_ide_tools lists them.",
  });
}

export const findDialog: DialogFinder = async ({ pids, env }) => {
  const shown = await Promise.allSettled(pids.map(async (pid) => (await displayOf(pid, env))?.windowsOf(pid)));
  const windows = shown.flatMap((answer) => (answer.status === "fulfilled" && answer.value) || []);
  return windows.find(({ kind, title }) => kind === "dialog" && title.trim() !== "")?.title;
};
