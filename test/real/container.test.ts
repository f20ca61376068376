import { existsSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { TestAgent } from "../support/agent.ts";
import { sandbox } from "../support/fixture.ts";
import { executable } from "../support/package.ts";

const SOURCES = {
  "tsconfig.json": "{}",
  "a.ts": 'export function total() { return "/workspace/kept"; }\n',
  "b.ts": 'import { total } from "./a";\ntotal();\n',
};

/** bwrap's arguments for a mount and network namespace with only the system, Node, the shim's one file and `mounts`. */
function container(mounts) {
  const system = ["/usr", "/lib", "/lib64", "/bin"].filter(existsSync).flatMap((path) => ["--ro-bind", path, path]);
  return [
    ...["--unshare-user", "--unshare-net", "--uid", "1000", "--gid", "1000", "--die-with-parent", ...system],
    ...["--dev", "/dev", "--tmpfs", "/tmp", "--ro-bind", process.execPath, "/opt/node"],
    ...["--ro-bind", executable("rig-mcp"), "/opt/rig-mcp.cjs", ...mounts, "--chdir", "/workspace"],
  ];
}

const SHIM = ["/opt/node", "/opt/rig-mcp.cjs"];

test.each(["a mounted socket", "stdio"])("an agent in a container works on its project through %s", async (way) => {
  const box = sandbox();
  const shop = box.repository("shop", SOURCES);
  const workspace = ["--bind", shop, "/workspace"];
  // Stands for the container's own /run, which `docker exec` would find there.
  const run = ["--bind", box.files("container-run"), "/run/rig"];
  const bridge = [
    "--command",
    "--",
    "bwrap",
    ...container([...workspace, ...run]),
    ...SHIM,
    "--listen",
    "/run/rig/rig.sock",
  ];
  const { stdout } = await box.rigctl([
    "share",
    shop,
    "--as",
    "/workspace",
    "--json",
    ...(way === "stdio" ? bridge : []),
  ]);
  const mounts = [
    ...workspace,
    ...(way === "stdio" ? run : ["--ro-bind", dirname(JSON.parse(stdout).socket), "/run/rig"]),
  ];
  const inside = (...command) => [...container(mounts), ...command];
  expect((await box.run("bwrap", inside("/bin/ls", box.home))).stderr).toContain("No such file");
  expect((await box.run("bwrap", inside("/bin/ls", "/run/rig"))).stdout).toBe("rig.sock\n");

  const agent = await new TestAgent(box.spawn("bwrap", inside(...SHIM, "--socket", "/run/rig/rig.sock"))).initialize();
  expect((await agent.json("list_projects")).projects).toMatchObject([{ path: "/workspace" }]);
  const renamed = await agent.text("rename_symbol", { symbol: "total", file: "/workspace/a.ts", new_name: "sum" });
  expect(renamed).toContain('+export function sum() { return "/workspace/kept"; }');
  expect((await box.run("bwrap", inside("/bin/cat", "b.ts"))).stdout).toBe('import { sum } from "./a";\nsum();\n');

  await box.rigctl(["restart"]);
  await box.run("bwrap", inside("/bin/sh", "-c", "echo 'sum(1);' >> b.ts"));
  expect(await agent.text("diagnostics", { file: "/workspace/b.ts" })).toMatch(/b\.ts:3:5.*Expected 0 arguments/);
});

test("the code tools show a share nothing of a file that it imports or links to from outside", async () => {
  const box = sandbox();
  const vault = box.files("vault", {
    "keys.ts": '/** hush */\nexport const key = "hush";\n',
    "more.ts": "export const hush = 1;\n",
  });
  const shop = box.repository("shop", {
    "tsconfig.json": "{}",
    "a.ts": 'import { key } from "../vault/keys";\nexport const copy = key.length;\n',
  });
  symlinkSync(`${vault}/more.ts`, `${shop}/linked.ts`);
  const questions = [
    ...["find_definition", "find_references", "describe_symbol"].map((tool) => [
      tool,
      { symbol: "key", file: "a.ts", line: 2 },
    ]),
    ["find_symbol", { query: "hus" }],
  ];
  const ask = (agent) => Promise.all(questions.map(([tool, input]) => agent.text(tool, input)));
  expect((await ask(await box.agent({ cwd: shop }))).join()).toContain("hush");

  const { socket } = await box.rigctlJson(["share", shop, "--as", "/workspace"]);
  const answers = await ask(await box.agent({ args: ["--socket", socket] }));
  expect(answers.join("\n")).not.toMatch(new RegExp(`hush|keys\\.ts|${box.home}`));
  expect(answers[1]).toContain("a.ts:2:21");
});

test("diagnostics through a share do not make the host's git run the project's filters", async () => {
  const box = sandbox();
  const shop = box.repository("shop", { ...SOURCES, ".gitattributes": "*.ts filter=mark\n" });
  box.git("shop", "config", "filter.mark.clean", `touch ${box.path("filtered")}; cat`);
  box.files("shop", { "b.ts": SOURCES["b.ts"].replace("total()", "tota1()") });
  const { socket } = await box.rigctlJson(["share", shop]);
  expect(await (await box.agent({ args: ["--socket", socket] })).text("diagnostics")).toContain("b.ts:2:1: error");
  expect(existsSync(box.path("filtered"))).toBe(false);
});
