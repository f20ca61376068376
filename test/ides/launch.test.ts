import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { settingsXml } from "../doubles/jetbrains/products.ts";
import { TestAgent, textOf } from "../support/agent.ts";
import { ideBackends, untilServed } from "../support/jetbrains.ts";
import { executable } from "../support/package.ts";
import { isAlive } from "../support/processes.ts";
import { rigctlTerminal } from "../support/pty.ts";
import { until } from "../support/until.ts";
import { DESKTOP, learnTools, readOptions, trust, withIdes } from "./support.ts";

const modules = (agent, project) => agent.text("get_project_modules", { project_name: project });
const answerFor = (name) => JSON.stringify({ modules: [{ name }] });

test("six callers cause one launch, which is provisioned first and passes no dialog", async () => {
  const { box, ide } = withIdes([{ dialogs: true, startMs: 500, mcp: { enableMcpServer: undefined } }]);
  const shop = box.repository("shop", { "go.mod": "" });
  await trust(box, shop);
  const worktree = box.worktree("shop", "fix");
  const agents = await Promise.all(Array.from({ length: 6 }, () => box.agent()));
  const answers = await Promise.all(agents.map((agent) => agent.text("open_project", { path: shop })));
  expect(answers.filter((text) => text.includes("project_name: shop"))).toHaveLength(6);
  expect(answers.join()).toContain(`Opened ${shop} in GoLand 2026.2, chosen because the project has go.mod.`);
  expect(answers.join()).toContain("Provisioned first: switch the MCP server on; open projects in a new window");
  expect(ide.events("launcher")).toHaveLength(1);
  expect(await agents[0].text("open_project", { path: "shop" })).toContain("is already open in GoLand");

  expect(await modules(agents[0], worktree)).toBe(answerFor("fix"));
  expect(await modules(agents[0], shop)).toBe(answerFor("shop"));
  expect(ide.events("start")).toHaveLength(1);
  expect([...ide.events("dialog"), ...ide.events("closed")]).toEqual([]);
});

test("different IDEs launch side by side, and two projects share one process", async () => {
  const { box, ides } = withIdes([{}, { product: "pycharm", startMs: 3_600_000 }]);
  const agent = await box.agent();
  agent.call("open_project", { path: box.files("slow"), ide: "pycharm" }).catch(() => {});
  await until("PyCharm is starting", () => ides[1].isRunning);
  const open = (name) => agent.text("open_project", { path: box.files(name), ide: "goland" });
  for (const answer of await Promise.all([open("a"), open("b")])) expect(answer).toContain("the caller asked for it");
  expect(ides[0].events("start")).toHaveLength(1);
  expect(ides[1].events("ready")).toEqual([]);
});

test("the IDE gets the login environment and the display of the agent's parent, and no secret", async () => {
  const { box, ide } = withIdes([{ needsDisplay: true }], { env: { SHELL: "/bin/sh" } });
  box.files(".", { ".profile": "echo welcome\nexport GOPATH=$HOME/go\n" });
  // Many clients pass their servers nothing but HOME, PATH and the like.
  const client = `env -u DISPLAY "$0" "$1"; exit`;
  const env = { ...DESKTOP, ANTHROPIC_API_KEY: "dummy", NODE_OPTIONS: "--no-warnings" };
  const agent = new TestAgent(box.spawn("sh", ["-c", client, process.execPath, executable("rig-mcp")], { env }));
  await agent.initialize();
  expect(await agent.text("open_project", { path: box.files("shop") })).toContain("Opened");
  const [{ env: given }] = ide.events("start");
  expect(given).toMatchObject({ ...DESKTOP, GOPATH: box.path("go"), HOME: box.home });
  expect(Object.keys(given).filter((name) => /ANTHROPIC|NODE_OPTIONS/.test(name))).toEqual([]);
});

