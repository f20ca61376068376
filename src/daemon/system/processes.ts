import { readFileSync, readlinkSync } from "node:fs";
import { uptime } from "node:os";
import type { Environment } from "../../common/environment.ts";
import { outputOf } from "./output.ts";

/** Linux reports times in hundredths of a second, whatever the kernel's own tick. */
const TICK_MS = 10;
/** `ps` gives whole seconds, and some file systems round too. */
const CLOCK_SLACK_MS = 2000;

/** Names one process for good, as a pid alone does not. It can be stored. */
export interface ProcessId {
  readonly pid: number;
  /** Opaque. It differs for a later process with the same pid. */
  readonly start: string;
}

export interface ProcessInfo extends ProcessId {
  readonly parentPid: number;
  /** Epoch milliseconds. It shifts when the clock is set. */
  readonly startedAt: number;
  readonly executable: string;
  /** macOS does not say where an argument ends, so there a new one begins only at a dash. */
  readonly command: readonly string[];
}

const hasProc = process.platform === "linux";

/** The live process with this pid, if it belongs to this user. */
export async function ownProcess(pid: number): Promise<ProcessInfo | undefined> {
  if (!takesSignals(pid)) return undefined;
  return hasProc ? fromProc(pid) : fromPs(pid);
}

/** Exact, so ask this before sending a signal. */
export async function isSameProcess({ pid, start }: ProcessId): Promise<boolean> {
  return (await ownProcess(pid))?.start === start;
}

/** Cheap enough for every call. On macOS it does not notice a reused pid. */
export function isRunning({ pid, start }: ProcessId): boolean {
  return hasProc ? statOf(pid)?.start === start : takesSignals(pid);
}

/** False for a process that only took over the pid in a file written at that time. */
export function startedBefore({ startedAt }: ProcessInfo, epochMs: number): boolean {
  return startedAt <= epochMs + CLOCK_SLACK_MS;
}

/** The variables that a process of this user was started with; none if it has gone. */
export async function environmentOf(pid: number): Promise<Environment> {
  const entries = hasProc
    ? inProc(pid, "environ").split("\0")
    : (await outputOf("ps", ["-wwE", "-o", "command=", "-p", String(pid)])).trimEnd().split(/ (?=[A-Za-z_]\w*=)/);
  return Object.fromEntries(entries.map((entry) => /^(\w+)=(.*)$/s.exec(entry)?.slice(1) ?? []).filter(([key]) => key));
}

function takesSignals(pid: number): boolean {
  try {
    // Zero and negative numbers name whole groups.
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

function inProc(pid: number, name: string, read = (path: string) => readFileSync(path, "utf8")): string {
  try {
    return read(`/proc/${pid}/${name}`);
  } catch {
    return "";
  }
}

function statOf(pid: number): { parentPid: number; start: string } | undefined {
  const stat = inProc(pid, "stat");
  // The program's name comes before these, and may hold spaces and brackets.
  const [state, parentPid, ...rest] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const start = rest[17];
  return start === undefined || state === "Z" || state === "X" ? undefined : { parentPid: Number(parentPid), start };
}

function fromProc(pid: number): ProcessInfo | undefined {
  const stat = statOf(pid);
  const status = inProc(pid, "status");
  const field = (name: string): number => Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(status)?.[1]);
  // A thread's id answers to all of the above as well.
  if (!stat || field("Uid") !== process.getuid?.() || field("Tgid") !== pid) return undefined;
  return {
    pid,
    ...stat,
    startedAt: Date.now() - uptime() * 1000 + Number(stat.start) * TICK_MS,
    executable: inProc(pid, "exe", readlinkSync).replace(/ \(deleted\)$/, ""),
    command: inProc(pid, "cmdline").replace(/\0$/, "").split("\0"),
  };
}

/** For systems without /proc. */
export async function fromPs(pid: number): Promise<ProcessInfo | undefined> {
  const ask = (columns: string[]): Promise<string> =>
    outputOf("ps", ["-ww", ...columns.flatMap((column) => ["-o", `${column}=`]), "-p", String(pid)]);
  const [row, executable] = await Promise.all([ask(["uid", "ppid", "stat", "lstart", "command"]), ask(["comm"])]);
  const [, uid, parentPid, state, start, command] = /^\s*(\d+) +(\d+) +(\S+) +(.+? \d{4}) +(.*)/.exec(row) ?? [];
  if (!start || Number(uid) !== process.getuid?.() || state?.startsWith("Z")) return undefined;
  return {
    pid,
    start,
    parentPid: Number(parentPid),
    startedAt: Date.parse(`${start} UTC`),
    executable: executable.trim(),
    command: (command as string).trimEnd().split(/ (?=-)/),
  };
}
