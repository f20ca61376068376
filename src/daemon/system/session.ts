import { readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { isAbsolute } from "node:path";
import { basicEnvironment, type Environment, sessionEnvironment } from "../../common/environment.ts";
import { userHome } from "../../common/home.ts";

const ASK_MS = 5000;
const LOGIN_FRESH_MS = 60_000;
/** They describe the shell that was asked, not the login. */
const SHELL_STATE = ["_", "PWD", "OLDPWD", "SHLVL"];

/** An agent or a command, as far as its desktop goes. */
export interface SessionCaller {
  readonly pid: number;
  readonly env: Environment;
}

let login: { at: number; env: Promise<Environment> } | undefined;

/** What the user's login shell sets up. It starts from the basic variables, so nothing of an agent's is in it. */
export function loginEnvironment(): Promise<Environment> {
  if (!login || performance.now() - login.at > LOGIN_FRESH_MS) login = { at: performance.now(), env: askLoginShell() };
  return login.env;
}

/**
 * The variables that lead to the user's desktop, all from the first place that has a display: a caller, a caller's
 * parents (many clients pass their servers no DISPLAY), the daemon itself, or systemd's user manager.
 */
export async function desktopEnvironment(callers: Iterable<SessionCaller>): Promise<Environment> {
  const nearby = [...callers].flatMap(({ pid, env }) => [env, ...inheritedBy(pid)]);
  const known = [...nearby, process.env].map((env) => sessionEnvironment(env));
  const found = known.find(hasDisplay) ?? [await askSystemd()].find(hasDisplay) ?? known[0];
  const { PATH: _, ...desktop } = found ?? {};
  return desktop;
}

/** For a program that is the user's own, such as an IDE or a browser: their login and their desktop. */
export async function userEnvironment(callers: Iterable<SessionCaller>): Promise<Environment> {
  const [base, desktop] = await Promise.all([loginEnvironment(), desktopEnvironment(callers)]);
  return { ...base, ...desktop };
}

export function hasDisplay(env: Environment): boolean {
  return process.platform === "darwin" || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}

/** The variables that one of the user's processes started with. Empty if it has gone, and outside Linux. */
export function environmentOf(pid: number): Environment {
  return variablesIn(procFile(pid, "environ").split("\0"));
}

function* inheritedBy(pid: number): Generator<Environment> {
  for (let current = pid; current > 1; current = Number(/^PPid:\s*(\d+)/m.exec(procFile(current, "status"))?.[1])) {
    const env = environmentOf(current);
    // Beyond a change of home lies another login.
    if (env.HOME !== userHome()) return;
    yield env;
  }
}

async function askLoginShell(): Promise<Environment> {
  const basic = basicEnvironment();
  const shell = basic.SHELL ?? userInfo().shell ?? "/bin/sh";
  // The command is constant. Its first NUL sets the variables apart from whatever a profile prints.
  const output = await outputOf(shell, ["-l", "-c", "printf '\\000'; exec /usr/bin/env -0"], basic);
  const fromShell = variablesIn(output.split("\0").slice(1));
  for (const name of SHELL_STATE) delete fromShell[name];
  const folders = [fromShell.PATH, basic.PATH].flatMap((path) => path?.split(":") ?? []).filter(isAbsolute);
  return { ...fromShell, ...basic, PATH: [...new Set(folders)].join(":") };
}

async function askSystemd(): Promise<Environment> {
  const env = { ...basicEnvironment(), XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? userRuntimeFolder() };
  const manager = variablesIn((await outputOf("systemctl", ["--user", "show-environment"], env)).split("\n"));
  return manager.HOME === userHome() ? sessionEnvironment(manager) : {};
}

export const userRuntimeFolder = (): string => `/run/user/${process.getuid?.()}`;

/** What a program prints; nothing if it is missing or hangs. */
function outputOf(command: string, args: string[], env: Environment): Promise<string> {
  return new Promise((resolve) => {
    const child = process
      .getBuiltinModule("node:child_process")
      .spawn(command, args, { env, cwd: "/", stdio: ["ignore", "pipe", "ignore"], timeout: ASK_MS, killSignal: 9 });
    const chunks: Buffer[] = [];
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    // An agent that a profile starts keeps the pipe open, so its end is not waited for.
    child.on("exit", () => setTimeout(() => child.stdout.destroy(), 100).unref());
    child.on("error", () => resolve(""));
    child.on("close", () => resolve(Buffer.concat(chunks).toString()));
  });
}

function variablesIn(entries: readonly string[]): Environment {
  return Object.fromEntries(entries.flatMap((entry) => (entry.includes("=") ? [entry.split(/=(.*)/s, 2)] : [])));
}

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}
