import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export function isAlive(pid) {
  // `ps` would fail, and a process that was never found would pass for one that has ended.
  if (!(Number(pid) > 0)) throw new Error(`${pid} is not a pid`);
  try {
    // A zombie still takes signals, and a container's first process may never reap it.
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}

/** The live processes whose HOME is this throw-away folder, and so were started by one test. */
export function processesWithHome(home) {
  if (process.platform !== "linux") {
    const lines = execFileSync("ps", ["-axwwE", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 2 ** 28 }).split(
      "\n",
    );
    return lines
      .filter((line) => `${line} `.includes(` HOME=${home} `))
      .map((line) => ({ pid: Number.parseInt(line, 10), command: line }));
  }
  return readdirSync("/proc").flatMap((name) => {
    try {
      if (!/^\d+$/.test(name) || !readFileSync(`/proc/${name}/environ`, "utf8").split("\0").includes(`HOME=${home}`))
        return [];
      return [
        { pid: Number(name), command: readFileSync(`/proc/${name}/cmdline`, "utf8").replaceAll("\0", " ").trim() },
      ];
    } catch {
      return [];
    }
  });
}

export function kill(pid, signal: NodeJS.Signals = "SIGKILL") {
  try {
    process.kill(pid, signal);
  } catch {
    // It has gone already.
  }
}
