import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, createReadStream, fstatSync, ftruncateSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import type { Environment } from "../../common/environment.ts";
import { messageOf, RigError } from "../../common/errors.ts";
import { inRigHome, userHome } from "../../common/home.ts";
import { userRuntimeFolder } from "../system/session.ts";
import type { Program } from "./family.ts";

const MAX_LOG_BYTES = 1024 * 1024;
const TAIL_BYTES = 2000;
const TAIL_LINES = 12;
const SCOPE_PROBE_MS = 5000;

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface Started {
  readonly pid: number;
  readonly exited: Promise<Exit>;
  lastOutput(): Promise<string>;
}

export const outputFileOf = (ide: string): string => inRigHome("logs", `ide-${ide}.log`);

/** Starts a program in a session of its own, with its output in a file, so that nothing ties it to the daemon. */
export async function startDetached(ide: string, program: Program, base: Environment): Promise<Started> {
  const env = { ...base, ...program.env };
  const scope = await scopeCommand(env);
  const [command = "", ...args] = [...(scope?.words ?? []), program.command, ...program.args];
  const file = outputFileOf(ide);
  const output = openOutput(file);
  const from = output === undefined ? 0 : fstatSync(output).size;
  try {
    const child = spawn(command, args, {
      env: scope?.env ?? env,
      cwd: userHome(),
      detached: true,
      stdio: ["ignore", output ?? "ignore", output ?? "ignore"],
    });
    const exited = new Promise<Exit>((resolve) => child.on("exit", (code, signal) => resolve({ code, signal })));
    await once(child, "spawn");
    child.unref();
    return { pid: child.pid as number, exited, lastOutput: () => tailOf(file, from).catch(() => "") };
  } catch (cause) {
    throw new RigError("launch_failed", `${program.command} could not be started: ${messageOf(cause)}.`, {
      next: "Check that the file exists and is executable, or install the IDE again.",
      cause,
    });
  } finally {
    if (output !== undefined) closeSync(output);
  }
}

/** Detaching does not leave the daemon's cgroup, which systemd ends as a whole. A scope does, and keeps the pid. */
async function scopeCommand(base: Environment): Promise<{ words: string[]; env: Environment } | undefined> {
  if (process.platform !== "linux") return undefined;
  const { default: which } = await import("which");
  const command = await which("systemd-run", { path: base.PATH, nothrow: true });
  if (!command) return undefined;
  const { execa } = await import("execa");
  const env = { XDG_RUNTIME_DIR: userRuntimeFolder(), ...base };
  // Newer versions would expand a `$` in a project's path, and older ones lack the option that stops it.
  for (const literal of [["--expand-environment=no"], []]) {
    const args = ["--user", "--scope", "--quiet", "--collect", ...literal, "--"];
    const options = { env, extendEnv: false, reject: false, stdio: "ignore", timeout: SCOPE_PROBE_MS } as const;
    if (!(await execa(command, [...args, "true"], options)).failed) return { words: [command, ...args], env };
  }
  return undefined;
}

/** A full disk costs the output, not the launch. */
function openOutput(file: string): number | undefined {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const output = openSync(file, "a", 0o600);
    if (fstatSync(output).size > MAX_LOG_BYTES) ftruncateSync(output);
    return output;
  } catch {
    return undefined;
  }
}

async function tailOf(file: string, from: number): Promise<string> {
  const start = Math.max(from, statSync(file).size - TAIL_BYTES);
  return lastLines(await text(createReadStream(file, { start, end: start + TAIL_BYTES })));
}

/** The end of a program's output, to quote in an error. */
export function lastLines(output: string): string {
  return stripVTControlCharacters(output.slice(-TAIL_BYTES)).trim().split(/\r?\n/).slice(-TAIL_LINES).join("\n");
}