test("under systemd the IDE gets a scope of its own and the manager's display", async () => {
  const { box, ide } = withIdes([{ needsDisplay: true }], { env: {} });
  const programs = {
    "systemd-run": `#!/bin/sh\necho "$@" >>"$HOME/scopes"\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n`,
    systemctl: `#!/bin/sh\necho "HOME=$HOME"\necho WAYLAND_DISPLAY=wayland-7\necho SECRET=1\n`,
  };
  box.files(".", { ".profile": "PATH=$HOME/bin:$PATH\n" });
  for (const name of Object.keys(programs)) chmodSync(join(box.files("bin", programs), name), 0o755);
  Object.assign(box.env, { SHELL: "/bin/sh", PATH: `${box.path("bin")}:${box.env.PATH}` });
  expect((await box.rigctl(["open", box.files("$HOME shop")])).stdout).toContain("Opened");
  const scoped = `--user --scope --quiet --collect --expand-environment=no -- ${ide.launcher} ${box.path("$HOME shop")}`;
  expect(existsSync(box.path("scopes")) && box.read("scopes").includes(scoped)).toBe(process.platform === "linux");
  expect(ide.events("start")[0].env).toMatchObject({ WAYLAND_DISPLAY: "wayland-7" });
  expect(ide.events("start")[0].env.SECRET).toBeUndefined();
});

test("a launch outlives its daemon, and the next one takes it over", async () => {
  const { box, ide } = withIdes([{ startMs: 3000 }]);
  const first = box.rigctl(["open", box.files("shop")]);
  await until(
    "the launch is on record",
    () => ide.isRunning && box.read(".rig/state/launches.json").includes('shop":'),
  );
  await box.killDaemon();
  expect((await first).stderr).toContain("outcome_unknown");
  expect((await box.rigctl(["open", "shop"])).code).toBe(0);
  expect(ide.events("launcher")).toHaveLength(1);
  await box.rigctl(["stop"]);
  expect(ide.isRunning).toBe(true);
});

test("a failed launch says why: exit code and output, a missing launcher, no display", async () => {
  const { box, ide } = withIdes([{ failWith: { code: 2, output: "\x1b[31mtransport error 202: bind failed" } }], {
    env: {},
  });
  const open = async (env = DESKTOP) => (await box.rigctl(["open", box.files("shop")], { env })).stderr;
  expect(await open()).toMatch(/^Error \[launch_failed\].*goland exited with code 2.*\n {2}transport error 202/);
  expect(await open({})).toContain("there is no display");
  expect(ide.events("launcher")).toHaveLength(1);
  rmSync(ide.launcher);
  expect(await open()).toMatch(/launch_failed.*(could not be started|exited with code)/);
});

test("a launch has a time limit, names the likely dialog, and trusts nothing by itself", async () => {
  const { box, ide } = withIdes([{ dialogs: true }], { ides: { launchTimeoutMs: 3000 } });
  const terminal = rigctlTerminal(box, ["open", box.files("shop")]);
  await terminal.untilShown("Waiting for GoLand 2026.2 to open shop (chosen because it is the only");
  expect(await terminal.exited).toBe(1);
  expect(terminal.text).toContain("did not answer within 3 s. It probably asks whether to trust the project.");
  expect(() => readOptions(ide, "trusted-paths.xml")).toThrow("ENOENT");
  expect((await box.rigctl(["close", "shop"])).stdout).toBe("Stopped GoLand 2026.2.\n");
});

test("a slow launch goes on as a job", async () => {
  const { box } = withIdes([{ startMs: 2000 }], { config: { jobAfterMs: 500 } });
  const agent = await box.agent();
  let answer = await agent.text("open_project", { path: box.files("shop") });
  const [, id] = /^Error \[pending\].*\njob_id: (\w+)/.exec(answer);
  while (answer.includes("[pending]")) answer = await agent.text("wait_for_job", { job_id: id });
  expect(answer).toContain("Opened");
});

test("a crash brings a relaunch, a crash loop stops, and open_project tries again", async () => {
  const { box, ide } = withIdes([{ movingPort: true }], { config: { ideWaitMs: 500 } });
  const shop = box.files("shop");
  const agent = await box.agent();
  await learnTools(box, ide, agent);
  for (let crash = 0; crash < 2; crash++) {
    expect(await modules(agent, shop)).toBe(answerFor("shop"));
    await ide.kill();
  }
  ide.configure({ crashOnStart: true });
  expect(await modules(agent, shop)).toMatch(/launch_failed.*exited with code 134/);
  const launches = ide.events("launcher").length;
  expect(await modules(agent, shop)).toMatch(/3 times within ten minutes, and has stopped trying.*code 134/);
  expect(ide.events("launcher")).toHaveLength(launches);
  ide.configure({ crashOnStart: false });
  expect(await agent.text("open_project", { path: shop })).toContain("it had the project when it crashed");
});

