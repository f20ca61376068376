import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { RigError } from "../errors.ts";
import { inRigHome } from "../home.ts";

// What others must know of a daemon that cannot tell them. Every version reads these files, so a field
// may be added but never changed.

/** A daemon that is silent for this long counts as hung. Codex gives a server 10 s to start. */
export const HANDSHAKE_MS = 8000;

const FORMAT_VERSION = 1;
const DAEMON = "daemon.json";
const KILLED = "killed.json";

/** The last process that took the sockets. It may be dead, and its pid another's. */
export interface DaemonRecord {
  readonly pid: number;
  readonly start: string;
}

export type StopCommand = "stop" | "restart";

export class Unresponsive extends RigError {
  constructor(readonly pid: number | undefined) {
    super("daemon_unavailable", `rig's daemon${pid ? ` (pid ${pid})` : ""} runs but does not answer.`, {
      next: pid ? "Run `rigctl restart`." : "If that lasts, end the rigd process; the next command starts a new one.",
    });
  }
}

export const recordDaemon = ({ pid, start }: DaemonRecord): boolean => write(DAEMON, { pid, start });
export const recordedDaemon = (): DaemonRecord | undefined => read(DAEMON);

/** Stands in for the goodbye that a killed daemon cannot say to its shims. */
export const recordKill = ({ pid, start }: DaemonRecord, by: StopCommand): boolean => write(KILLED, { pid, start, by });

/** The command that killed this daemon, if one did. */
export function killedBy({ pid, start }: DaemonRecord): StopCommand | undefined {
  const killed = read<DaemonRecord & { by: StopCommand }>(KILLED);
  return killed?.pid === pid && killed.start === start ? killed.by : undefined;
}

/** Says whether it could. A full disk must keep no daemon from starting or stopping. */
function write(name: string, data: object): boolean {
  try {
    rmSync(inRigHome(name), { force: true });
    writeFileSync(inRigHome(name), `${JSON.stringify({ version: FORMAT_VERSION, ...data })}\n`, { mode: 0o600 });
    return true;
  } catch {
    return false;
  }
}

function read<Data extends DaemonRecord>(name: string): Data | undefined {
  try {
    const data = JSON.parse(readFileSync(inRigHome(name), "utf8"));
    return Number.isInteger(data.pid) && typeof data.start === "string" ? data : undefined;
  } catch {
    return undefined;
  }
}
