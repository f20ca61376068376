import { once } from "node:events";
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DaemonConnection } from "../../src/cli/connection.ts";
import { VERSION } from "../../src/common/version.ts";
import { RotatingFile } from "../../src/daemon/store/rotating-file.ts";
import { DaemonService } from "../../src/gen/rig/v1/daemon_pb.ts";
import { sandbox } from "../support/fixture.ts";
import { installAs } from "../support/install.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { executable, ROOT } from "../support/package.ts";
import { isAlive } from "../support/processes.ts";
import { until } from "../support/until.ts";

const status = (box) => box.rigctlJson(["status"]);
const starts = (box) => box.daemonLog().match(/"msg":"started"/g).length;

test("fifty shims at once share one daemon, also after it is killed", async () => {
  const box = sandbox();
  const agents = await Promise.all(Array.from({ length: 50 }, () => box.agent()));
  expect((await status(box)).agents).toHaveLength(50);
  expect(starts(box)).toBe(1);
  await box.killDaemon();
  await Promise.all(agents.map((agent) => agent.request("ping")));
  expect((await status(box)).agents).toHaveLength(50);
  expect(starts(box)).toBe(2);
  await until("only one daemon is left", () => box.daemonPids().length === 1);
});

test("of daemons that race for a stale socket and stale locks, one wins", async () => {
  const box = sandbox();
  await box.rigctl(["start"]);
  await box.killDaemon();
  for (const lock of ["guard.lock", "daemon.lock"]) {
    mkdirSync(box.path(".rig", lock));
    utimesSync(box.path(".rig", lock), 1, 1);
  }
  const stdio = ["ignore", "ignore", "ignore", "pipe"];
  const racers = Array.from({ length: 8 }, () =>
    box.spawn(process.execPath, [executable("rigd"), "--auto"], { stdio }),
  );
  await until("seven have given up quietly", () => racers.filter(({ exitCode }) => exitCode === 0).length === 7);
  expect((await status(box)).daemon.pid).toBe(racers.find(({ exitCode }) => exitCode === null).pid);
});

test.each([
  ["the usual PATH", process.env.PATH],
  ["no setsid, as on macOS", "/nowhere"],
])("with %s, the daemon holds nothing of its first caller and outlives its process group", async (_name, PATH) => {
  const box = sandbox();
  const env = { ANTHROPIC_API_KEY: "secret", NODE_OPTIONS: "--no-warnings", DISPLAY: ":9", PATH };
  const agent = await box.agent({ cwd: box.files("work"), env, detached: true });
  const { pid } = (await status(box)).daemon;
  const column = async (name) => (await box.run("ps", ["-o", `${name}=`, "-p", String(pid)])).stdout.trim();
  expect(await column("pgid")).toBe(String(pid));
  expect(await column("ppid")).not.toBe(String(agent.child.pid));
  if (process.platform === "linux") {
    expect(
      readFileSync(`/proc/${pid}/environ`, "utf8")
        .match(/\w+(?==)/g)
        .sort(),
    ).toEqual(["HOME", "PATH"]);
    expect(readlinkSync(`/proc/${pid}/cwd`)).toBe("/");
  }
  process.kill(-agent.child.pid, "SIGKILL");
  // "close" comes only when nobody holds the shim's pipes any more.
  await once(agent.child, "close");
  expect((await status(box)).daemon.pid).toBe(pid);
});

test("a home too deep for a socket address works, and RIG_HOME moves everything", async () => {
  const deep = sandbox({ home: `${"long folder 日本/".repeat(12)}home` });
  await deep.agent();
  expect((await status(deep)).agents).toHaveLength(1);
  expect(statSync(deep.path(".rig/mcp.sock")).isSocket()).toBe(true);
  await deep.rigctl(["stop"]);
  expect(readdirSync(deep.path(".rig")).filter((name) => /sock|lock/.test(name))).toEqual([]);

  const moved = sandbox();
  moved.env.RIG_HOME = moved.path("else where #1?%20");
  await moved.agent();
  expect((await status(moved)).daemon.home).toBe(moved.env.RIG_HOME);
  expect(existsSync(moved.path(".rig"))).toBe(false);
});

test("the socket folder is private, or rig refuses to use it", async () => {
  const box = sandbox();
  chmodSync(box.files("dotfiles/rig"), 0o755);
  symlinkSync("dotfiles/rig", box.path(".rig"));
  await box.rigctl(["start"]);
  expect(
    ["", "mcp.sock", "control.sock", "logs/daemon.log"].map((name) => statSync(box.path(".rig", name)).mode & 0o777),
  ).toEqual([0o700, 0o600, 0o600, 0o600]);
  await box.rigctl(["stop"]);
  chmodSync(box.path(".rig"), 0o777);
  expect(await box.rigctl(["start"])).toMatchObject({ code: 3, stderr: expect.stringContaining("chmod 700") });
  expect((await box.agent()).server.instructions).toContain("can be written by other users");
});

test("a daemon that cannot start says why, and deletes no stranger's file", async () => {
  const box = sandbox({ config: {} });
  writeFileSync(box.path(".rig/mcp.sock"), "mine");
  expect((await box.agent()).server.instructions).toMatch(/did not start.*mcp\.sock is in the way/s);
  expect(box.read(".rig/mcp.sock")).toBe("mine");
});

