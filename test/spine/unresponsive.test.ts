import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { addServiceManager, user } from "../setup/user.ts";
import { sandbox } from "../support/fixture.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { executable } from "../support/package.ts";
import { isAlive, kill, processesWithHome } from "../support/processes.ts";
import { until } from "../support/until.ts";

const SPIN = `process.on("SIGUSR2", () => { console.log("spinning"); for (;;); });`;
const daemonOf = async (box) => (await box.rigctlJson(["status"])).daemon;

/** A daemon that can be made to hang, with an endpoint and an agent. */
async function working(options) {
  const box = sandbox();
  const server = await startMcpServer(box, options);
  box.configure({ endpoints: [{ id: "a", url: server.url }] });
  box.files(".", { "spin.cjs": SPIN });
  const daemon = box.spawn(process.execPath, [executable("rigd"), "--auto"], {
    env: { NODE_OPTIONS: "--require ./spin.cjs" },
    stdio: ["ignore", "pipe", "ignore", "pipe"],
  });
  await once(daemon.stdio[3].resume(), "close");
  const agent = await box.agent();
  await agent.untilListed("a__echo");
  const hang = {
    spinning: () => daemon.kill("SIGUSR2") && once(daemon.stdout, "data"),
    suspended: () => daemon.kill("SIGSTOP"),
  };
  return { box, server, agent, pid: daemon.pid, hang, gate: box.path("gate") };
}

async function readAndEdit({ agent, server, gate }) {
  const calls = {
    read: agent.text("a__read_gated", { until: gate }),
    edit: agent.text("a__write_gated", { until: gate }),
  };
  await Promise.all([server.untilCalled("read_gated"), server.untilCalled("write_gated")]);
  return calls;
}

describe.each(["spinning", "suspended"])("a daemon that is %s", (state) => {
  test("is ended by `rigctl stop`, and running shims start no other", async () => {
    const setting = await working();
    const { box, agent, pid, hang } = setting;
    const { read, edit } = await readAndEdit(setting);
    await hang[state]();
    expect(await box.rigctl(["stop"])).toMatchObject({
      code: 0,
      stderr: `rigd (pid ${pid}) did not answer, and was killed.\nrigd has stopped.\n`,
    });
    expect(isAlive(pid)).toBe(false);
    expect(await read).toMatch(/^Error \[daemon_unavailable\]: .*`rigctl stop` killed it/);
    expect(await edit).toMatch(/^Error \[outcome_unknown\]: .*`rigctl stop` killed it/);
    expect(await agent.text("a__echo")).toMatch(/stopped with `rigctl stop`.\nThe call did not run/);
    expect(box.daemonPids()).toEqual([]);
  });

  test("is replaced by `rigctl restart`, and the next one gets none of its calls", async () => {
    const setting = await working();
    const { box, server, agent, pid, hang } = setting;
    const { read, edit } = await readAndEdit(setting);
    await hang[state]();
    const listed = agent.toolNames();
    expect(await box.rigctl(["restart"])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(`pid ${pid}\\) did not answer, and was killed.\nrigd .* is running`),
    });
    expect(await read).toMatch(/^Error \[daemon_unavailable\]: .*`rigctl restart` killed it/);
    expect(await edit).toMatch(/^Error \[outcome_unknown\]/);
    expect(await listed).toContain("a__echo");
    expect(await agent.text("a__echo")).toBe("server {}");
    expect([server.calls("read_gated").length, server.calls("write_gated").length]).toEqual([1, 1]);
  });
});

test("an earlier forced stop does not keep shims from replacing a later daemon that dies", async () => {
  const { box, agent, hang } = await working();
  hang.suspended();
  expect((await box.rigctl(["stop"])).code).toBe(0);
  await box.rigctl(["start"]);
  expect(await agent.text("a__echo")).toBe("server {}");
  await box.killDaemon();
  expect(await agent.text("a__echo")).toBe("server {}");
});

