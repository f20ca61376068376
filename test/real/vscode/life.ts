import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { ideBackends } from "../../support/jetbrains.ts";
import { isAlive, kill } from "../../support/processes.ts";
import { until } from "../../support/until.ts";
import { script } from "./desk.ts";

const HOST_PID = "return process.pid";
const states = async (agent) => (await ideBackends(agent, "shop")).map(({ state }) => state);

export function launchTests(world) {
  test("rigctl provision installs the extension once, and a dry run changes nothing", async () => {
    const { desk } = world;

    expect((await desk.rigctl(["provision", "code-server", "--dry-run"])).stdout).toContain("install rig's extension");
    expect(readdirSync(desk.path("conda/share/code-server"))).toEqual(["out"]);
    const provisioned = await desk.rigctl(["provision", "code-server", "--yes"]);
    expect(provisioned.code, provisioned.stdout + provisioned.stderr).toBe(0);
    expect(readdirSync(desk.path("conda/share/code-server/extensions")).join()).toContain("rig.rig-");
    expect((await desk.rigctl(["provision", "code-server", "--dry-run"])).stdout).not.toContain("install rig's");
  });

  test("open_project launches it, and its tools are listed from then on", async () => {
    const { agent, shop } = world;
    expect(await agent.toolNames()).not.toContain("vscode_execute_code");
    expect(await agent.text("open_project", { path: shop })).toMatch(/^(?!Error).*code-server/s);
    expect(await ideBackends(agent, "shop")).toEqual([
      { name: "code-server", kind: "vscode", product: expect.stringMatching(/^code-server 1\./), state: "ready" },
    ]);
    await agent.untilListed("vscode_execute_code");
  });

  test("the server wants a password that only this user can read, and the window's socket is private", async () => {
    const { desk } = world;
    const { port, password } = desk.server;
    const answer = await fetch(`http://127.0.0.1:${port}/`, { redirect: "manual" });
    expect([answer.status, answer.headers.get("location")]).toEqual([302, expect.stringContaining("login")]);
    expect((await desk.run("ps", ["-eww", "-o", "args="])).stdout).not.toContain(password);
    const sockets = readdirSync(desk.path(".rig/vscode")).map((name) => `.rig/vscode/${name}`);
    expect(sockets).toHaveLength(1);
    for (const file of [...sockets, ".rig/code-server/config.yaml", ".rig/state/code-server.json"]) {
      expect(statSync(desk.path(file)).mode & 0o077, file).toBe(0);
    }
  });
}

export function restartTests(world) {
  test("a reloaded window keeps its name, and the next call waits for it", async () => {
    const { agent, desk } = world;
    const names = async () => (await desk.rigctlJson(["status"])).backends.map(({ name }) => name).sort();
    const [before, host] = [await names(), await script(agent, HOST_PID)];
    await script(agent, 'setTimeout(() => vscode.commands.executeCommand("workbench.action.reloadWindow"), 200)');
    await until("the old host has gone", () => !isAlive(host));
    expect(await script(agent, HOST_PID)).not.toBe(host);
    expect(await names()).toEqual(before);
  });

  test("a new daemon finds the window again", async () => {
    const { agent, desk } = world;
    const host = await script(agent, HOST_PID);
    await desk.killDaemon();
    await until("the agent is served again", async () => (await states(agent))[0] === "ready");
    expect(await script(agent, HOST_PID)).toBe(host);
  });

  test("the IDE is killed between two calls, and the second succeeds", async () => {
    const { agent, desk } = world;
    const [host, parent] = (await script(agent, "print(process.pid, process.ppid)")).split(" ").map(Number);
    const { pid } = desk.server;
    for (const each of [pid, parent, host]) kill(each);
    expect(await script(agent, "return project.name")).toBe("shop");
    expect(desk.server.pid).not.toBe(pid);
    expect((await agent.json("list_windows")).windows).toHaveLength(1);
  });

  test("a host whose window has gone is lost, takes no call, and is replaced", async () => {
    const { agent, desk } = world;
    const host = await script(agent, HOST_PID);
    await desk.killBrowser();
    const second = script(agent, HOST_PID);
    await until("it counts as lost", async () => (await states(agent))[0] === "lost");
    expect(isAlive(host)).toBe(true);
    expect(await second).not.toBe(host);
    expect(await states(agent)).toEqual(["ready"]);
  });

  test("rigctl close stops the server and the browser, and undo removes the extension", async () => {
    const { desk } = world;
    const closed = await desk.rigctl(["close", "code-server", "--force"]);
    expect(closed.code, closed.stdout + closed.stderr).toBe(0);
    await until("they have ended", () => ![desk.server.pid, ...desk.browserPids()].some(isAlive));
    expect((await desk.rigctl(["provision", "code-server", "--undo", "--yes"])).code).toBe(0);
    expect(desk.read("conda/share/code-server/extensions/extensions.json")).toBe("[]");
  });
}
