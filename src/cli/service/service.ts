import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import which from "which";
import { basicEnvironment } from "../../common/environment.ts";
import { RigError } from "../../common/errors.ts";
import { Unresponsive } from "../../common/wire/daemon-record.ts";
import { reachIfRunning } from "../daemon.ts";
import { type Change, fileChange, launcherChange } from "../setup/changes.ts";
import { launcherPath, movedHome } from "../setup/launcher.ts";
import { undoSteps } from "../setup/plan.ts";
import { launchd } from "./launchd.ts";
import type { ServiceManager } from "./manager.ts";
import { systemd } from "./systemd.ts";

const TAKE_OVER_MS = 15_000;
/** Longer than a manager waits between two starts. */
const GIVEN_UP_MS = 4000;
const NOTE = { kind: "service", subject: "Service" } as const;

export interface ServiceStatus {
  readonly manager: string;
  readonly file: string;
  /** `waiting` runs, but another daemon still has the sockets. */
  readonly state: "not_installed" | "stopped" | "waiting" | "unresponsive" | "running";
  readonly pid?: number;
}

export function serviceManager(): ServiceManager {
  return which.sync("launchctl", { nothrow: true }) ? launchd() : systemd();
}

export async function serviceStatus(manager: ServiceManager): Promise<ServiceStatus> {
  const about = { manager: manager.name, file: manager.file };
  if (!existsSync(manager.file)) return { ...about, state: "not_installed" };
  const pid = await manager.pid();
  if (!pid) return { ...about, state: "stopped" };
  try {
    const reached = await reachIfRunning();
    reached?.daemon.close();
    return { ...about, state: reached?.info.pid === pid ? "running" : "waiting", pid };
  } catch (error) {
    // The old daemon may leave in the middle of the handshake.
    return { ...about, state: error instanceof Unresponsive && error.pid === pid ? "unresponsive" : "waiting", pid };
  }
}

export function describeService({ manager, state, pid }: ServiceStatus): string {
  return {
    not_installed: "The service is not installed. Agents start the daemon when they need it.",
    stopped: `The ${manager} service is installed, but not running.`,
    waiting: `The ${manager} service (pid ${pid}) takes over once the running daemon's calls have ended.`,
    unresponsive: `The ${manager} service (pid ${pid}) runs but does not answer. Run \`rigctl restart\`.`,
    running: `The ${manager} service is running (pid ${pid}).`,
  }[state];
}

/** The files that an install writes. The daemon gets the same few variables as one that an agent starts. */
export function serviceChanges(manager: ServiceManager): Change[] {
  const env = { ...basicEnvironment(), ...movedHome() };
  // systemd refuses an executable whose path has a quote in it, but not such an argument.
  const definition = manager.definition(["/bin/sh", launcherPath("rigd")], env);
  return [
    ...launcherChange("rigd", NOTE),
    ...fileChange(manager.file, definition, NOTE, `the ${manager.name} service`),
  ];
}

export async function installService(manager: ServiceManager): Promise<ServiceStatus> {
  if (!(await manager.isRunning())) {
    throw new RigError("unsupported", `No ${manager.name} manages this user's session, so nothing was installed.`, {
      next: "rig works without the service: agents start the daemon when they need it.",
    });
  }
  const changes = serviceChanges(manager);
  for (const change of changes) change.apply();
  await manager.start(changes.length > 0);
  const began = performance.now();
  const pids = new Set<number | undefined>();
  for (;;) {
    const status = await serviceStatus(manager);
    const waited = performance.now() - began;
    if (status.state === "unresponsive") throw new Unresponsive(status.pid);
    if (status.pid) pids.add(status.pid);
    if (status.state === "running" || (status.state === "waiting" && waited > TAKE_OVER_MS)) return status;
    if (pids.size > 2 || (status.state === "stopped" && waited > GIVEN_UP_MS)) {
      throw new RigError("launch_failed", `The ${manager.name} service is installed, but does not stay up.`, {
        next: `Run \`${manager.logHint}\` to see why.`,
      });
    }
    await sleep(100);
  }
}

export async function uninstallService(manager: ServiceManager): Promise<void> {
  const isManaged = existsSync(manager.file) && (await manager.isRunning());
  if (isManaged) await manager.stop();
  for (const step of undoSteps(NOTE.kind)) for (const change of step()) change.apply();
  if (isManaged) await manager.forget();
}
