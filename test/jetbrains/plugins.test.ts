import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { ideBackends, startIde, untilServed } from "../support/jetbrains.ts";
import { until } from "../support/until.ts";

const config = { policy: { preset: "never_ask" }, ideWaitMs: 300 };
const SOURCE = { "a.go": "func pay() {}\npay()\n" };

test("four servers in one IDE stand behind one name, and each tool is listed once", async () => {
  const box = sandbox({ config });
  const projects = [box.files("shop", SOURCE), box.files("blog", SOURCE)];
  const ide = await startIde(box, { steroid: "bridge", index: true, debugger: true, projects });
  const agent = await box.agent({ cwd: "shop" });
  await untilServed(agent, "blog", 4);
  const tools = await agent.tools();
  expect(tools.filter(({ name }) => name === "execute_run_configuration")).toHaveLength(1);
  expect(JSON.stringify(tools)).not.toMatch(/project_path|ide_open_project/);

  const blog = { project_name: "blog:goland" };
  const { usages } = await agent.json("ide_find_references", { ...blog, file: "a.go", line: 1, column: 6 });
  expect(usages).toMatchObject([{ file: "a.go", line: 2 }]);
  await agent.call("evaluate_expression", { expression: "1" });
  await agent.call("execute_run_configuration", { ...blog, name: "app" });
  await agent.call("execute_run_configuration", { ...blog, configurationName: "app" });
  expect(ide.calls().map(({ server, project }) => [server, project])).toEqual([
    ["index", projects[1]],
    ["index", projects[1]],
    ["debugger", projects[0]],
    ["debugger", projects[1]],
    ["built-in", projects[1]],
  ]);
  expect(ide.calls()[0].name).toBe("ide_sync_files");
  expect(ide.events("alarm")).toEqual([]);
});

test.each([false, true])(
  "the plugins alone route too, and keep a closed project from the outer one (TOON: %s)",
  async (toon) => {
    const box = sandbox({ config });
    const projects = [box.files("shop", { "module/a.go": "" }), box.files("shop/service", SOURCE)];
    const ide = await startIde(box, { mcp: false, index: true, debugger: true, toon, projects });
    const agent = await box.agent();
    await untilServed(agent, "service", 2);
    expect((await agent.json("list_projects")).total).toBe(2);
    const rename = (newName) =>
      agent.text("ide_refactor_rename", { project_name: "service", file: "a.go", line: 1, column: 6, newName });
    await rename("buy");
    await ide.close(projects[1]);
    expect(await rename("sell")).toMatch(/^Error .*did not run/s);
    expect(box.read("shop/service/a.go")).toBe("func buy() {}\nbuy()\n");
    expect(ide.calls().filter(({ name }) => name !== "ide_sync_files")).toMatchObject([{ project: projects[1] }]);
  },
);

test.each(["before", "during"])(
  "a project that closes %s a call is not mistaken for the module of another",
  async (when) => {
    const box = sandbox({ config });
    const [app, library] = [box.files("app", SOURCE), box.files("library", SOURCE)];
    const modules = { [app]: [library] };
    const ide = await startIde(box, { mcp: false, index: true, projects: [app, library], modules });
    const agent = await box.agent();
    await untilServed(agent, "library");
    const rename = () =>
      agent.text("ide_refactor_rename", { project_name: "library", file: "a.go", line: 1, column: 6, newName: "buy" });
    if (when === "before") {
      await ide.close(library);
      expect(await rename()).toMatch(/^Error .*did not run/s);
    } else {
      await ide.script("ide_sync_files", { until: box.path("go") });
      const answer = rename();
      await ide.untilCalled("ide_sync_files");
      await ide.close(library);
      box.files(".", { go: "" });
      expect(await answer).toMatch(/^Error .*did not run/s);
    }
    expect(box.read("app/a.go")).toBe(SOURCE["a.go"]);
  },
);

async function withIndexPlugin(options = {}) {
  const box = sandbox({ config });
  const ide = await startIde(box, { mcp: false, index: true, projects: [box.files("shop", SOURCE)], ...options });
  const agent = await box.agent({ cwd: "shop" });
  await untilServed(agent, "shop", options.debugger ? 2 : 1);
  return { box, ide, agent, called: () => ide.calls().map(({ name }) => name) };
}

const REPLACE = ["ide_replace_text_in_file", { file: "a.go", searchText: "pay", replaceText: "buy" }];

test("the plugins are found on their default ports, which no file holds", async () => {
  const { agent } = await withIndexPlugin({ debugger: true, defaultPorts: true });
  expect(await agent.json("ide_index_status")).toEqual({ isDumbMode: false });
  expect(await agent.json("list_debug_sessions")).toEqual({ sessions: [] });
});

test("the index plugin looks at the disk before any tool that works on files, and none runs if it cannot", async () => {
  const { ide, agent, called } = await withIndexPlugin();
  await agent.call("ide_index_status");
  await agent.call(...REPLACE);
  await agent.call("ide_symbol_info", { file: "a.go", line: 1, column: 6 });
  expect(called()).toEqual(["ide_index_status", "ide_sync_files", REPLACE[0], "ide_sync_files", "ide_symbol_info"]);
  await ide.script("ide_sync_files", { result: { content: [{ type: "text", text: "VFS is busy" }], isError: true } });
  expect(await agent.text(...REPLACE)).toMatch(/VFS is busy.*did not run/s);
  expect(ide.calls(REPLACE[0])).toHaveLength(1);
});

