// What 20 remotes with 500 projects cost an agent that works on this machine. Each remote is a real daemon.
import { NEVER_ASK, projectsOf, remoteEntry, untilOpen } from "../test/remote/support.ts";
import { startIde } from "../test/support/jetbrains.ts";
import { Sandbox } from "../test/support/sandbox.ts";
import { until } from "../test/support/until.ts";
import { inTurns, median, printTable, pssMib, samples } from "./measure.ts";

const REMOTES = 20;
const PROJECTS_EACH = 25;
const ROUNDS = 15;
const CALLS = 300;

export async function run(): Promise<void> {
  const boxes: Sandbox[] = [];
  const newBox = (): Sandbox => boxes[boxes.push(new Sandbox()) - 1] as Sandbox;
  try {
    const remotes = [];
    for (let number = 0; number < REMOTES; number++) {
      const far = newBox();
      const projects = Array.from({ length: PROJECTS_EACH }, (_, index) => far.files(`p${index}`, { "a.txt": "a" }));
      await startIde(far, { projects });
      await far.rigctl(["start"]);
      remotes.push(remoteEntry(`box${number}`, far));
    }
    const dead = remotes.map(({ name }, index) => ({ name, command: "sleep", args: [index % 2 ? "3600" : "0"] }));
    const setups = {
      "no remotes": await machine(newBox(), [], 0),
      [`${REMOTES} remotes, ${REMOTES * PROJECTS_EACH} projects`]: await machine(newBox(), remotes, PROJECTS_EACH),
      [`${REMOTES} remotes that hang or fail`]: await machine(newBox(), dead, 0),
    };
    await compare(setups);
  } finally {
    // The near machines go first, or their links would start the far daemons again.
    for (const box of boxes.reverse()) await box.dispose();
  }
}

type Machine = Awaited<ReturnType<typeof machine>>;

async function machine(box: Sandbox, remotes: readonly object[], projectsEach: number) {
  box.configure({ ...NEVER_ASK, remotes });
  await startIde(box, { projects: [box.files("shop", { "a.txt": "a" })] });
  const agent = await box.agent({ cwd: "shop" });
  await untilOpen(agent, "shop");
  const total = 1 + remotes.length * projectsEach;
  await until(`${total} projects are listed`, async () => (await projectsOf(agent)).length === total, 300_000);
  const read = async (project_name: string): Promise<void> => {
    const text = await agent.text("read_file", { project_name, file_path: "a.txt" });
    if (text !== "L1: a") throw new Error(text);
  };
  return { box, agent, read, total };
}

async function compare(setups: Record<string, Machine>): Promise<void> {
  const names = Object.keys(setups);
  const figures = await inTurns(ROUNDS, names, async (name) => {
    const { agent, read, total } = setups[name] as Machine;
    return {
      call: median(await samples(CALLS, () => read("shop"))),
      tools: median(await samples(CALLS / 3, () => agent.tools())),
      projects: median(await samples(20, () => agent.call("list_projects"))),
      remote: total > 1 ? median(await samples(CALLS / 3, () => read("box0/p0"))) : 0,
    };
  });
  const base = figures[names[0] as string] ?? {};
  const rows = names.map((name) => {
    const { call = 0, tools = 0, projects = 0, remote } = figures[name] ?? {};
    const [callRatio, toolsRatio] = [call / (base.call ?? 0), tools / (base.tools ?? 0)];
    return [name, call, callRatio, tools, toolsRatio, projects, remote || "", pssMib((setups[name] as Machine).box)];
  });
  printTable(
    "Remotes (median ms; linked by pipes, so without ssh and the network)",
    ["", "local call", "ratio", "tool list", "ratio", "list_projects", "remote call", "MiB here, IDE double included"],
    rows,
  );
}
