import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, utimesSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { ideBackends, installIde, startIde, untilServed } from "../support/jetbrains.ts";
import { kill } from "../support/processes.ts";
import { untilWaiting } from "../support/review.ts";
import { until } from "../support/until.ts";

const config = { policy: { preset: "never_ask" }, ideWaitMs: 300 };

/** Those about IDEs that run. Installations have problems of their own. */
async function problemsOf(agent) {
  return (await agent.json("list_projects")).problems.filter(({ code }) => /^(mcp_|ide_(too|not))/.test(code));
}

const untilProblem = (agent, wanted) =>
  until(`${wanted} is reported`, async () => (await problemsOf(agent)).find(({ code }) => code === wanted));

const lastIde = (box, name) =>
  JSON.parse(box.read(".rig/state/registry.json")).projects.find((project) => project.name === name).lastIde;

describe("finding IDEs", () => {
  test("two that share a default port, started after the agent, each keep their own projects", async () => {
    const box = sandbox({ config });
    const agent = await box.agent();
    const options = { version: "2025.3", mcp: { mcpServerPort: undefined } };
    const rubymine = await startIde(box, { ...options, product: "rubymine", projects: [box.files("shop")] });
    const webstorm = await startIde(box, { ...options, product: "webstorm", projects: [box.files("blog")] });
    await Promise.all([untilServed(agent, "shop"), untilServed(agent, "blog")]);
    for (const project_name of ["shop", "blog"]) await agent.call("get_project_modules", { project_name });
    expect([rubymine, webstorm].map((ide) => ide.calls().map(({ project }) => project))).toEqual([
      [box.path("shop")],
      [box.path("blog")],
    ]);
    expect([...rubymine.events("alarm"), ...webstorm.events("alarm")]).toEqual([]);
  });

  test("a second instance with its own config folder is asked with its own token", async () => {
    const box = sandbox({ config });
    const first = await startIde(box, { version: "2027.1", projects: [box.files("shop")] });
    const own = { version: "2027.1", folder: "second", configFolder: box.path("second-config") };
    const second = await startIde(box, { ...own, projects: [box.files("blog")] });
    const agent = await box.agent();
    await Promise.all([untilServed(agent, "shop"), untilServed(agent, "blog")]);
    expect([...first.events("alarm"), ...second.events("alarm")]).toEqual([]);
  });

  test.each([
    ["idea.properties", `# moved\r\nidea.config.path = \${user.home}/moved\r\n`],
    [".config/JetBrains/GoLand2026.2/idea.properties", '\uFEFFa=b\ridea.config.path="~/moved"'],
    [".config/JetBrains/GoLand2026.2/goland64.vmoptions", "-Xmx4g\n-Didea.config.path=HOME/moved/\n"],
  ])("a config folder that %s has moved", async (file, text) => {
    const box = sandbox({ config });
    box.files(".", { [file]: text.replace("HOME", box.home) });
    await startIde(box, { configFolder: box.path("moved"), projects: [box.files("shop")] });
    await untilServed(await box.agent(), "shop");
  });

  test("an IDE that another one started from a plugin's project, with the first one's variables", async () => {
    const box = sandbox({ config });
    const outer = await startIde(box, { product: "idea", version: "2027.1", projects: [box.files("plugin")] });
    const configFolder = box.path("plugin/build/idea-sandbox/GO-2026.2/config");
    const env = {
      IJ_MCP_SERVER_PORT: String((await outer.ports()).builtIn),
      IJ_MCP_SERVER_PROJECT_PATH: box.path("plugin"),
    };
    const inner = await installIde(box, { configFolder }).start([box.files("shop")], { env });
    const agent = await box.agent();
    await untilServed(agent, "shop");
    await agent.call("get_project_modules", { project_name: "shop" });
    expect([outer.calls().length, inner.calls().length]).toEqual([0, 1]);
  });

  test("a server forced on at a port that no file holds", async () => {
    const box = sandbox({ config });
    const ide = installIde(box, { mcp: false });
    const env = {
      IJ_JAVA_OPTIONS: `-Didea.mcp.server.force.enable=true -Didea.mcp.server.force.port=${ide.firstPort}`,
    };
    await ide.start([box.files("shop")], { env });
    await untilServed(await box.agent(), "shop");
  });

  test.each([[false], [{ mcpServerPort: undefined }]])(
    "a headless one at the port on its command line, where nobody but rig can ask before a command (settings: %o)",
    async (mcp) => {
      const box = sandbox();
      const ide = installIde(box, { mcp });
      await ide.start([], { args: ["mcpServer", `--project=${box.files("shop")}`, `--port=${ide.firstPort}`] });
      const agent = await box.agent({ cwd: "shop" });
      await untilServed(agent, "shop");
      agent.send("tools/call", { name: "execute_terminal_command", arguments: { command: "make" } });
      expect(await untilWaiting(box)).toMatchObject([{ code: "make" }]);
      expect([ide.calls(), ide.events("alarm")]).toEqual([[], []]);
    },
  );

  test("one whose files seem older than its process, because the clock was set", async () => {
    const box = sandbox({ config });
    const ide = await startIde(box, { steroid: "text", projects: [box.files("shop")] });
    for (const file of [join(ide.folders.config, ".lock"), box.path(`.${ide.pid}.mcp-steroid`)]) {
      utimesSync(file, new Date(2020, 0), new Date(2020, 0));
    }
    await untilServed(await box.agent(), "shop", 2);
  });

  test("one on its welcome screen is no problem, and is found when it opens a project", async () => {
    const box = sandbox({ config });
    const ide = await startIde(box);
    const agent = await box.agent();
    expect(await problemsOf(agent)).toEqual([]);
    await ide.open(box.files("shop"));
    await untilServed(agent, "shop");
  });
});