test.each(["ends", "crashes"])(
  "an edit whose agent leaves during that look is dropped when the look %s",
  async (how) => {
    const { box, ide, agent, called } = await withIndexPlugin();
    await ide.script("ide_sync_files", { until: box.path("go") });
    agent.call(...REPLACE).catch(() => {});
    await ide.untilCalled("ide_sync_files");
    await agent.close();
    await until("it has left", async () => (await box.rigctlJson(["status"])).agents.length === 0);
    if (how === "crashes") await ide.kill();
    box.files(".", { go: "" });
    const entry = await until("the call has ended", async () => {
      return (await box.rigctlJson(["log", "--tool", REPLACE[0]])).entries[0];
    });
    expect([entry.outcome, called()]).toEqual(["cancelled", ["ide_sync_files"]]);
    expect(ide.events("start")).toHaveLength(1);
  },
);

test("the index plugin's partial checks start with INCOMPLETE, in either of its formats", async () => {
  const { ide, agent } = await withIndexPlugin();
  const tools = await agent.tools();
  for (const name of ["ide_project_diagnostics", "ide_symbol_info"])
    expect(tools.find((tool) => tool.name === name).annotations.readOnlyHint).toBe(true);
  for (const [reply, isPartial] of [
    [{ complete: true, problems: [] }, false],
    [{ complete: false, problems: [] }, true],
    ["complete: false\nproblems[0]:", true],
    ["problems[0]:\nanalysisTimedOut: false", false],
    ["problems[0]:\nanalysisTimedOut: true", true],
  ]) {
    await ide.script("ide_project_diagnostics", { reply });
    expect([reply, (await agent.text("ide_project_diagnostics")).startsWith("INCOMPLETE: ")]).toEqual([
      reply,
      isPartial,
    ]);
  }
});

test("a tool that the user switches on in a plugin shows, though the plugin announces nothing", async () => {
  const box = sandbox({ config });
  const ide = await startIde(box, { mcp: false, index: true, projects: [box.files("shop")] });
  await ide.set({ disabledTool: "ide_symbol_info" });
  const agent = await box.agent();
  await agent.untilListed("ide_index_status");
  expect(await agent.toolNames()).not.toContain("ide_symbol_info");
  await ide.set({ disabledTool: "" });
  await agent.untilListed("ide_symbol_info");
});

const ENDPOINTS = [
  ["builtIn", { version: "2025.3" }, "/sse", "get_project_modules", {}],
  ["builtIn", { version: "2026.2" }, "/stream", "get_project_modules", {}],
  ["steroid", { steroid: "flat" }, "/mcp", "steroid_execute_code", { code: "x", task_id: "t", reason: "r" }],
  ["index", { index: true }, "/index-mcp/streamable-http", "ide_index_status", {}],
  ["debugger", { debugger: true }, "/debugger-mcp/streamable-http", "list_debug_sessions", {}],
];

test.each(ENDPOINTS)(
  "an endpoint that is an IDE's %s server joins the routing (%o)",
  async (server, options, path, tool, input) => {
    const box = sandbox();
    const projects = [box.files("shop"), box.files("blog")];
    // No file in the usual places leads to this IDE.
    const ide = await startIde(box, { ...options, configFolder: box.path("elsewhere"), projects });
    rmSync(box.path(`.${ide.pid}.mcp-steroid`), { force: true });
    const url = `http://localhost:${(await ide.ports())[server]}${path}`;
    box.configure({ ...config, endpoints: [{ id: "mine", url }] });
    const agent = await box.agent();
    await untilServed(agent, "blog");
    expect((await agent.toolNames()).filter((name) => name.startsWith("mine__"))).toEqual([]);
    await agent.call(tool, { ...input, project_name: "blog" });
    expect(ide.calls().map(({ project }) => project)).toEqual([projects[1]]);
    await ide.close(projects[1]);
    await untilServed(agent, "blog", 0);
    await ide.kill();
    await untilServed(agent, "shop", 0);
  },
);

test("an endpoint with the IDE's own header for one project still reaches the others", async () => {
  const box = sandbox();
  const projects = [box.files("shop"), box.files("blog")];
  const ide = await startIde(box, { configFolder: box.path("elsewhere"), projects });
  const url = `http://127.0.0.1:${(await ide.ports()).builtIn}/stream`;
  box.configure({ endpoints: [{ id: "mine", url, headers: { IJ_MCP_SERVER_PROJECT_PATH: projects[0] } }] });
  const agent = await box.agent();
  await untilServed(agent, "blog");
  expect(await agent.json("get_project_modules", { project_name: "blog" })).toEqual({ modules: [{ name: "blog" }] });
});

test("an endpoint for a server that discovery finds too is listed once", async () => {
  const box = sandbox();
  const ide = await startIde(box, { projects: [box.files("shop")] });
  box.configure({ endpoints: [{ id: "mine", url: `http://127.0.0.1:${(await ide.ports()).builtIn}/stream` }] });
  const agent = await box.agent();
  await until("the endpoint has connected", async () =>
    /ready|connected|adopted/i.test((await box.rigctl(["endpoint", "list"])).stdout),
  );
  await untilServed(agent, "shop");
  expect(ide.events("session")).toHaveLength(2);
  expect(await ideBackends(agent, "shop")).toHaveLength(1);
});

test("an endpoint whose projects are on another disk stays an ordinary endpoint", async () => {
  const box = sandbox();
  const shop = box.files("shop");
  const ide = await startIde(box, { configFolder: box.path("elsewhere"), projects: [shop] });
  rmSync(shop, { recursive: true });
  box.configure({ endpoints: [{ id: "box", url: `http://127.0.0.1:${(await ide.ports()).builtIn}/stream` }] });
  await (await box.agent()).untilListed("box__build_project");
});