test("`rigctl stop` spares a process that only has the recorded pid", async () => {
  const { box, hang } = await working();
  const bystander = box.spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"]);
  const record = JSON.parse(box.read(".rig/daemon.json"));
  box.files(".rig", { "daemon.json": JSON.stringify({ ...record, pid: bystander.pid }) });
  hang.suspended();
  expect(await box.rigctl(["stop"])).toMatchObject({ code: 3, stderr: expect.stringContaining("does not answer") });
  expect(isAlive(bystander.pid)).toBe(true);
});

test("commands and new agents that meet a suspended daemon get its pid and the mend", async () => {
  const { box, pid, hang } = await working();
  hang.suspended();
  const told = expect.stringMatching(new RegExp(`\\(pid ${pid}\\) runs but does not answer.*\`rigctl restart\``, "s"));
  const byHand = box.spawn(process.execPath, [executable("rigd")]);
  expect(
    await Promise.all([
      box.rigctl(["status"]),
      box.rigctl(["projects"]),
      box.rigctl(["doctor"]),
      box.agent().then(({ server }) => server.instructions),
      once(byHand.stderr.setEncoding("utf8"), "data"),
    ]),
  ).toMatchObject([{ code: 3, stderr: told }, { code: 3, stderr: told }, { code: 1, stdout: told }, told, [told]]);
});

test("once a suspended daemon resumes, every agent carries on and each request has one answer", async () => {
  // A server would close its idle connections meanwhile, and an edit that meets that has an unknown outcome.
  const { box, server, agent, pid, hang } = await working({ keepAliveMs: 600_000 });
  hang.suspended();
  const edit = agent.text("a__write_gated", { until: box.home });
  const late = box.shim();
  expect((await late.initialize()).server.instructions).toContain("does not answer");
  kill(pid, "SIGCONT");
  expect(await edit).toBe("server done");
  expect(await late.text("a__echo")).toBe("server {}");
  expect(late.received.filter(({ method }) => !method)).toEqual([]);
  expect(server.calls("write_gated")).toHaveLength(1);
  expect((await daemonOf(box)).pid).toBe(pid);
});

test("a read that was in flight at two deaths is not sent to a third daemon", async () => {
  const { box, server, agent, gate } = await working();
  const read = agent.text("a__read_gated", { until: gate });
  for (const times of [1, 2]) {
    await server.untilCalled("read_gated", times);
    await box.killDaemon();
  }
  writeFileSync(gate, "");
  expect(await read).toMatch(/^Error \[daemon_unavailable\]: rig's daemon died twice while this call was in flight/);
  expect(await agent.text("a__echo")).toBe("server {}");
  expect(server.calls("read_gated")).toHaveLength(2);
});

describe.each(["systemctl", "launchctl"])("under a double of %s, a suspended service", (program) => {
  async function suspended() {
    const box = user();
    addServiceManager(box, program);
    await box.rigctl(["service", "install"]);
    const agent = await box.agent();
    const { pid } = await daemonOf(box);
    kill(pid, "SIGSTOP");
    return {
      box,
      agent,
      pid,
      service: async () => JSON.parse((await box.rigctl(["service", "status", "--json"])).stdout),
    };
  }

  test("stays down after `rigctl stop`", async () => {
    const { box, agent, service } = await suspended();
    expect((await service()).state).toBe("unresponsive");
    expect((await box.rigctl(["stop"])).code).toBe(0);
    const supervises = ({ command }) => command.includes(" supervise");
    await until("the manager has let it go", () => !processesWithHome(box.home).some(supervises));
    expect(await agent.text("list_projects")).toContain("stopped with `rigctl stop`");
  });

  test("is a service again after `rigctl restart`", async () => {
    const { box, agent, pid, service } = await suspended();
    expect((await box.rigctl(["restart"])).code).toBe(0);
    await until("the service runs", async () => (await service()).state === "running");
    expect(isAlive(pid)).toBe(false);
    expect(await agent.json("list_projects")).toHaveProperty("projects");
  });
});