test("status never starts the daemon, and exit codes tell what happened", async () => {
  const box = sandbox();
  expect(await box.rigctl(["status"])).toMatchObject({
    code: 3,
    stdout: "",
    stderr: expect.stringContaining("not running"),
  });
  expect(box.daemonPids()).toEqual([]);
  expect(await box.rigctl(["statsu"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Did you mean status?"),
  });
  expect(await box.rigctl(["call", "no_such_tool"])).toMatchObject({ code: 1, stdout: "" });
  await box.agent({ name: "evil\x1b[2J", cwd: box.repository("shop") });
  const { code, stdout } = await box.rigctl(["status"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^rigd .*Agents \(1\).*evil\\u\{1b\}\[2J +\d+ +~\/shop.*Backends.*Projects.*Problems: none\n$/s,
  );
});

test("the daemon answers Shutdown before it leaves", async () => {
  const box = sandbox();
  await box.rigctl(["start"]);
  const daemon = new DaemonConnection(box.path(".rig/control.sock"));
  await daemon.call(DaemonService.method.handshake, {});
  await expect(daemon.call(DaemonService.method.shutdown, {})).resolves.toBeDefined();
  daemon.close();
});

test("an auto-started daemon exits when idle, and one run by hand takes over without dropping agents", async () => {
  const box = sandbox({ config: { idleExitMs: 3000 } });
  const agent = await box.agent();
  const service = box.spawn(process.execPath, [executable("rigd")]);
  await once(service.stderr, "data");
  expect(await agent.request("ping")).toEqual({});
  expect((await status(box)).daemon).toMatchObject({ pid: service.pid, autoStarted: false });
  expect(await box.run(process.execPath, [executable("rigd")])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already running"),
  });

  service.kill("SIGTERM");
  expect(await once(service, "exit")).toEqual([0, null]);
  await agent.request("ping");
  await agent.close();
  await until("the daemon has idled out", () => box.daemonPids().length === 0);
  expect(existsSync(box.path(".rig/mcp.sock"))).toBe(false);
});

test("a daemon whose socket is taken away leaves, and its agents move on", async () => {
  const box = sandbox();
  const agent = await box.agent();
  const { pid } = (await status(box)).daemon;
  rmSync(box.path(".rig"), { recursive: true });
  await until("the daemon has left", () => !isAlive(pid));
  await agent.request("ping");
  expect((await status(box)).agents).toHaveLength(1);
});

test("a newer shim replaces the daemon once calls have drained, and an older one never does", async () => {
  const box = sandbox();
  const server = await startMcpServer(box);
  box.configure({ endpoints: [{ id: "a", url: server.url }] });
  const older = await box.agent();
  const edit = older.text("a__write_gated", { until: box.path("gate") });
  await server.untilCalled("write_gated");

  const newer = await box.agent({ install: installAs(box, "99.0.0") });
  expect(await newer.text("a__echo")).toBe("server {}");
  expect((await status(box)).daemon.version).toBe(VERSION);
  writeFileSync(box.path("gate"), "");
  expect(await edit).toBe("server done");
  await until("the newer daemon runs", async () => (await status(box)).daemon.version === "99.0.0");
  expect(await older.text("a__echo")).toBe("server {}");
  expect(await (await box.agent()).text("a__echo")).toBe("server {}");
  expect((await status(box)).daemon.version).toBe("99.0.0");

  box.install = installAs(box, "100.0.0");
  expect((await status(box)).daemon.version).toBe("99.0.0");
  await box.rigctl(["projects"]);
  expect((await status(box)).daemon.version).toBe("100.0.0");
});

test("state from a later release is left alone, and damaged state is kept aside", async () => {
  const box = sandbox({ config: {} });
  box.files(".rig/state", { "registry.json": '{"version":2,"other":[]}' });
  expect(await box.rigctl(["start"])).toMatchObject({ code: 3, stderr: expect.stringContaining("has format 2") });
  expect(box.read(".rig/state/registry.json")).toBe('{"version":2,"other":[]}');

  box.files(".rig/state", { "registry.json": '{"version":1,"proj' });
  await box.rigctl(["start"]);
  const [{ code, mend }] = (await status(box)).problems;
  expect(code).toBe("state_damaged");
  expect(readFileSync(/kept it as (.+)\.$/.exec(mend)[1], "utf8")).toBe('{"version":1,"proj');
});

test("a log rolls over, and keeps only its newest files", () => {
  const box = sandbox();
  const file = new RotatingFile(box.path("logs/x.log"), 10, 2);
  for (let line = 1; line <= 9; line++) file.write(`n=${line}\n`);
  file.close();
  expect(
    readdirSync(box.path("logs"))
      .sort()
      .map((name) => box.read("logs", name)),
  ).toEqual(["n=9\n", "n=7\nn=8\n", "n=5\nn=6\n"]);
});

test("the daemon rolls its own log over at 5 MiB", async () => {
  const box = sandbox();
  const full = "x".repeat(5 * 2 ** 20);
  box.configure({});
  box.files(".rig/logs", { "daemon.log": full });
  await box.rigctl(["start"]);
  await until("it has logged its start", () => box.daemonLog().includes('"msg":"started"'));
  expect(box.daemonLog()).toMatch(/^\{/);
  expect(box.read(".rig/logs/daemon.log.1").length).toBe(full.length);
});

test("a shim whose package was rolled back replaces the daemon once, not for ever", async () => {
  const box = sandbox();
  const install = installAs(box, "99.0.0");
  const agent = await box.agent({ install });
  cpSync(join(ROOT, "dist"), join(install, "dist"), { recursive: true });
  await box.killDaemon();
  await until("the older daemon has started twice", () => starts(box) === 3);
  await agent.request("ping");
  expect((await status(box)).daemon.version).toBe(VERSION);
  expect(starts(box)).toBe(3);
});
