import { describe, expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { ideBackends, startIde, untilServed } from "../support/jetbrains.ts";
import { until } from "../support/until.ts";

const config = { policy: { preset: "never_ask" }, ideWaitMs: 300 };
const task = { task_id: "t", reason: "test" };
const ARTICLE = "mcp-steroid://prompt/skill";

describe.each(["text", "flat", "bridge", "plus"])("with the %s marker", (steroid) => {
  const isNew = steroid === "bridge" || steroid === "plus";

  test("every tool works by our project_name, with progress, beside the IDE's own server", async () => {
    const box = sandbox({ config });
    const main = box.repository("shop");
    const fix = box.worktree("shop", "fix");
    const ide = await startIde(box, { steroid, projects: [main, fix] });
    const agent = await box.agent();
    await untilServed(agent, "shop@fix", 2);
    expect((await ideBackends(agent, "shop")).map(({ name, kind, product }) => [name, kind, product]).sort()).toEqual([
      ["goland", "jetbrains", "GoLand 2026.2"],
      ["goland", "steroid", "GoLand 2026.2 (MCP Steroid)"],
    ]);
    const ours = { project_name: "shop@fix" };

    await ide.script("steroid_execute_code", { progress: ["compiling the script"], until: box.path("go") });
    const script = agent.call("steroid_execute_code", { ...ours, ...task, code: "x" }, { progressToken: 1 });
    await until("progress arrives", () => JSON.stringify(agent.received).includes("compiling the script"));
    box.files(".", { go: "" });
    expect((await script).content[0].text).toContain(`ran x in ${fix}`);

    const { windows } = await agent.json("steroid_list_windows", ours);
    expect(windows.map((window) => window.project_name ?? window.projectName)).toEqual(["shop", "shop@fix"]);
    const screenshot = await agent.call("steroid_take_screenshot", { ...ours, ...task });
    expect(screenshot.content.map(({ type }) => type)).toEqual(["text", "image", "text"]);
    const target = isNew ? { window_id: windows[1].windowId } : { screenshot_execution_id: "eid" };
    await agent.call("steroid_input", { ...ours, ...task, ...target, sequence: "press:ESC" });
    await agent.call("steroid_execute_feedback", { ...ours, task_id: "t", success_rating: 1, explanation: "fine" });
    await agent.call(
      ...(isNew
        ? ["steroid_fetch_resource", { ...ours, uri: ARTICLE }]
        : ["steroid_action_discovery", { ...ours, file_path: "a" }]),
    );
    expect(ide.calls().map(({ project }) => project)).toEqual(Array(5).fill(fix));

    expect((await agent.request("resources/read", { uri: ARTICLE })).contents[0].text).toBe(`The article ${ARTICLE}`);
    expect((await agent.request("resources/list")).resources).toHaveLength(isNew ? 0 : 1);
    expect(ide.events("alarm")).toEqual([]);
  });

  test("two projects with one name in the IDE are told apart, or else neither gets a call", async () => {
    const box = sandbox({ config });
    const [first, second] = [box.files("home/shop"), box.files("work/shop")];
    const ide = await startIde(box, { steroid, projects: [first] });
    const agent = await box.agent();
    await untilServed(agent, "shop", 2);
    await ide.open(second);
    const run = (project_name) => agent.text("steroid_execute_code", { project_name, ...task, code: "x" });
    const answers = [await run(first), await untilServed(agent, "shop~work", 2).then(() => run(second))];
    if (isNew) {
      expect(ide.calls().map(({ project }) => project)).toEqual([first, second]);
      return;
    }
    for (const answer of answers) expect(answer).toMatch(/^Error \[ambiguous_project\].*cannot tell/);
    expect(ide.calls()).toEqual([]);
    expect((await agent.json("list_projects")).problems).toMatchObject([{ code: "steroid_same_name" }]);
    expect(await agent.json("get_project_modules", { project_name: second })).toEqual({ modules: [{ name: "shop" }] });
  });
});

async function steroidOnly(options = {}) {
  const box = sandbox({ config });
  const shop = box.files("shop");
  const ide = await startIde(box, { steroid: "bridge", mcp: false, projects: [shop], ...options });
  const agent = await box.agent({ cwd: shop });
  await untilServed(agent, "shop");
  const run = () => agent.text("steroid_execute_code", { ...task, code: "x" });
  return { box, shop, ide, agent, run };
}

test("its own tool for opening, which would trust any folder, cannot be reached", async () => {
  const { box, ide, agent } = await steroidOnly();
  const input = { project_path: box.files("stranger"), ...task, trust_project: true };
  expect((await agent.toolNames()).filter((name) => /_(open_project|list_projects)/.test(name))).toEqual([]);
  expect(await agent.text("steroid_open_project", input)).toContain("Error [unknown_tool]");
  expect(await agent.text("call_ide_tool", { tool: "steroid_open_project", arguments: input })).toContain("Error [");
  expect(ide.calls()).toEqual([]);
});

test("it is dialled where it listens, although its marker says localhost, which may be ::1", async () => {
  const { ide } = await steroidOnly();
  expect(ide.events("session")).toMatchObject([{ host: `127.0.0.1:${(await ide.ports()).steroid}` }]);
});

test("a session that it replaces is taken over, and without a bridge calls go through /mcp", async () => {
  const { ide, run } = await steroidOnly({ steroid: "text", noBridge: true });
  await ide.set({ forgetSessions: true });
  for (const _time of [1, 2, 3]) expect(await run()).toContain("ran x");
  expect(ide.calls()).toHaveLength(3);
  // Two polls may be on their way when the session goes.
  expect(ide.events("session").filter(({ replaced }) => replaced).length).toBeOneOf([1, 2, 3]);
});

test("a port that moves under the same pid is followed", async () => {
  const { box, ide, run } = await steroidOnly({ steroid: "plus" });
  box.configure({ ...config, ideWaitMs: 30_000 });
  await ide.command("startSteroid");
  await until("it has connected again", () => ide.events("session").length === 2);
  await until("it serves", async () => (await run()).includes("ran x"));
  expect(ide.calls()).toHaveLength(1);
});

test("a dead IDE's port that another has taken gets none of its calls", async () => {
  const { box, ide, agent } = await steroidOnly({ steroid: "text" });
  const { steroid: steroidPort } = await ide.ports();
  await agent.close();
  ide.configure({ failWith: { code: 1, output: "it stays down" } });
  await ide.kill();
  const projects = [box.files("other/shop")];
  const other = await startIde(box, { product: "idea", steroid: "text", mcp: false, steroidPort, projects });
  const { stdout, stderr } = await box.rigctl([
    "call",
    "steroid_execute_code",
    "--project",
    "shop",
    "code=x",
    "task_id=t",
    "reason=r",
  ]);
  expect(stdout + stderr).toContain("did not run");
  expect([...other.calls(), ...other.events("alarm")]).toEqual([]);
});

test("an error that quotes its own names has ours, and keeps the id of its run", async () => {
  const { ide, run } = await steroidOnly();
  await run();
  const theirs = ide.calls()[0].input.project_name;
  const text = `execution_id: eid-${theirs}-t\nERROR: '${theirs}' is busy; see steroid_list_projects`;
  await ide.script("steroid_execute_code", { result: { content: [{ type: "text", text }], isError: true } });
  expect(await run()).toBe(`execution_id: eid-${theirs}-t\nERROR: 'shop' is busy; see list_projects`);
});

test("a script is never run twice, whatever it prints and however it ends", async () => {
  const { box, ide, agent, run } = await steroidOnly();
  const result = { content: [{ type: "text", text: "ERROR: Project not found: x" }], isError: true };
  await ide.script("steroid_execute_code", { result });
  expect(await run()).toBe("ERROR: Project not found: x");
  await ide.script("steroid_execute_code", { result: { bridgeError: "it broke" } });
  expect(await run()).toMatch(/^Error \[backend_error\].*it broke\nThe call may or may not have run/);

  await ide.script("steroid_execute_code", { until: box.path("never") });
  const { id } = agent.send("tools/call", { name: "steroid_execute_code", arguments: { ...task, code: "y" } });
  await ide.untilCalled("steroid_execute_code", 3);
  agent.notify("notifications/cancelled", { requestId: id });
  await until("the script is cancelled", () => ide.events("cancelled").length === 1);

  const cut = run();
  await ide.untilCalled("steroid_execute_code", 4);
  await ide.kill();
  expect(await cut).toContain("Error [outcome_unknown]");
  expect(ide.calls()).toHaveLength(4);
});

test("its word that a project is being indexed holds for the IDE's other servers", async () => {
  const box = sandbox({ config });
  const shop = box.files("shop", { "a.go": "pay" });
  const ide = await startIde(box, { version: "2025.3", steroid: "text", projects: [shop] });
  const agent = await box.agent({ cwd: shop });
  await untilServed(agent, "shop", 2);
  await ide.set({ indexing: [shop] });
  await until("both index", async () => (await ideBackends(agent, "shop")).every(({ state }) => state === "indexing"));
  expect(await agent.text("search_in_files_by_text", { searchText: "pay" })).toMatch(/^INCOMPLETE: .*indexing/);
  expect(await agent.text("get_file_text_by_path", { pathInProject: "a.go" })).toBe("pay");
});
