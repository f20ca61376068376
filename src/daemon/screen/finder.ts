import { basename } from "node:path";
import { RigError } from "../../common/errors.ts";
import type { DialogFinder, IdeFamily, Launching } from "../ides/family.ts";
import type { Backend } from "../model/backend.ts";
import { type IdeBackend, isIde } from "../model/backend.ts";
import type { Host } from "../model/host.ts";
import type { ProjectToolContext } from "../model/tool.ts";
import type { ControllableWindow } from "../model/window.ts";
import { userEnvironment } from "../system/session.ts";
import { displayOf, type WindowOwner, x11Windows } from "./x11.ts";

export interface ScreenHost extends Pick<Host, "registry" | "presence"> {
  readonly families: readonly IdeFamily[];
  /** The IDE that rig is opening a folder in, before the project answers. */
  launching(path: string): Promise<Launching | undefined>;
}

/** The windows of the IDEs that have the project or are opening it, and no others. */
export async function windowsFor(context: ProjectToolContext, host: ScreenHost): Promise<ControllableWindow[]> {
  const { project, pin, agent } = context;
  await host.presence.scanned();
  // A lost IDE counts too: what holds it up may be on the screen.
  const holders = host.registry
    .backendsOf(project.path)
    .filter(isIde)
    .filter((each) => !pin || context.backends.includes(each));
  const own = holders.flatMap((backend) => {
    const windows = backend.state === "lost" ? undefined : backend.windows?.(context);
    return windows ? [{ ide: backend.ide.id, answer: Promise.allSettled([windows]) }] : [];
  });
  const rest = holders.filter(({ ide }) => !own.some((each) => each.ide === ide.id));
  const owners = await ownersOf(rest, project.path, host);
  if (own.length + owners.length === 0) throw nothingShown(context, holders);

  const env = owners.length > 0 ? await userEnvironment([agent, ...host.presence.agents]) : {};
  const onX11 = Promise.allSettled(owners.map((owner) => x11Windows(owner, env, adviceFrom(host.families))));
  const answers = (await Promise.all([...own.map(({ answer }) => answer), onX11])).flat();
  const windows = answers.flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  const failure = answers.find((answer) => answer.status === "rejected");
  if (failure && windows.length === 0) throw failure.reason;
  return windows;
}

function adviceFrom(families: readonly IdeFamily[]): string {
  const needs = [...families.flatMap((each) => each.windowsAdvice?.needs ?? []), "an IDE on X11 or XWayland"];
  return [
    `The window tools need ${needs.join(", or ")}.`,
    ...families.flatMap((each) => each.windowsAdvice?.instead ?? []),
  ].join(" ");
}

async function ownersOf(holders: readonly IdeBackend[], path: string, host: ScreenHost): Promise<WindowOwner[]> {
  const elsewhere = new Map((await Promise.all(host.families.map((each) => each.windowProcesses?.() ?? []))).flat());
  const pidOf = ({ ide }: IdeBackend): number | undefined => (elsewhere.has(ide.id) ? elsewhere.get(ide.id) : ide.pid);
  const launching = await host.launching(path);
  const ides = new Map([
    ...(launching ? [...launching.pids, elsewhere.get(launching.ide)] : []).map(
      (pid) => [pid, launching?.ide] as const,
    ),
    ...holders.map((backend) => [pidOf(backend), backend.ide.id] as const),
  ]);
  return [...ides].flatMap(([pid, ide]) => {
    if (!pid || !ide) return [];
    const [ours, others]: [string[], string[]] = [[], []];
    for (const { titledAs, projects } of host.registry.backends.filter(isIde).filter((each) => pidOf(each) === pid)) {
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
