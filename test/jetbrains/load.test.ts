import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startIde, untilServed } from "../support/jetbrains.ts";

const AGENTS = 10;
const CALLS = 10_000;

test("ten agents make 10,000 calls to three generations of IDE, and none is misrouted", async () => {
  const box = sandbox({ config: { policy: { preset: "never_ask" } } });
  const main = box.repository("shop");
  const layout = [
    [{ product: "rubymine", version: "2025.2" }, [box.files("old/shop"), box.files("old/博客 two")]],
    [
      { product: "goland", version: "2025.3", steroid: "text" },
      [main, box.worktree("shop", "shop/.trees/fix"), box.files("api")],
    ],
    [
      { product: "idea", version: "2027.1", steroid: "bridge", index: true },
      ["a/shop", "b/shop", "b/shop/lib", "api/web", "wiki"].map((folder) => box.files(folder)),
    ],
  ];
  const ides = await Promise.all(layout.map(([options, projects]) => startIde(box, { ...options, projects })));
  const paths = layout.flatMap(([, projects]) => projects);
  const agents = await Promise.all(paths.slice(0, AGENTS).map((cwd) => box.agent({ cwd })));
  const names = new Map();
  for (const [at, [, projects]] of layout.entries()) {
    for (const path of projects) {
      await agents[0].call("search_ide_tools", { project_name: path });
      const { project_name } = (await agents[0].json("list_projects")).projects.find((each) => each.path === path);
      await untilServed(agents[0], project_name, at + 1);
      names.set(path, project_name);
    }
  }

  const meant = new Map();
  async function work(agent, number) {
    for (let turn = 0; turn < CALLS / AGENTS; turn++) {
      const mark = `${number}-${turn}`;
      const isOwn = turn % 3 === 0 && paths[number] !== main;
      const path = isOwn ? paths[number] : paths[(number + turn * 7) % paths.length];
      const project_name = isOwn ? undefined : turn % 2 ? names.get(path) : path;
      const [tool, input] =
        turn % 4 === 0 && !path.includes("/old/")
          ? ["steroid_execute_code", { code: mark, task_id: "t", reason: "r" }]
          : ["execute_terminal_command", { command: mark }];
      meant.set(mark, path);
      expect(await agent.text(tool, { ...input, project_name })).toContain(`ran ${mark}`);
    }
  }
  await Promise.all(agents.map(work));

  const ran = ides.flatMap((ide) => ide.calls().filter(({ name }) => name.includes("execute")));
  expect(ran).toHaveLength(CALLS);
  expect(new Map(ran.map(({ input, project }) => [input.code ?? input.command, project]))).toEqual(meant);
}, 300_000);
