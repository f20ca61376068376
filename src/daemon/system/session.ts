import { userInfo } from "node:os";
import { isAbsolute } from "node:path";
import { basicEnvironment, type Environment, sessionEnvironment } from "../../common/environment.ts";
import { userHome } from "../../common/home.ts";
import { environmentOf, ownProcess } from "./processes.ts";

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
export function loginEnvironment(maxAgeMs = LOGIN_FRESH_MS): Promise<Environment> {
  if (!login || performance.now() - login.at > maxAgeMs) login = { at: performance.now(), env: askLoginShell() };
  return login.env;
}

/**
 * The variables that lead to the user's desktop, all from the first place that has a display: a caller, a caller's
 * parents (many clients pass their servers no DISPLAY), the daemon itself, or systemd's user manager.
 */
export async function desktopEnvironment(callers: Iterable<SessionCaller>): Promise<Environment> {
  let best: NodeJS.ProcessEnv | undefined;
  for await (const env of candidates(callers)) {
    if (!best || hasDisplay(env)) best = env;
    if (hasDisplay(env)) break;
  }
  const { PATH: _, ...desktop } = sessionEnvironment(best);
  return desktop;
}

/** For a program that is the user's own, such as an IDE or a browser: their login and their desktop. */
export async function userEnvironment(callers: Iterable<SessionCaller>): Promise<Environment> {
  const [base, desktop] = await Promise.all([loginEnvironment(), desktopEnvironment(callers)]);
  return { ...base, ...desktop };
}

export function hasDisplay(env: NodeJS.ProcessEnv): boolean {
  return process.platform === "darwin" || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}

async function* candidates(callers: Iterable<SessionCaller>): AsyncGenerator<NodeJS.ProcessEnv> {
  for (const { pid, env } of callers) {
    yield env;
    for (let each = await ownProcess(pid); each; each = await ownProcess(each.parentPid)) {
      const inherited = await environmentOf(each.pid);
      // Beyond a change of home lies another login.
      if (inherited.HOME !== userHome()) break;
      yield inherited;
    }
  }
  yield process.env;
  yield await askSystemd();
}

async function askLoginShell(): Promise<Environment> {
  const basic = basicEnvironment();
  const shell = basic.SHELL ?? userInfo().shell ?? "/bin/sh";
  // The command is constant. Its first NUL sets the variables apart from whatever a profile prints.
  const output = await printedBy(shell, ["-l", "-c", "printf '\\000'; exec /usr/bin/env -0"], basic);
  const fromShell = variablesIn(output.split("\0").slice(1));
  for (const name of SHELL_STATE) delete fromShell[name];
  const folders = [fromShell.PATH, basic.PATH].flatMap((path) => path?.split(":") ?? []).filter(isAbsolute);
  return { ...fromShell, ...basic, PATH: [...new Set(folders)].join(":") };
}

async function askSystemd(): Promise<Environment> {
  const env = { ...basicEnvironment(), XDG_RUNTIME_DIR: process.env.XDG_RUNTIME_DIR ?? userRuntimeFolder() };
  const manager = variablesIn((await printedBy("systemctl", ["--user", "show-environment"], env)).split("\n"));
  return manager.HOME === userHome() ? manager : {};
}

export const userRuntimeFolder = (): string => `/run/user/${process.getuid?.()}`;

/** What a program prints; nothing if it is missing or hangs. */
function printedBy(command: string, args: string[], env: Environment): Promise<string> {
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
