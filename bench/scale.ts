// Every command and rig's own tools, in usual use and at ten times that; and what an idle daemon costs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { doubleScript } from "../test/support/package.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { REVIEWED_TOOL, timeChanges } from "./changes.ts";
import { type Figures, inSandbox, median, printTable, samples } from "./measure.ts";

const SIZES = [
  { agents: 10, projects: 100 },
  { agents: 100, projects: 1000 },
];
const IDLE_WINDOWS = 7;
const IDLE_WINDOW_MS = 5000;

const COMMANDS = [
  "--help",
  "status",
  "projects",
  "tools",
  "tools find_references",
  "call list_projects",
  "call idle__fill bytes=100",
  "jobs",
  "ides",
  "provision --dry-run",
  "pause",
  "resume",
  "review --json",
  "allow --list",
  "log",
  "endpoint list",
  "endpoint test idle",
  "endpoint reconnect idle",
  "remote list",
  "share list",
  "setup --dry-run",
  "service status",
  "doctor",
  "completion bash",
  "start",
  "restart",
];

const TOOLS: [string, object][] = [
  ["list_projects", {}],
  ["search_ide_tools", { query: "source text" }],
  ["call_ide_tool", { tool: "idle__fill", arguments: { bytes: 100 } }],
];

/** The share of a core that the daemon's threads use, in percent. */
async function idleCpu(box: Sandbox): Promise<number> {
  const [pid] = box.daemonPids();
  const threads = (): string[] => readdirSync(`/proc/${pid}/task`);
  const usedNs = (): number =>
    threads().reduce(
      (sum, id) => sum + Number.parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, "utf8"), 10),
      0,
    );
  const shares: number[] = [];
  // The median leaves out the one collection that V8 makes some time after work has ended.
  while (shares.length < IDLE_WINDOWS) {
    const before = usedNs();
    await sleep(IDLE_WINDOW_MS);
    shares.push((usedNs() - before) / (IDLE_WINDOW_MS * 1e4));
  }
  return median(shares);
}

async function measure(box: Sandbox, size: (typeof SIZES)[number]): Promise<Figures> {
  const server = box.spawn(process.execPath, [doubleScript("idle-server")]);
  const url = `http://127.0.0.1:${Number((await once(server.stdout, "data"))[0])}/mcp`;
  box.configure({ endpoints: [{ id: "idle", url }], policy: { rules: [{ action: "ask", tool: REVIEWED_TOOL }] } });
  const folders = Array.from({ length: size.projects }, (_, index) =>
    box.files(`team${index % 7}/service-${index % 400}`, { "go.mod": "" }),
  );
  const agents = [];
  for (const cwd of folders.slice(0, size.agents)) agents.push(await box.agent({ cwd }));
  const [agent] = agents;
  const figures: Figures = {};
  figures["first call in a new project"] = median(
    await samples(size.projects, (index) => agent.json("search_ide_tools", { project_name: folders[index] })),
  );
  assert.equal((await agent.json("list_projects")).total, size.projects);
  figures["tools/list"] = median(await samples(51, () => agent.tools()));
  for (const [tool, input] of TOOLS)
    figures[tool] = median(await samples(51, async () => assert(!(await agent.call(tool, input)).isError)));
  for (const line of COMMANDS) {
    const command = async (): Promise<void> => {
      const { code, stderr } = await box.rigctl(line.split(" "), { cwd: folders[0] });
      // These two exit with 1 to report what they found.
      assert(code === 0 || (code === 1 && /^(doctor|service)/.test(line)), `rigctl ${line}: ${stderr}`);
    };
    figures[`rigctl ${line}`] = median(await samples(5, command));
  }
  Object.assign(figures, await timeChanges(box, agent, url, folders[0] as string));
  await Promise.all(agents.map((each) => each.request("ping")));
  await box.rigctl(["status"]);
  figures["idle daemon, agents connected (% of a core)"] = await idleCpu(box);
  await Promise.all(agents.map((each) => each.close()));
  figures["idle daemon, nobody connected (% of a core)"] = await idleCpu(box);
  return figures;
}

export async function run(): Promise<void> {
  const columns: Figures[] = [];
  for (const size of SIZES) columns.push(await inSandbox((box) => measure(box, size)));
  printTable(
    "Tools and commands (median ms)",
    ["what", ...SIZES.map(({ agents, projects }) => `${agents} agents, ${projects} projects`)],
    Object.keys(columns[0] ?? {}).map((what) => [what, ...columns.map((column) => column[what] as number)]),
  );
}
