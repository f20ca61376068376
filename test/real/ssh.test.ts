import { existsSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { copiedShim, cutLinksInto, NEVER_ASK, untilOpen } from "../remote/support.ts";
import { TestAgent } from "../support/agent.ts";
import { sandbox } from "../support/fixture.ts";
import { startIde } from "../support/jetbrains.ts";
import { kill, processesWithHome } from "../support/processes.ts";
import { until } from "../support/until.ts";
import { newKey, startSshd } from "./ssh.ts";

const SOURCES = {
  "tsconfig.json": "{}",
  "a.ts": "export function total() {}\n",
  "b.ts": 'import { total } from "./a";\ntotal();\n',
};

async function overSsh() {
  const [near, far] = [sandbox({ config: NEVER_ASK }), sandbox({ config: NEVER_ASK })];
  const sshd = await startSshd(near, far);
  const add = (options = {}) => near.rigctl(["remote", "add", "box", "box", "--bin", sshd.bin], options);
  return { near, far, sshd, add };
}

test("remote add says what is wrong with the link, and never accepts a host key", async () => {
  const { near, far, sshd, add } = await overSsh();
  const complaint = async (attempt) => {
    const { code, stderr } = await attempt;
    expect(code).toBe(1);
    return stderr;
  };
  sshd.configure({ knownKey: "" });
  expect(await complaint(add())).toMatch(/host key is not known.*Run `ssh box` once/s);
  expect(near.read("ssh/known_hosts")).toBe("");
  sshd.configure({ knownKey: newKey(near, "stranger") });
  expect(await complaint(add())).toContain("host key has changed");
  sshd.configure({ identity: near.path("keys/stranger") });
  expect(await complaint(add())).toMatch(/refused the login.*ssh-add/s);
  sshd.configure();
  expect(await complaint(near.rigctl(["remote", "add", "box", "box"]))).toMatch(/rig-mcp is not on the PATH.*--bin/s);
  expect((await near.rigctlJson(["remote", "list"])).remotes).toEqual([]);
  expect(far.daemonPids()).toEqual([]);

  // Settings that are meant for the user's own sessions.
  sshd.configure({ more: ["RequestTTY force", "RemoteCommand tmux attach"] });
  expect((await add()).stderr).toMatch(/^Added box: rig \d/);
  expect((await near.rigctlJson(["remote", "list"])).remotes).toMatchObject([{ address: "box", state: "ready" }]);
});

test("the daemon logs in with its caller's ssh agent", async () => {
  const { near, far, sshd, add } = await overSsh();
  const env = { SSH_AUTH_SOCK: near.path("agent.sock") };
  near.spawn("ssh-agent", ["-D", "-a", env.SSH_AUTH_SOCK], { stdio: "ignore" });
  await until(
    "the agent has the key",
    async () => (await near.run("ssh-add", [near.path("keys/user")], { env })).code === 0,
  );
  sshd.configure({ identity: "none" });
  expect((await add()).stderr).toContain("refused the login");
  expect((await add({ env })).code).toBe(0);

  await near.rigctl(["stop"]);
  const project_name = `box/${far.repository("shop", SOURCES)}`;
  const agent = await near.agent({ env });
  expect(await agent.text("find_references", { project_name, symbol: "total" })).toContain("b.ts:2:1: total();");
});

test("a link cut mid-call, at either end, runs nothing twice", async () => {
  const { near, far, add } = await overSsh();
  const ide = await startIde(far, { projects: [far.repository("shop")] });
  // Started here, since the user in sshd's namespace may not look into the IDE's process.
  await far.rigctl(["start"]);
  await add();
  const agent = await near.agent();
  await untilOpen(agent, "box/shop");
  const killSsh = () => {
    for (const { pid, command } of processesWithHome(near.home)) if (command.includes("rig-mcp --link")) kill(pid);
  };
  const create = (pathInProject) => agent.text("create_new_file", { project_name: "box/shop", pathInProject });
  for (const [round, cut] of [killSsh, () => cutLinksInto(far)].entries()) {
    const gate = far.path(`gate-${round}`);
    await ide.script("create_new_file", { until: gate });
    const interrupted = create(`cut-${round}`);
    await ide.untilCalled("create_new_file", round * 2 + 1);
    cut();
    expect(await interrupted).toMatch(/^Error \[outcome_unknown\]/);
    writeFileSync(gate, "");
    expect(await create(`after-${round}`)).toBe("[success]");
  }
  expect(ide.calls("create_new_file").map(({ input }) => input.pathInProject)).toEqual([
    "cut-0",
    "after-0",
    "cut-1",
    "after-1",
  ]);
});

test.each(["ssh -R", "its stdio"])("another machine reaches a share through %s", async (way) => {
  const { near, far } = await overSsh();
  const [shim, theirs] = [copiedShim(far), far.path("rig.sock")];
  const command = way === "ssh -R" ? [] : ["--command", "--", "ssh", "box", process.execPath, shim, "--listen", theirs];
  const shop = near.repository("shop", SOURCES);
  const { code, stdout } = await near.rigctl(["share", shop, "--as", "/srv/shop", "--json", ...command]);
  expect(code).toBe(0);
  if (way === "ssh -R") near.spawn("ssh", ["-N", "-R", `${theirs}:${JSON.parse(stdout).socket}`, "box"]);
  await until("the socket is there", () => existsSync(theirs));
  const agent = await new TestAgent(far.spawn(process.execPath, [shim, "--socket", theirs])).initialize();
  expect(await agent.text("find_references", { symbol: "total", file: "/srv/shop/a.ts" })).toContain(
    "b.ts:2:1: total();",
  );
  expect(far.daemonPids()).toEqual([]);
});
