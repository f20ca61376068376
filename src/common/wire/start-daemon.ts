import type { StdioOptions } from "node:child_process";
import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, isAbsolute, join } from "node:path";
import { basicEnvironment } from "../environment.ts";
import { errnoOf, RigError } from "../errors.ts";
import { changeOwn, daemonLogFile, inRigHome, rigHome } from "../home.ts";
import { inPackage } from "../package.ts";
import { dial, unreachable } from "./dial.ts";

/** Longer than it takes the lock of a killed starter to go stale, also on a busy machine. */
const START_DEADLINE_MS = 20_000;
const POLL_MS = 25;
const CLAIM_HOLDS_MS = 2000;
const MAX_OUTPUT_BYTES = 1024 * 1024;

/** An auto-started daemon closes this descriptor once it listens. Its death closes it too. */
export const READY_FD = 3;

/** Only spares the machine fifty starts at once; the daemon's own lock is what makes it the only one. */
export const startClaim = (): string => inRigHome("starting");

const outputFile = (): string => inRigHome("logs", "daemon-output.log");

const START_AND_EXIT = `require("child_process").spawn(process.execPath, process.argv.slice(1),
  { detached: true, stdio: ["ignore", 1, 2, ${READY_FD}] }).unref()`;

/**
 * opencode signals all descendants of its server, so the daemon's parent must be a process that has exited.
 * `setsid` forks when it already leads a session, and is 30 ms quicker than Node; macOS lacks it.
 */
function middleProcess(): string[] {
  const folders = (process.env.PATH ?? "").split(":").filter(isAbsolute);
  const onPath = (name: string): string | undefined => folders.map((folder) => join(folder, name)).find(existsSync);
  const setsid = onPath("setsid");
  // An upgrade by Homebrew deletes the Node that a running shim was started with.
  const node = existsSync(process.execPath) ? process.execPath : (onPath("node") ?? process.execPath);
  return setsid ? [setsid, node] : [node, "-e", START_AND_EXIT];
}

/** Connects to one of the daemon's sockets, starting the daemon if nobody else has within `holdBackMs`. */
export async function dialOrStart(address: () => string, holdBackMs = 0): Promise<Socket> {
  const began = performance.now();
  let complaint = "";
  try {
    for (;;) {
      const socket = await dial(address());
      if (socket) return socket;
      const waited = performance.now() - began;
      if (complaint) throw notStarted(`It said: ${complaint}`);
      if (waited > START_DEADLINE_MS) throw notStarted(`It did not answer within ${START_DEADLINE_MS / 1000} s.`);
      if (waited >= holdBackMs && changeOwn(rigHome(), claimStart, "daemon_unavailable"))
        complaint = await startDaemon();
      else await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } catch (error) {
    throw unreachable(rigHome(), error);
  }
}

function claimStart(): boolean {
  const claimedAt = statSync(startClaim(), { throwIfNoEntry: false })?.mtimeMs;
  if (claimedAt && Math.abs(Date.now() - claimedAt) > CLAIM_HOLDS_MS) rmSync(startClaim(), { force: true });
  try {
    closeSync(openSync(startClaim(), "wx", 0o600));
    return true;
  } catch (error) {
    if (errnoOf(error) === "EEXIST") return false;
    throw error;
  }
}

/** Resolves, with whatever the daemon printed, once it listens or has died. */
function startDaemon(): Promise<string> {
  const output = openOutput();
  const printedBefore = output === undefined ? 0 : fstatSync(output).size;
  const stdio: StdioOptions = ["ignore", output ?? "ignore", output ?? "ignore", "pipe"];
  const env = { ...basicEnvironment(), ...(process.env.RIG_HOME && { RIG_HOME: rigHome() }) };
  const options = { cwd: "/", env, detached: true, stdio };
  const [command, ...args] = [...middleProcess(), inPackage("dist", "rigd.cjs"), "--auto"];
  const middle = process.getBuiltinModule("node:child_process").spawn(command as string, args, options);
  if (output !== undefined) closeSync(output);
  return new Promise((resolve) => {
    const ready = middle.stdio[READY_FD] as Socket;
    const timer = setTimeout(() => ready.destroy(), START_DEADLINE_MS);
    middle.on("error", (error) => resolve(error.message));
    ready.resume().on("error", () => {});
    ready.on("close", () => {
      clearTimeout(timer);
      const printed = output === undefined ? "" : readFileSync(outputFile()).subarray(printedBefore);
      resolve(printed.toString().trim().slice(-2000));
    });
  });
}

/** The daemon can do without it. */
function openOutput(): number | undefined {
  try {
    mkdirSync(dirname(outputFile()), { recursive: true, mode: 0o700 });
    if ((statSync(outputFile(), { throwIfNoEntry: false })?.size ?? 0) > MAX_OUTPUT_BYTES) rmSync(outputFile());
    return openSync(outputFile(), "a+", 0o600);
  } catch {
    return undefined;
  }
}

function notStarted(cause: string): RigError {
  return new RigError("daemon_unavailable", `rig's daemon did not start. ${cause}`, {
    next: `Run \`rigd\` in a terminal to watch it start, or read ${daemonLogFile()}.`,
  });
}
