import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { basicEnvironment, type Environment } from "../../common/environment.ts";

const STDERR_TAIL_CHARACTERS = 1000;
const KILL_AFTER_MS = 1500;
const POLL_MS = 25;
/** A child's last output gets this long. Its pipes may stay open for ever, held by a process that it started. */
const DRAIN_MS = 200;

/**
 * Each line of its input lists the process groups that run. However the daemon dies, the kernel ends that input,
 * and the groups of the last line are ended too.
 */
const WATCHDOG = `while read -r line; do groups=$line; done
[ -z "$groups" ] || { kill -TERM $groups; sleep 1; kill -KILL $groups; }`;

/** Those whose group may still have a process. */
const running = new Set<Child>();
let watchdog: ChildProcess | undefined;

export interface Ending {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  /** Why it could not start. */
  readonly error?: Error;
}

/** A program in a process group of its own. Whatever it starts ends with it, and all of that with the daemon. */
export class Child {
  readonly pid: number | undefined;
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Resolves once the program has ended and its output has been read. */
  readonly ended: Promise<Ending>;
  private stderr = "";
  private stopped: Promise<void> | undefined;

  constructor(command: string, args: readonly string[], options: { cwd: string; env: Environment }) {
    const child = spawn(command, args, { ...options, detached: true });
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => resolve({ code: null, signal: null, error }));
      child.on("close", (code, signal) => resolve({ code, signal }));
    });
    if (!child.stdin) throw new Error(`${command} could not start: too many files are open`);
    this.pid = child.pid;
    if (this.pid) {
      running.add(this);
      tellWatchdog();
    }
    // Its exit reports the same as a failed write.
    this.stdin = child.stdin.on("error", () => {});
    this.stdout = child.stdout;
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL_CHARACTERS);
    });
    child.on("exit", () => {
      this.stop();
      abandonPipes(child);
    });
  }

  /** The end of its error output. */
  get lastErrors(): string {
    return this.stderr.trim();
  }

  /** Asks the group to end, and kills what is left after a while. */
  stop(): Promise<void> {
    this.stopped ??= this.endGroup();
    return this.stopped;
  }

  kill(): void {
    this.signalGroup("SIGKILL");
    if (running.delete(this)) tellWatchdog();
  }

  private async endGroup(): Promise<void> {
    this.stdin.end();
    this.signalGroup("SIGTERM");
    const deadline = performance.now() + KILL_AFTER_MS;
    while (this.signalGroup(0) && performance.now() < deadline) await sleep(POLL_MS);
    this.kill();
    await this.ended;
  }

  /** Says whether the group has a process. Once it has none, its number may become another's. */
  private signalGroup(signal: NodeJS.Signals | 0): boolean {
    try {
      return running.has(this) && process.kill(-Number(this.pid), signal);
    } catch {
      return false;
    }
  }
}

export async function stopChildren(): Promise<void> {
  await Promise.all([...running].map((child) => child.stop()));
}

function abandonPipes({ stdin, stdout, stderr }: ChildProcessWithoutNullStreams): void {
  stdin.destroy();
  // The second step lets output that is already waiting be read first, however late the timer fires.
  setTimeout(() => setImmediate(() => [stdout, stderr].map((stream) => stream.destroy())), DRAIN_MS);
}

/** One shell watches for all children, and only while there are any. */
function tellWatchdog(): void {
  if (running.size > 0) watchdog ??= startWatchdog();
  watchdog?.stdin?.write(`${[...running].map(({ pid }) => `-${pid}`).join(" ")}\n`);
  if (running.size > 0) return;
  watchdog?.stdin?.end();
  watchdog = undefined;
}

function startWatchdog(): ChildProcess {
  const env = { ...basicEnvironment(), PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const shell = spawn("/bin/sh", ["-c", WATCHDOG], {
    cwd: "/",
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const lost = (_code: unknown, signal?: unknown): void => {
    if (watchdog !== shell) return;
    watchdog = undefined;
    // One that failed by itself would only fail again, so it waits for the next change.
    if (signal) tellWatchdog();
  };
  shell.stdin?.on("error", () => {});
  return shell.on("error", lost).on("exit", lost);
}
