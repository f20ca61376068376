// Preloaded into a daemon by the fault suite. On a signal it reports what the daemon holds. With KILL_IN set to a
// pattern, it prints each step of a write to a matching file, and dies by SIGKILL in the step that KILL_AT counts to.
import fs from "node:fs";
import { writeHeapSnapshot } from "node:v8";

process.on("SIGUSR2", () => {
  const timers = process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
  console.log(JSON.stringify({ descriptors: fs.readdirSync("/dev/fd").length, timers }));
});
process.on("SIGURG", () => console.log(JSON.stringify({ file: writeHeapSnapshot(`${process.env.HOME}/heap.json`) })));

const STEPS = [
  "openSync",
  "writeSync",
  "writeFileSync",
  "fsyncSync",
  "closeSync",
  "chmodSync",
  "renameSync",
  "linkSync",
  "rmSync",
];
const { KILL_IN, KILL_AT } = process.env;
const { writeSync } = fs;
const descriptors = new Set();
let steps = 0;

for (const name of KILL_IN ? STEPS : []) {
  const real = fs[name];
  fs[name] = (target, ...rest) => {
    const reads = name === "openSync" && !/[wa]/.test(String(rest[0]));
    const counts = descriptors.has(target) || (!reads && new RegExp(KILL_IN).test(String(target)));
    if (!counts) return real(target, ...rest);
    writeSync(1, `step ${++steps}\n`);
    if (steps === Number(KILL_AT)) {
      if (name.startsWith("write")) real(target, rest[0].slice(0, rest[0].length / 2));
      process.kill(process.pid, "SIGKILL");
    }
    const result = real(target, ...rest);
    if (name === "openSync") descriptors.add(result);
    if (name === "closeSync") descriptors.delete(target);
    return result;
  };
}
