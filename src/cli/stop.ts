import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { within } from "../common/async.ts";
import { RigError } from "../common/errors.ts";
import { mcpSocket, rigHome } from "../common/home.ts";
import {
  type DaemonRecord,
  recordedDaemon,
  recordKill,
  type StopCommand,
  Unresponsive,
} from "../common/wire/daemon-record.ts";
import { isListening } from "../common/wire/dial.ts";
import { isSameProcess } from "../daemon/system/processes.ts";
import { DaemonService } from "../gen/rig/v1/daemon_pb.ts";
import { type Reached, reach, reachIfRunning, watchDaemon } from "./daemon.ts";
import { note } from "./output.ts";

/** As long as running calls get in an orderly stop. */
const ANSWER_MS = 5000;
/** Longer than the slowest orderly stop. */
const STOP_WAIT_MS = 20_000;
const DEATH_MS = 10_000;
/** A service manager gets this long to start its daemon again before rigctl starts one. */
const SERVICE_RESTART_MS = 3000;
const SERVICE_REVIVAL_MS = 10_000;
const POLL_MS = 25;

interface Ended {
  readonly wasService: boolean;
  readonly wasKilled: boolean;
}

/** Says whether a daemon ran. */
export async function stop(): Promise<boolean> {
  const ended = await end("stop");
  // A manager takes a kill for a crash. Only an orderly exit of the daemon that it starts next keeps the service down.
  if (ended?.wasService && ended.wasKilled && (await soon(SERVICE_REVIVAL_MS, () => isListening(mcpSocket())))) {
    await end("stop");
  }
  return ended !== undefined;
}

export async function restart(): Promise<Reached> {
  return reach((await end("restart"))?.wasService ? SERVICE_RESTART_MS : 0);
}

async function end(command: StopCommand): Promise<Ended | undefined> {
  const watch = await watchDaemon();
  // Read now, so that a successor is never taken for the daemon that did not answer.
  const record = recordedDaemon();
  let reached: Reached | undefined;
  let patienceMs = STOP_WAIT_MS;
  try {
    reached = await reachIfRunning(ANSWER_MS);
    await reached?.daemon.call(
      DaemonService.method.shutdown,
      { restart: command === "restart" },
      { timeoutMs: ANSWER_MS },
    );
  } catch (error) {
    // A daemon that drops the connection may be leaving already, which the watch will show.
    if (error instanceof Unresponsive) patienceMs = 0;
    else if (!watch) throw error;
  }
  reached?.daemon.close();
  if (!watch && !reached) return undefined;
  if (!watch || (await within(patienceMs, watch.gone))) {
    return { wasService: reached?.info.autoStarted === false, wasKilled: false };
  }
  const wasService = await isService(record);
  await kill(record, command, watch.gone);
  return { wasService, wasKilled: true };
}

/** SIGTERM would need the very event loop that does not turn. */
async function kill(record: DaemonRecord | undefined, command: StopCommand, gone: Promise<true>): Promise<void> {
  if (!record || !(await isSameProcess(record))) {
    // Another rigctl may have been quicker.
    if (await within(POLL_MS, gone)) return;
    throw new Unresponsive(undefined);
  }
  const shimsKnow = recordKill(record, command);
  process.kill(record.pid, "SIGKILL");
  if (!(await within(DEATH_MS, gone)) || !(await soon(DEATH_MS, async () => !(await isSameProcess(record))))) {
    throw new RigError("timeout", `rigd (pid ${record.pid}) has not ended, even after SIGKILL.`, {
      next: "It ends once the system call that holds it returns. Look for a disk or a mount that hangs.",
    });
  }
  note(`rigd (pid ${record.pid}) did not answer, and was killed.`);
  if (!shimsKnow) note(`${rigHome()} cannot be written, so running agents take that for a crash, and start another.`);
}

async function isService(record: DaemonRecord | undefined): Promise<boolean> {
  const manager = (await import("./service/service.ts")).serviceManager();
  return record !== undefined && existsSync(manager.file) && (await manager.pid()) === record.pid;
}

/** Whether `holds` came to be true within `ms`. */
async function soon(ms: number, holds: () => Promise<boolean>): Promise<boolean> {
  for (const deadline = performance.now() + ms; performance.now() < deadline; await sleep(POLL_MS)) {
    if (await holds()) return true;
  }
  return false;
}
