import { spawn } from "node:child_process";
import { basicEnvironment, type Environment } from "../../common/environment.ts";
import { errnoOf, messageOf } from "../../common/errors.ts";
import { userHome } from "../../common/home.ts";
import { connectStream } from "./connect.ts";
import { LinkError } from "./errors.ts";
import type { Link } from "./link.ts";
import type { StreamTarget } from "./stream.ts";

const STDERR_TAIL_CHARACTERS = 1000;
const KILL_AFTER_MS = 1500;
/** A child's last output gets this long. Its pipes may stay open for ever, held by a process that it started. */
const DRAIN_MS = 200;

const running = new Set<() => Promise<unknown>>();

/** Ends every command, also one that is still in its handshake or ignores SIGTERM. */
export async function stopCommands(): Promise<void> {
  await Promise.all([...running].map((close) => close()));
}

export interface CommandTarget {
  command: string;
  args?: readonly string[];
  /** Added to the basic environment. */
  env?: Environment;
}

export interface StartedCommand extends StreamTarget {
  /** Once it has ended: its exit code, or else `cause`, and the end of its error output. */
  explain(cause: unknown): Promise<string>;
}

/** Starts a stdio server. A failed start is a `LinkError` that explains it. */
export async function connectCommand(target: CommandTarget, timeoutMs: number): Promise<Link> {
  const started = startCommand(target);
  try {
    return await connectStream(started, timeoutMs);
  } catch (cause) {
    throw new LinkError(await started.explain(cause), { delivered: false, cause });
  }
}

export function startCommand({ command, args = [], env }: CommandTarget): StartedCommand {
  // Its own process group, so that a wrapper such as npx goes together with the server that it started.
  const child = spawn(command, args, { cwd: userHome(), env: { ...basicEnvironment(), ...env }, detached: true });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_TAIL_CHARACTERS);
  });
  const fate = new Promise<string | undefined>((resolve) => {
    child.on("error", (error) => resolve(errnoOf(error) === "ENOENT" ? "was not found" : messageOf(error)));
    child.on("close", (code) => resolve(code === null ? undefined : `exited with code ${code}`));
  });
  const signalGroup = (signal: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(-child.pid, signal);
    } catch {
      // It has gone already.
    }
  };
  const close = (): Promise<unknown> => {
    child.stdin.end();
    signalGroup("SIGTERM");
    const timer = setTimeout(() => signalGroup("SIGKILL"), KILL_AFTER_MS);
    return fate.then(() => clearTimeout(timer));
  };
  running.add(close);
  fate.then(() => running.delete(close));
  child.on("exit", () => {
    child.stdin.destroy();
    // The second step lets output that is already waiting be read first, however late the timer fires.
    const abandon = (): unknown => setImmediate(() => child.stdio.map((stream) => stream?.destroy()));
    setTimeout(abandon, DRAIN_MS);
  });
  const explain = async (cause: unknown): Promise<string> => {
    const ended = await fate;
    const output = stderr.trim() && `: ${stderr.trim()}`;
    return `${ended ? `${command} ${ended}` : messageOf(cause)}${output}`;
  };
  return { input: child.stdout, output: child.stdin, close, explain };
}