describe("an IDE that cannot serve", () => {
  test.each([
    ["ide_too_old", { version: "2025.1" }, /2025\.2/],
    ["mcp_server_off", { mcp: false }, /Settings \| Tools \| MCP Server.*rigctl provision goland/],
    ["mcp_server_off", { mcp: { enableMcpServer: undefined, consent: "DENIED" } }, /MCP Server\.$/],
    ["mcp_consent_pending", { version: "2026.3", mcp: { enabledByFreshInstallPolicy: true } }, /off and on/],
    ["mcp_plugin_disabled", {}, /Plugins/],
  ])("shows as %s, with the step that mends it", async (code, options, mend) => {
    const box = sandbox({ config });
    const ide = installIde(box, options);
    if (code === "mcp_plugin_disabled")
      box.files(ide.folders.config, { "disabled_plugins.txt": "a.b\r\ncom.intellij.mcpServer\r\n" });
    await ide.start([box.files("shop")]);
    const agent = await box.agent();
    const problem = await untilProblem(agent, code);
    expect(problem.mend).toMatch(mend);
    expect((await box.rigctl(["status"])).stdout).toContain(problem.message);
    expect([...ide.events("alarm"), ...ide.events("session")]).toEqual([]);
    await ide.quit();
    expect(await problemsOf(agent)).toEqual([]);
  });

  test("its server is picked up when the user switches it on, and dropped when they switch it off", async () => {
    const box = sandbox({ config });
    const ide = await startIde(box, { mcp: false, projects: [box.files("shop")] });
    const agent = await box.agent();
    await untilProblem(agent, "mcp_server_off");
    ide.saveMcpSettings();
    await ide.command("startBuiltIn");
    await untilServed(agent, "shop");
    expect(await problemsOf(agent)).toEqual([]);
    ide.saveMcpSettings({ enableMcpServer: undefined });
    await ide.command("stopBuiltIn");
    await untilServed(agent, "shop", 0);
    await untilProblem(agent, "mcp_server_off");
  });

  test("a server that is on and does not listen is reported, and one that then does is found", async () => {
    const box = sandbox({ config });
    const ide = await startIde(box, { version: "2026.3", projects: [box.files("shop")] });
    await ide.command("stopBuiltIn");
    const agent = await box.agent();
    await untilProblem(agent, "mcp_server_not_found");
    await ide.command("startBuiltIn");
    await untilServed(agent, "shop");
    expect([await problemsOf(agent), ide.events("alarm")]).toEqual([[], []]);
  });

  test("a token that it rejects is tried once, and again only when the file changes", async () => {
    const box = sandbox({ config });
    const ide = await startIde(box, { version: "2027.1", projects: [box.files("shop")] });
    const token = box.read(ide.folders.config, "global_mcp_server_token.txt");
    box.files(ide.folders.config, { "global_mcp_server_token.txt": "wrong" });
    const agent = await box.agent();
    await untilProblem(agent, "mcp_server_refused");
    for (const project_name of ["a", "b", "c"]) await agent.call("outline", { project_name, file: "forces a scan" });
    box.files(ide.folders.config, { "global_mcp_server_token.txt": token });
    await untilServed(agent, "shop");
    expect(ide.events("alarm")).toHaveLength(1);
  });
});

