import { describe, expect, test } from "vitest";
import { trust } from "../ides/support.ts";
import { addProgram, user } from "../setup/user.ts";
import { stdioServer } from "../support/mcp-server.ts";
import { doubleScript } from "../support/package.ts";
import { isAlive, kill, processesWithHome } from "../support/processes.ts";
import { until } from "../support/until.ts";

const GONE_MS = 15_000;
const stubborn = (...args) => ({ command: process.execPath, args: [doubleScript("stubborn"), ...args] });

/** Each has the daemon start a stubborn process. */
const CHILDREN = {
  async "a stdio endpoint"(box) {
    box.configure({ endpoints: [{ id: "a", ...stubborn(...stdioServer(box.path("journal")).args) }] });
    const agent = await box.agent();
    await agent.untilListed("a__echo");
    return agent;
  },
  async "a language server"(box) {
    const toy = { extensions: [".toy"], runsProjectCode: false, ...stubborn(doubleScript("language-server")) };
    box.configure({ languages: { toy } });
    const agent = await box.agent({ cwd: box.repository("shop", { "a.toy": "old\n", "script.json": "{}" }) });
    expect(await agent.text("outline", { file: "a.toy" })).toMatch(/^1 symbol/);
    return agent;
  },
  async "a run of cargo"(box) {
    const node = `exec '${process.execPath}'`;
    addProgram(box, "rust-analyzer", `[ "$1" = --version ] || ${node} '${doubleScript("language-server")}'`);
    // `cargo tree` belongs to the server's start, which all calls share.
    addProgram(box, "cargo", `[ "$1" = tree ] || ${node} '${doubleScript("stubborn")}'`);
    box.configure({ languageServerWaitMs: 3000 });
    const root = box.repository("shop", { "Cargo.toml": "", "a.rs": "old\n", "script.json": "{}" });
    await trust(box, root);
    const agent = await box.agent({ cwd: root });
    agent.send("tools/call", { name: "diagnostics", arguments: { file: "a.rs" } });
    return agent;
  },
};

async function started(kind) {
  const box = user();
  const agent = await CHILDREN[kind](box);
  const listed = () => box.read("stubborn").trim().split("\n").map(Number);
  const pids = await until("it and its child run", () => listed().length === 2 && listed());
  return { box, agent, pids };
}

const untilEmpty = (box, agent) =>
  until("no process is left", () => processesWithHome(box.home).every(({ pid }) => pid === agent.child.pid), GONE_MS);

describe.each(Object.keys(CHILDREN))("%s that ignores SIGTERM, and its child,", (kind) => {
  test("end when the daemon is killed", async () => {
    const { box, agent } = await started(kind);
    // Otherwise it would start the next daemon.
    kill(agent.child.pid, "SIGSTOP");
    await box.killDaemon();
    await untilEmpty(box, agent);
  });

  test("have ended when `rigctl stop` returns", async () => {
    const { box, agent, pids } = await started(kind);
    expect((await box.rigctl(["stop"])).code).toBe(0);
    expect(pids.filter(isAlive)).toEqual([]);
    await untilEmpty(box, agent);
  });
});

test("what an endpoint started ends when the endpoint dies", async () => {
  const [endpoint, child] = (await started("a stdio endpoint")).pids;
  kill(endpoint);
  await until("the child has ended", () => !isAlive(child), GONE_MS);
});

test("a cancelled check ends cargo and what it started", async () => {
  const { agent, pids } = await started("a run of cargo");
  agent.notify("notifications/cancelled", { requestId: 2 });
  await until("both have ended", () => !pids.some(isAlive), GONE_MS);
});

test("children end with the daemon even after their watchdog was killed", async () => {
  const { box, agent } = await started("a stdio endpoint");
  const watchdog = () => processesWithHome(box.home).find(({ command }) => command.startsWith("/bin/sh"))?.pid;
  const first = watchdog();
  kill(first);
  await until("another watches", () => ![first, undefined].includes(watchdog()), GONE_MS);
  await agent.request("ping");
  kill(agent.child.pid, "SIGSTOP");
  await box.killDaemon();
  await untilEmpty(box, agent);
});
