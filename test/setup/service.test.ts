import { existsSync } from "node:fs";
import plist from "plist";
import { describe, expect, test } from "vitest";
import { installIde } from "../support/jetbrains.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { executable } from "../support/package.ts";
import { rigctlTerminal } from "../support/pty.ts";
import { until } from "../support/until.ts";
import { addProgram, addServiceManager, snapshot, user } from "./user.ts";

function managed(program, options = {}) {
  const box = user(options);
  addServiceManager(box, program);
  return box;
}

const daemonOf = async (box) => (await box.rigctlJson(["status"])).daemon;

describe.each(["systemctl", "launchctl"])("under a double of %s, the service", (program) => {
  test("takes over without dropping an agent or its call, and leaves no trace", async () => {
    const box = managed(program);
    const server = await startMcpServer(box);
    box.configure({ endpoints: [{ id: "a", url: server.url }] });
    const agent = await box.agent();
    await agent.untilListed("a__write_gated");
    const running = agent.text("a__write_gated", { until: box.path(".rig/gate") });
    await server.untilCalled("write_gated");

    const installing = box.rigctl(["service", "install"]);
    await until("the service waits", async () => (await box.rigctlJson(["service", "status"])).state === "waiting");
    box.files(".rig", { gate: "" });
    expect(await running).toBe("server done");
    expect((await installing).code).toBe(0);
    const { pid } = await until("the service runs", async () => {
      const status = await box.rigctlJson(["service", "status"]);
      return status.state === "running" && status;
    });
    expect(await agent.json("list_projects")).toHaveProperty("projects");
    expect(await daemonOf(box)).toMatchObject({ pid, autoStarted: false });

    await box.rigctl(["service", "install"]);
    expect((await daemonOf(box)).pid).toBe(pid);

    expect((await box.rigctl(["service", "uninstall"])).code).toBe(0);
    expect([".config", "Library", ".rig/bin"].filter((path) => existsSync(box.path(path)))).toEqual([]);
    expect(await agent.json("list_projects")).toHaveProperty("projects");
    expect((await daemonOf(box)).autoStarted).toBe(true);
    expect(await box.rigctl(["service", "status"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("not installed"),
    });
  });

  test("comes back after a restart, and stays down after a stop", async () => {
    const box = managed(program);
    await box.rigctl(["service", "install"]);
    const first = await daemonOf(box);
    await box.rigctl(["restart"]);
    await until("the service runs again", async () => {
      const { state, pid } = await box.rigctlJson(["service", "status"]);
      return state === "running" && pid !== first.pid;
    });
    await box.rigctl(["stop"]);
    await until("it is down", async () => (await box.rigctl(["service", "status"])).stdout.includes("but not running"));
    expect((await box.rigctl(["doctor"])).stdout).toMatch(/FAIL +Service.*\n.*not running.\n.*rigctl service install/);
  });
});

test("stopping the service leaves an IDE that it launched running", async () => {
  const box = managed("systemctl", { env: { DISPLAY: ":9" } });
  const ide = installIde(box);
  box.configure({ ides: { paths: [ide.folder] } });
  await box.rigctl(["service", "install"]);
  expect(await box.rigctl(["open", box.repository("shop", { "go.mod": "" })])).toMatchObject({ code: 0 });
  expect((await box.rigctl(["service", "uninstall"])).code).toBe(0);
  expect(ide.isRunning).toBe(true);
  expect(box.daemonPids()).toEqual([]);
});

test("the plist holds odd paths as text, and none of the shell's secrets", async () => {
  const box = managed("launchctl", { home: "a&b <c>", env: { API_KEY: "s3cret" } });
  expect((await box.rigctl(["service", "install"])).code).toBe(0);
  expect(plist.parse(box.read("Library/LaunchAgents/local.rigd.plist"))).toEqual({
    Label: "local.rigd",
    ProgramArguments: ["/bin/sh", box.path(".rig/bin/rigd")],
    EnvironmentVariables: { HOME: box.home, PATH: box.env.PATH },
    RunAtLoad: true,
    KeepAlive: { SuccessfulExit: false },
    ThrottleInterval: 2,
    AbandonProcessGroup: true,
    ProcessType: "Interactive",
    StandardErrorPath: box.path(".rig/launchd.log"),
  });
});

test("with no manager running, nothing is installed", async () => {
  const box = user();
  addProgram(box, "systemctl", "echo 'Failed to connect to bus' >&2; exit 1");
  const original = snapshot(box);
  expect(await box.rigctl(["service", "install"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No systemd manages this user's session"),
  });
  expect(snapshot(box)).toEqual(original);
});

test("a service that cannot take over is reported", async () => {
  const box = managed("systemctl");
  box.spawn(process.execPath, [executable("rigd")]);
  await until("rigd runs", () => daemonOf(box));
  expect(await box.rigctl(["service", "install"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/does not stay up.\n.*journalctl/),
  });
});

test("setup offers the service, installs it only on request, and its undo removes it", async () => {
  const box = managed("systemctl");
  const original = snapshot(box);
  expect((await box.rigctl(["setup", "--yes"])).stdout).toContain("rigctl service install");
  expect(snapshot(box)).toEqual(original);

  const terminal = rigctlTerminal(box, ["setup"]);
  await terminal.answer("Install it?", "y");
  expect(await terminal.exited).toBe(0);
  expect((await daemonOf(box)).autoStarted).toBe(false);
  await box.rigctlJson(["setup", "--undo", "--yes"]);
  expect(snapshot(box)).toEqual(original);

  await box.rigctlJson(["setup", "--yes", "--service"]);
  expect((await box.rigctlJson(["service", "status"])).state).toBe("running");
});