test("half-written, stale and foreign files, reused pids and others' ports cause no error and no request", async () => {
  const box = sandbox({ config });
  let knocks = 0;
  const bystander = createServer((socket) => socket.destroy(void knocks++));
  await once(bystander.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => bystander.close());
  const { port } = bystander.address();
  const live = await startIde(box, { product: "idea", version: "2027.1", projects: [box.files("shop")] });
  const { discovery } = live.folders;
  const stale = (product, lock) => {
    const { folders } = installIde(box, { product, mcp: { mcpServerPort: port } });
    return join(box.files(folders.config, { ".lock": String(lock) }), ".lock");
  };
  // This test's own process stands for one that took over a pid, and that has the port.
  stale("goland", process.pid);
  stale("clion", 2 ** 22 + 5);
  stale("rider", "-1");
  utimesSync(stale("pycharm", live.pid), new Date(2020, 0), new Date(2020, 0));
  const instance = {
    pid: process.pid,
    paths: { installDir: live.folder },
    properties: { openProjectPaths: [box.files("ghost")] },
  };
  box.files(discovery, {
    [`${process.pid}-ide-instance.json`]: JSON.stringify(instance),
    "7-ide-instance.json": '{"pid": 7, "pa',
  });
  const marker = (pid, host) => JSON.stringify({ pid, mcpSteroidServer: { mcpUrl: `http://${host}:${port}/mcp` } });
  box.files(".mcp-steroid/markers", {
    [`${process.pid}.mcp-steroid`]: marker(process.pid, "localhost"),
    [`${live.pid}.mcp-steroid`]: marker(live.pid, "127.0.0.1"),
    "8.mcp-steroid": "",
    "9.mcp-steroid/is-a-folder": "",
  });
  execFileSync("mkfifo", [box.path(".10.mcp-steroid")]);

  const agent = await box.agent();
  await untilServed(agent, "shop");
  const { projects } = await agent.json("list_projects");
  expect(projects.map(({ project_name }) => project_name)).toEqual(["shop"]);
  expect(await ideBackends(agent, "shop")).toMatchObject([{ product: "IntelliJ IDEA 2027.1" }]);
  expect(await problemsOf(agent)).toEqual([]);
  expect([knocks, live.events("alarm")]).toEqual([0, []]);
});

