import { isAbsolute } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RigError } from "../../common/errors.ts";
import { realPath } from "../../common/paths.ts";
import type { IdeBackend } from "../model/backend.ts";
import { isIde } from "../model/backend.ts";
import type { Host } from "../model/host.ts";
import { isRunning, isSameProcess, type ProcessId } from "../system/processes.ts";
import type { Installation } from "./family.ts";
import type { LaunchedIde, LaunchedIdes } from "./launched.ts";

const STOP_MS = 20_000;
const FORCED_STOP_MS = 5000;
const POLL_MS = 50;
const USERS_OWN = "the user started it, not rig";

export interface Closed {
  readonly ide: string;
  readonly product: string;
  readonly keptBecause?: string;
}

/** Stops the IDEs that rig launched: all, or the one that `target` names by its id or by a project that it has open. */
export async function closeIdes(
  { registry, presence }: Pick<Host, "registry" | "presence">,
  launched: LaunchedIdes,
  installations: readonly Installation[],
  { target, force }: { target: string; force: boolean },
): Promise<Closed[]> {
  await presence.rescan();
  const namesIde = [...installations.map(({ id }) => id), ...launched.all().map(({ ide }) => ide)].includes(target);
  const path = namesIde ? undefined : isAbsolute(target) ? realPath(target) : registry.named(target)?.path;
  if (target !== "" && !namesIde && !path) {
    throw new RigError("not_found", `"${target}" is neither an IDE's id nor a project.`, {
      next: "Run `rigctl ides` or `rigctl projects`.",
    });
  }
  const serversOf = (id: string): IdeBackend[] => registry.backends.filter(isIde).filter(({ ide }) => ide.id === id);
  const inIde = path ? registry.backendsOf(path).filter(isIde) : serversOf(target);
  const chosen = launched
    .all()
    .filter(
      ({ ide, projects }) =>
        [ide, ""].includes(target) || (path && (projects.includes(path) || inIde.some((each) => each.ide.id === ide))),
    );

  async function close({ ide, product, location, processes, projects }: LaunchedIde): Promise<Closed> {
    const installation = installations.find((each) => each.location === location);
    const open = new Set(serversOf(ide).flatMap((backend) => backend.projects));
    const others = [...open].filter((each) => (path ? each !== path : !projects.includes(each)));
    if (others.length > 0 && !force) {
      const names = others.map((each) => registry.project(each).name).join(", ");
      return { ide, product, keptBecause: `it also has ${names} open; --force stops it all the same` };
    }
    const stopped =
      (await stop(processes, "SIGTERM", force ? FORCED_STOP_MS : STOP_MS)) ||
      (force && (await stop(processes, "SIGKILL", FORCED_STOP_MS)));
    if (!stopped) return { ide, product, keptBecause: "it did not stop when asked; --force kills it" };
    // Only a launcher was rig's, and it had handed the project to an IDE that was there before.
    return { ide, product, keptBecause: (await installation?.runningPid()) ? USERS_OWN : undefined };
  }

  const results = new Map((await Promise.all(chosen.map(close))).map((closed) => [closed.ide, closed]));
  for (const { ide, product } of inIde) {
    if (!results.has(ide.id)) results.set(ide.id, { ide: ide.id, product, keptBecause: USERS_OWN });
  }
  await presence.rescan();
  return [...results.values()];
}

/** The latest first, so that a window goes before its server. Returns whether all have ended. */
async function stop(processes: readonly ProcessId[], signal: NodeJS.Signals, withinMs: number): Promise<boolean> {
  for (const each of processes.toReversed()) {
    try {
      if (await isSameProcess(each)) process.kill(each.pid, signal);
    } catch {
      // It ended by itself just now.
    }
  }
  for (const deadline = performance.now() + withinMs; processes.some(isRunning); await sleep(POLL_MS)) {
    if (performance.now() > deadline) return false;
  }
  return true;
}
