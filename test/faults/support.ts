import { once } from "node:events";
import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { isListening } from "../../src/common/wire/dial.ts";
import { namesIn } from "../../src/daemon/system/foreign-files.ts";
import { doubleScript, executable } from "../support/package.ts";
import { isAlive, kill, processesWithHome } from "../support/processes.ts";
import { until } from "../support/until.ts";

export const FULL = process.env.FAULTS === "full";
export const SEED = Number(process.env.FAULTS_SEED ?? 1);
export const TIMEOUT = { timeout: FULL ? 1_800_000 : 180_000 };

/** Whole numbers below a bound, the same for each seed. */
export function seeded(stream = 0) {
  let state = SEED * 7919 + stream * 104_729;
  return (bound) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/** Returns once its sockets are closed too. On Linux a process shows as dead before its last thread lets go of them. */
export async function end(pid, signal: NodeJS.Signals = "SIGKILL") {
  const threads = () => namesIn(`/proc/${pid}/task`).length;
  kill(pid, signal);
  await until(`process ${pid} has ended`, () => threads() <= 1 && !isAlive(pid));
}

/** The built daemon with a probe from test/doubles inside it. */
export async function probedDaemon(box, env = {}, probe = "daemon-probe") {
  const args = ["--require", doubleScript(probe), executable("rigd")];
  const child = box.spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  const closed = once(child, "close");
  let printed = "";
  child.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  const lines = (start) => printed.split("\n").filter((line) => line.startsWith(start));
  const ask = async (signal) => {
    const before = lines("{").length;
    child.kill(signal);
    return JSON.parse(await until("the probe answers", () => lines("{")[before]));
  };
  await until("the daemon listens", () => isListening(box.path(".rig/control.sock")));
  return {
    /** Resolves with the signal that ended it, if any. */
    ended: closed.then(([, signal]) => signal),
    kill: () => child.kill("SIGKILL"),
    steps: () => lines("step").length,
    handles: () => ask("SIGUSR2"),
    /** The bytes of all that it keeps alive, less compiled code, which grows for as long as V8 finds more to optimise. */
    async dataBytes() {
      const { snapshot, nodes } = JSON.parse(box.read((await ask("SIGURG")).file));
      const { node_fields: fields, node_types: types } = snapshot.meta;
      let bytes = 0;
      for (let at = 0; at < nodes.length; at += fields.length) {
        if (!["code", "hidden"].includes(types[0][nodes[at]])) bytes += nodes[at + fields.indexOf("self_size")];
      }
      return bytes;
    },
  };
}

export async function expectNothingLeft(box) {
  expect((await box.rigctl(["close"])).code).toBe(0);
  expect((await box.rigctl(["stop"])).code).toBe(0);
  await until("no process is left", () => expect(processesWithHome(box.home)).toEqual([]) ?? true, 20_000);
  const entries = readdirSync(box.path(".rig"), { recursive: true, withFileTypes: true });
  expect(entries.filter((entry) => entry.isSocket()).map(({ name }) => name)).toEqual([]);
}
