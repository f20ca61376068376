import { existsSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { textOf } from "../support/agent.ts";
import { sandbox } from "../support/fixture.ts";
import { ideBackends, installIde, startIde, untilServed } from "../support/jetbrains.ts";
import { until } from "../support/until.ts";

const config = { policy: { preset: "never_ask" }, ideWaitMs: 300 };

describe.each(["2025.2", "2025.3", "2026.1", "2026.2", "2026.3", "2027.1"])("version %s", (version) => {
  test("is found, routes by project, follows its windows and is never alarmed", async () => {
    const box = sandbox({ config });
    const [shop, blog, wiki] = ["shop", "blog", "wiki"].map((name) => box.files(name));
    const ide = await startIde(box, { version, projects: [shop, blog], movingPort: true });
    const agent = await box.agent({ cwd: "shop" });
    await untilServed(agent, "blog");
    expect(await ideBackends(agent, "shop")).toEqual([
      { name: "goland", kind: "jetbrains", product: `GoLand ${version}`, state: "ready" },
    ]);
    await agent.untilListed("reformat_file");
    expect(JSON.stringify(await agent.tools())).not.toMatch(/projectPath|outputSchema/);

    await agent.call("create_new_file", { pathInProject: "own.txt", text: "own" });
    await agent.call("create_new_file", { pathInProject: "named.txt", text: "named", project_name: "blog" });
    expect([box.read("shop/own.txt"), box.read("blog/named.txt")]).toEqual(["own", "named"]);

    await ide.open(wiki);
    await untilServed(agent, "wiki");
    await ide.close(blog);
    expect(await agent.text("create_new_file", { pathInProject: "late.txt", project_name: "blog" })).toMatch(
      /^Error \[project_not_open\].*\nThe call did not run/,
    );
    expect(ide.calls("create_new_file").map(({ project }) => project)).toEqual([shop, blog]);
    expect(ide.events("alarm")).toEqual([]);
    expect(ide.events("session")).toMatchObject([{ capabilities: {} }]);
  });
});

describe("the wrong project", () => {
  test.each(["shop/.worktrees/fix", "fix"])(
    "an agent in the unopened worktree %s never gets the main checkout",
    async (folder) => {
      const box = sandbox({ config });
      const shop = box.repository("shop", { "main.go": "" });
      box.worktree("shop", folder);
      const ide = await startIde(box, { projects: [shop] });
      ide.configure({ failWith: { code: 1, output: "no second window" } });
      const agent = await box.agent({ cwd: folder });
      await untilServed(agent, "shop");
      expect(await agent.text("create_new_file", { pathInProject: "new.go" })).toMatch(/^Error .*did not run/s);
      expect(await agent.text("read_file", { file_path: "main.go" })).toMatch(/^Error .*did not run/s);
      expect(ide.calls()).toEqual([]);
    },
  );

  test.each(["2025.2", "2026.2", "2026.3"])(
    "in %s, a nested project closed a moment ago does not become the outer one",
    async (version) => {
      const box = sandbox({ config });
      const shop = box.repository("shop");
      const fix = box.worktree("shop", "shop/.worktrees/fix");
      const ide = await startIde(box, { version, projects: [shop, fix] });
      const agent = await box.agent({ cwd: fix });
      await untilServed(agent, "shop@fix");
      await agent.call("create_new_file", { pathInProject: "a.go" });
      await ide.set({ staleInstanceFile: true });
      await ide.close(fix);
      expect(await agent.text("create_new_file", { pathInProject: "b.go" })).toContain("Error [project_not_open]");
      expect(ide.calls("create_new_file").map(({ project }) => project)).toEqual([fix]);
    },
  );

  test("nor does it when the outer project has only just taken over its window", async () => {
    const box = sandbox({ config });
    const shop = box.repository("shop");
    const service = box.files("shop/service");
    const ide = await startIde(box, { version: "2026.3", projects: [service] });
    const agent = await box.agent();
    await untilServed(agent, "service");
    await ide.set({ staleInstanceFile: true });
    await ide.open(shop);
    await ide.close(service);
    expect(await agent.text("create_new_file", { pathInProject: "b.go", project_name: "service" })).toMatch(/^Error/);
    expect(ide.calls()).toEqual([]);
  });

  test("a nested project that is closed during a call makes its outcome unknown", async () => {
    const box = sandbox({ config });
    const projects = [box.files("shop"), box.files("shop/service")];
    const ide = await startIde(box, { projects });
    await ide.script("create_new_file", { closes: true });
    const agent = await box.agent();
    await untilServed(agent, "service");
    const text = await agent.text("create_new_file", { pathInProject: "b.go", project_name: "service" });
    expect(text).toMatch(/^Error \[outcome_unknown\].*closed meanwhile/);
    expect(ide.calls()).toHaveLength(1);
  });

  test("two projects named shop, and paths with spaces and CJK, each get their own calls", async () => {
    const box = sandbox({ config });
    const paths = ["home/shop", "work/shop", "我的 项目/商店 & co"].map((folder) => box.files(folder));
    await startIde(box, { version: "2025.2", projects: [paths[0], paths[2]] });
    await startIde(box, { product: "idea", projects: paths.slice(0, 2) });
    const agent = await box.agent();
    await untilServed(agent, "商店 & co");
    const { projects } = await until("all are listed", async () => {
      const listing = await agent.json("list_projects");
      return listing.total === 3 && listing;
    });
    for (const { project_name, path } of projects) {
      await agent.call("create_new_file", { project_name, pathInProject: "名前.txt", text: project_name });
      expect(box.read(path, "名前.txt")).toBe(project_name);
    }
  });

  test("a project is one project through a symlink, whichever side uses it", async () => {
    const box = sandbox({ config });
    const [shop, blog] = [box.files("real/shop"), box.files("real/blog")];
    symlinkSync(box.path("real"), box.path("link"));
    await startIde(box, { projects: [box.path("link/shop"), blog] });
    const agent = await box.agent({ cwd: shop });
    await untilServed(agent, "shop");
    await agent.call("create_new_file", { pathInProject: box.path("real/shop/a.txt"), text: "old" });
    await agent.call("create_new_file", { pathInProject: box.path("link/blog/b.txt") });
    expect(["real/shop/a.txt", "real/blog/b.txt"].map((file) => existsSync(box.path(file)))).toEqual([true, true]);
    await agent.call("apply_patch", { input: `*** Update File: ${shop}/a.txt\n-old\n+new\n` });
    expect(box.read("real/shop/a.txt")).toBe("new");
    expect((await agent.json("list_projects")).projects.map(({ path }) => path)).toEqual([shop, blog]);
  });
});

test("several IDEs on one checkout stand behind one name, and each gets what it can take", async () => {
  const box = sandbox({ config });
  const shop = box.files("shop", { "a.go": "a  \n", "b.py": "b  \n" });
  const goland = await startIde(box, { version: "2025.3", projects: [shop] });
  const pycharm = await startIde(box, { product: "pycharm", projects: [shop] });
  const agent = await box.agent({ cwd: shop });
  await untilServed(agent, "shop", 2);
  await agent.untilListed("get_file_text_by_path");
  const tools = await agent.tools();
  expect(new Set(tools.map(({ name }) => name)).size).toBe(tools.length);
  const schemaOf = (tool) => tools.find(({ name }) => name === tool).inputSchema;
  expect(Object.keys(schemaOf("reformat_file").properties).sort()).toEqual(["files", "path", "project_name"]);
  expect(schemaOf("execute_terminal_command").properties.truncateMode.type).toBe("string");

  await agent.call("reformat_file", { path: "a.go" });
  await agent.call("reformat_file", { files: ["b.py"] });
  expect([box.read("shop/a.go"), box.read("shop/b.py")]).toEqual(["a\n", "b\n"]);
  for (const filePath of ["a.go", "b.py"]) await agent.call("get_file_problems", { filePath });
  await agent.call("get_file_problems", { filePath: "b.py", project_name: "shop:goland" });
  const filesOf = (ide) => ide.calls("get_file_problems").map(({ input }) => input.filePath);
  expect([filesOf(goland), filesOf(pycharm)]).toEqual([["a.go", "b.py"], ["b.py"]]);
  expect(await agent.text("reformat_file", { files: ["a.go"], project_name: "shop:goland" })).toMatch(
    /^Error \[invalid_arguments\].*needs "path"/,
  );
});

test("a partial answer starts with INCOMPLETE, and a whole one passes unchanged", async () => {
  const box = sandbox({ config });
  const shop = box.files("shop", { "a.go": "func pay() {}\n", "flag.json": '{"timedOut":true}' });
  const ide = await startIde(box, { projects: [shop] });
  const agent = await box.agent({ cwd: shop });
  await untilServed(agent, "shop");
  const reads = [
    ["get_file_problems", { filePath: "a.go" }, /time ran out/],
    ["lint_files", { files: ["a.go"] }, /may be more/],
    ["search_symbol", { q: "pay" }, /indexing/],
    ["analyze_calls", { symbolFqn: "pay", analysisKind: "INCOMING_CALLS" }, /indexing/],
  ];
  for (const [tool, input] of reads) expect(await agent.text(tool, input)).not.toContain("INCOMPLETE");
  expect((await agent.call(...reads[0].slice(0, 2))).structuredContent).toEqual({ filePath: "a.go", errors: [] });
  await ide.set({ indexing: [shop] });
  for (const [tool, input, reason] of reads) {
    const result = await agent.call(tool, input);
    expect(result.content[0].text).toMatch(/^INCOMPLETE: /);
    expect(result.content[0].text).toMatch(reason);
    expect(result.structuredContent).toBeUndefined();
  }
  await ide.script("read_file", { reply: '{"timedOut":true}' });
  expect(await agent.text("read_file", { file_path: "flag.json" })).toBe('{"timedOut":true}');
  await ide.script("search_text", { reply: { items: Array(3000).fill({ filePath: "a.go" }), more: true } });
  expect(await agent.text("search_text", { q: "a" })).toMatch(/^INCOMPLETE: /);
});

test("builds and runs get a long time-out unless the agent gave one, and report progress", async () => {
  const box = sandbox({ config });
  const ide = await startIde(box, { projects: [box.files("shop")] });
  const agent = await box.agent({ cwd: "shop" });
  await untilServed(agent, "shop");
  await ide.script("build_project", { progress: ["compiling"], until: box.path("go") });
  const build = agent.call("build_project", {}, { progressToken: "p" });
  await until("progress arrives", () => JSON.stringify(agent.received).includes("compiling"));
  box.files(".", { go: "" });
  expect(textOf(await build)).toContain("isSuccess");
  await agent.call("execute_run_configuration", { configurationName: "All tests", timeout: null });
  await agent.call("execute_run_configuration", { configurationName: "All tests", timeout: 5 });
  await agent.call("get_file_problems", { filePath: "a.go" });
  expect(ide.calls().map(({ input }) => input.timeout)).toEqual([1_800_000, 1_800_000, 5, undefined]);
});

test("rig asks before a command exactly when the IDE does not", async () => {
  const box = sandbox();
  const ide = await startIde(box, { projects: [box.files("shop")] });
  const agent = await box.agent({ cwd: "shop" });
  await untilServed(agent, "shop");
  expect(await agent.text("execute_terminal_command", { command: "make" })).toContain("ran make");
  agent.send("tools/call", { name: "execute_tool", arguments: { command: "get_repositories" } });
  ide.saveMcpSettings({ enableBraveMode: true });
  agent.send("tools/call", { name: "execute_terminal_command", arguments: { command: "make clean" } });
  await until("both wait for review", async () => {
    const waiting = JSON.stringify(await box.rigctlJson(["review"]));
    return waiting.includes("execute_tool") && waiting.includes("make clean");
  });
  expect(ide.calls()).toHaveLength(1);
});

test("tools are classed by what they do, also where the IDE does not say", async () => {
  const box = sandbox({ config });
  const extraTools = Object.entries({
    xdebug_get_stack: "",
    xdebug_set_breakpoint: "",
    runNotebookCell: "file_path* cell_id",
    compile_inspection_kts: "inspectionKtsCode*",
    jvm_debug_set_method_breakpoint: "classPattern* methodName* condition logExpression",
    unheard_of: "codeStyle description",
    list_projects: "",
  });
  await startIde(box, { version: "2025.3", projects: [box.files("shop")], extraTools });
  const agent = await box.agent();
  await agent.untilListed("unheard_of");
  const classes = Object.fromEntries(
    (await agent.tools()).map(({ name, annotations }) => [
      name,
      annotations.readOnlyHint ? "read" : annotations.destructiveHint ? "execute" : "edit",
    ]),
  );
  expect(classes).toMatchObject({
    get_run_configurations: "read",
    xdebug_get_stack: "read",
    replace_text_in_file: "edit",
    unheard_of: "edit",
    execute_terminal_command: "execute",
    xdebug_set_breakpoint: "execute",
    runNotebookCell: "execute",
    compile_inspection_kts: "execute",
    jvm_debug_set_method_breakpoint: "execute",
  });
  expect(classes.jetbrains_list_projects).toBeUndefined();
});

test.each([[["execute_tool"]], [["search_text"]]])(
  "projects are found when the user leaves only %s",
  async (onlyTools) => {
    const box = sandbox({ config });
    const ide = await startIde(box, { projects: [box.files("shop")], onlyTools });
    await untilServed(await box.agent(), "shop");
    expect(ide.calls()).toEqual([]);
  },
);

test("a session outlives the time in which the IDE wants its GET stream", async () => {
  const box = sandbox({ config });
  const ide = await startIde(box, { projects: [box.files("shop")], streamWithinMs: 1500 });
  const agent = await box.agent({ cwd: "shop" });
  await untilServed(agent, "shop");
  await ide.script("get_repositories", { delayMs: 1700 });
  await agent.call("get_repositories");
  expect(await agent.json("get_project_modules")).toEqual({ modules: [{ name: "shop" }] });
  expect(ide.events("session")).toHaveLength(1);
});

test("an agent that starts while the IDE is down has its tools, and can use them once it is up", async () => {
  const box = sandbox({ config: { ...config, ideWaitMs: 30_000 } });
  const ide = await installIde(box, { movingPort: true }).start([box.repository("shop")]);
  const first = await box.agent();
  await first.untilListed("build_project");
  await ide.quit();
  await untilServed(first, "shop", 0);
  await first.close();
  await box.killDaemon();

  const agent = await box.agent({ cwd: "shop" });
  expect(await agent.toolNames()).toContain("build_project");
  const build = agent.json("build_project");
  await ide.start();
  expect(await build).toMatchObject({ isSuccess: true });
});
