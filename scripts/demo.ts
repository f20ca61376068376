// Shows the main job on rig's own source: no IDE, no setup, and nothing left behind.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";

const env = { ...process.env, RIG_HOME: mkdtempSync("/tmp/rig-demo-") };
const rigctl = (args: string[], stdio: "inherit" | "ignore"): number =>
  spawnSync(process.execPath, ["dist/rigctl.cjs", ...args], { env, stdio }).status ?? 1;

for (const line of [
  "call find_references symbol=lineSplitter",
  "call describe_symbol symbol=Link.callTool",
  "status",
]) {
  console.log(`\n$ rigctl ${line}`);
  process.exitCode ||= rigctl(line.split(" "), "inherit");
}
rigctl(["stop"], "ignore");
rmSync(env.RIG_HOME, { recursive: true });