test("while its IDE is down, a project inside a repository is not taken for the repository", async () => {
  const { box, ide } = withIdes([{ reopen: false }]);
  box.repository("mono", { "api/a.go": "" });
  await ide.start([box.path("mono/api")]);
  const agent = await box.agent();
  await untilServed(agent, "api");
  await ide.kill();
  await until("rig has noticed", async () => (await ideBackends(agent, "api")).length === 0);
  expect(await modules(await box.agent({ cwd: "mono/api" }), undefined)).toBe(answerFor("api"));
});

test("after a clean quit a call waits for the user's restart, and launches nothing", async () => {
  const { box, ide, configure } = withIdes([{ movingPort: true }]);
  await ide.start([box.files("shop")]);
  const agent = await box.agent();
  expect(await modules(agent, "shop")).toBe(answerFor("shop"));
  const { builtIn } = await ide.ports();
  await ide.quit();
  const waiting = agent.call("get_project_modules", { project_name: "shop" }, { progressToken: 1 });
  await until("it waits", () => agent.notifications("notifications/progress").length > 0);
  await ide.start();
  expect((await waiting).content[0].text).toBe(answerFor("shop"));
  expect((await ide.ports()).builtIn).not.toBe(builtIn);

  configure({}, { ideWaitMs: 300 });
  await until("the config is read", () => box.read(".rig/state/last-good-config.json").includes('"ideWaitMs":300,'));
  await ide.quit();
  expect(await modules(agent, "shop")).toMatch(/project_not_open.*does not reopen it unasked/);
  expect(ide.events("launcher")).toHaveLength(2);
});

test("pause and the config hold automatic launches, but not open_project", async () => {
  const { box, ide, configure } = withIdes([{}]);
  const agent = await box.agent();
  await learnTools(box, ide, agent);
  await box.rigctl(["pause"]);
  await box.killDaemon();
  expect(await modules(agent, box.files("a"))).toMatch(/project_not_open.*paused until `rigctl resume`/);
  expect((await box.rigctl(["ides"])).stdout).toContain("Automatic launches are paused");
  expect(ide.isRunning).toBe(false);
  expect(await agent.text("open_project", { path: box.path("a") })).toContain("Opened");
  await box.rigctl(["resume"]);
  expect(await modules(agent, box.files("b"))).toBe(answerFor("b"));
  configure({ autoLaunch: false });
  await until("the config is read", async () => !(await box.rigctlJson(["ides"])).autoLaunch);
  expect(await modules(agent, box.files("c"))).toContain("automatic launches are off");
});

test("a first start gets its server without a write, and no setting changes if the config forbids it", async () => {
  const { box, ide, configure } = withIdes([{ mcp: false }], { ides: { autoProvision: false } });
  expect((await box.rigctl(["open", box.files("shop")])).stderr).toContain("ides.autoProvision is off");
  configure({ autoProvision: true });
  await box.rigctl(["restart"]);
  expect((await box.rigctl(["open", "shop"])).stdout).toContain("Kept until GoLand 2026.2 has run once");
  expect(existsSync(join(ide.folders.config, "options/mcpServer.xml"))).toBe(false);
  await box.rigctl(["close"]);
  await until("the server is switched on", () => readOptions(ide, "mcpServer.xml").includes("enableMcpServer"));
});

test("a folder is not handed to an IDE that would close the user's project for it", async () => {
  const { box, ide } = withIdes([{}]);
  const sameWindow = settingsXml("GeneralSettings", { confirmOpenNewProject2: 1 });
  box.files(ide.folders.config, { "options/ide.general.xml": sameWindow });
  await ide.start([box.files("mine")]);
  expect((await box.rigctl(["open", box.files("shop")])).stderr).toContain("in the current window");
  expect(ide.events("launcher")).toHaveLength(1);
});