describe("an IDE's fate", () => {
  test.each([
    ["kill", "crashed", { version: "2025.3" }],
    ["quit", "quit", { version: "2025.3" }],
    ["kill", "crashed", { version: "2026.3", steroid: "bridge" }],
    ["quit", "quit", { version: "2026.3", steroid: "bridge" }],
  ])("%s is recorded as %s, also while no agent is connected (%o)", async (end, departure, options) => {
    const box = sandbox({ config });
    const ide = await startIde(box, { ...options, projects: [box.files("shop")] });
    const agent = await box.agent();
    await untilServed(agent, "shop", options.steroid ? 2 : 1);
    await agent.close();
    await ide[end]();
    expect(existsSync(join(ide.folders.config, ".lock"))).toBe(end === "kill");
    expect(await until("it is seen to go", () => lastIde(box, "shop").departure)).toBe(departure);
  });

  test("a read that a crash cuts short is answered after the restart, on another port, and an edit is not repeated", async () => {
    const box = sandbox({ config: { ...config, ideWaitMs: 30_000, ides: { autoLaunch: false } } });
    const ide = await startIde(box, { version: "2027.1", movingPort: true, projects: [box.files("shop")] });
    const agent = await box.agent({ cwd: "shop" });
    await untilServed(agent, "shop");
    const before = await ide.ports();
    for (const tool of ["get_project_modules", "create_new_file"]) await ide.script(tool, { until: box.path("go") });
    const calls = [agent.text("get_project_modules"), agent.text("create_new_file", { pathInProject: "a" })];
    await until("both run", () => ide.calls().length === 2);
    await ide.kill();
    box.files(".", { go: "" });
    await ide.start();
    expect(await Promise.all(calls)).toEqual([
      expect.stringContaining("modules"),
      expect.stringContaining("[outcome_unknown]"),
    ]);
    expect(ide.calls("create_new_file")).toHaveLength(1);
    expect((await ide.ports()).builtIn).not.toBe(before.builtIn);
  });

  test("a hung IDE holds up no other, shows as lost, and serves again when it wakes", async () => {
    const box = sandbox({ config });
    const hung = await startIde(box, { projects: [box.files("shop")] });
    const hungFromTheStart = await startIde(box, {
      product: "rider",
      version: "2026.3",
      projects: [box.files("game")],
    });
    const other = await startIde(box, { product: "idea" });
    hungFromTheStart.hang();
    const agent = await box.agent();
    await untilServed(agent, "shop");
    expect(await ideBackends(agent, "game")).toMatchObject([{ state: "starting" }]);
    hung.hang();
    await other.open(box.files("blog"));
    expect(await agent.json("get_project_modules", { project_name: "blog" })).toEqual({ modules: [{ name: "blog" }] });
    await until("it is lost", async () => (await ideBackends(agent, "shop"))[0].state === "lost");
    await untilProblem(agent, "ide_not_answering");
    expect(await agent.text("create_new_file", { project_name: "shop", pathInProject: "a" })).toMatch(
      /^Error \[backend_unavailable\].*\nThe call did not run/,
    );
    hung.resume();
    hungFromTheStart.resume();
    await Promise.all([untilServed(agent, "shop"), untilServed(agent, "game")]);
    expect(await problemsOf(agent)).toEqual([]);
  });

  test("after the machine has slept, a question that timed out meanwhile is asked again before the IDE counts as lost", async () => {
    const box = sandbox({ config });
    const ide = await startIde(box, { projects: [box.files("shop")] });
    const agent = await box.agent({ cwd: "shop" });
    await untilServed(agent, "shop");
    const [daemon] = box.daemonPids();
    ide.hang();
    // Nothing shows when a question is out, or when its time is up, so these two waits go by the clock.
    await sleep(1200);
    kill(daemon, "SIGSTOP");
    await sleep(4200);
    kill(daemon, "SIGCONT");
    expect(await ideBackends(agent, "shop")).toMatchObject([{ state: "ready" }]);
    ide.resume();
    expect(await agent.json("get_project_modules")).toEqual({ modules: [{ name: "shop" }] });
  });
});

test("nothing polls while nobody is connected, nor where a file tells", async () => {
  const box = sandbox({ config });
  const polled = await startIde(box, { projects: [box.files("shop")] });
  const watched = await startIde(box, {
    product: "idea",
    version: "2026.3",
    index: true,
    projects: [box.files("blog")],
  });
  const polls = (ide) => ide.events("refused").length;
  const agent = await box.agent();
  await Promise.all([untilServed(agent, "shop"), untilServed(agent, "blog", 2)]);
  const before = [polls(polled), polls(watched)];
  await until("three more polls", () => polls(polled) >= before[0] + 3);
  expect(polls(watched) - before[1]).toBeLessThan(2);
  await agent.close();
  await until(
    "the polls have stopped",
    async () => {
      const seen = polls(polled);
      await sleep(2200);
      return polls(polled) === seen;
    },
    10_000,
  );
  expect(box.daemonPids()).toHaveLength(1);
});