test("close stops what rig launched, and neither the user's IDE nor one with the user's project", async () => {
  const { box, ides } = withIdes([{}, { product: "pycharm" }]);
  const [ours, users] = ides;
  await users.start([box.files("mine")]);
  await box.rigctlJson(["open", box.files("tool"), "--ide", "pycharm"]);
  await box.rigctlJson(["open", box.files("shop"), "--ide", "goland"]);
  await box.killDaemon();
  expect((await box.rigctl(["ides"])).stdout).toMatch(/goland .*running \(by rig\).*\npycharm .*running {2}/);
  for (const target of ["pycharm", "tool"]) {
    const { code, stdout } = await box.rigctl(["close", target, "--force"]);
    expect([code, stdout]).toEqual([1, "Left PyCharm 2026.2 running: the user started it, not rig.\n"]);
  }
  await ours.open(box.files("notes"));
  expect((await box.rigctl(["close"])).stdout).toContain("it also has notes open");
  await ours.close(box.path("notes"));
  expect((await box.rigctl(["close"])).stdout).toBe("Stopped GoLand 2026.2.\n");
  expect([ours.isRunning, users.isRunning]).toEqual([false, true]);
  expect((await box.rigctl(["close", "nothing"])).stderr).toContain("neither an IDE's id nor a project");
});

test("close also stops an IDE that its launcher forked, and --force one that hangs", async () => {
  const { box, ide } = withIdes([{}]);
  const forking = readFileSync(ide.launcher, "utf8").replace(/^exec .*/m, "($&) &");
  box.files(ide.folder, { "bin/goland": forking });
  await box.rigctlJson(["open", box.files("shop")]);
  ide.hang();
  expect((await box.rigctl(["close", "--force"])).stdout).toBe("Stopped GoLand 2026.2.\n");
  expect(isAlive(ide.pid)).toBe(false);
});

test("open_project refuses what is no project's folder, and an IDE that is not installed", async () => {
  const { box, ide } = withIdes([{}]);
  const agent = await box.agent();
  const shop = box.files("shop", { "a.go": "" });
  for (const [input, cause] of [
    [{ path: "--help" }, "is not an absolute path"],
    [{ path: `${shop}\0` }, "is not an absolute path"],
    [{ path: box.home }, "is never a project"],
    [{ path: "/" }, "is never a project"],
    [{ path: join(shop, "a.go") }, "is not a folder"],
    [{ path: join(shop, "gone") }, "does not exist"],
    [{ path: shop, ide: ide.launcher }, "Choose one of: goland."],
  ]) {
    expect(await agent.text("open_project", input)).toContain(cause);
  }
  expect(ide.events("launcher")).toEqual([]);
});

test("a share's agent hears neither why an IDE was chosen, nor what was provisioned, nor the launcher's output", async () => {
  const { box, ide } = withIdes([{ failWith: { code: 2, output: "cannot open vault" } }]);
  box.repository("shop", { "go.mod": "" });
  await trust(box, box.files("vault"));
  const { socket } = await box.rigctlJson(["share", "./shop", "--as", "/workspace"]);
  // The display has to come from the host.
  await box.agent();
  const guest = await box.agent({ args: ["--socket", socket] });
  const open = async () => textOf(await guest.call("open_project", { path: "/workspace" }, { progressToken: 1 }));
  const failure = await open();
  expect(failure).toMatch(/^Error \[launch_failed\]: The IDE did not open shop/);
  expect(ide.events("launcher")).toHaveLength(1);

  await trust(box, box.files("vault2"));
  ide.configure({ failWith: undefined });
  expect(await open()).toBe("Opened /workspace in GoLand 2026.2.\nproject_name: shop");
  expect(readOptions(ide, "trusted-paths.xml")).toContain("vault2");
  const progress = JSON.stringify(guest.notifications("notifications/progress"));
  expect(progress).toContain("GoLand 2026.2 to open shop");
  expect(failure + progress).not.toMatch(/vault|because/);
});
