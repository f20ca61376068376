import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { installIde, startIde } from "../support/jetbrains.ts";
import { stdioServer } from "../support/mcp-server.ts";
import { executable } from "../support/package.ts";
import { kill } from "../support/processes.ts";
import { approveWaiting, untilWaiting } from "../support/review.ts";
import { until } from "../support/until.ts";
import { cutLinksInto, linksInto, NEVER_ASK, projectsOf, remoteEntry, untilOpen } from "./support.ts";

// The far sandbox is always made first, and so ends last: a link would start its daemon again.

/** Two machines, each with a project named shop. The far one has it open in an IDE. */
async function twoMachines({ nearConfig = {}, farConfig = {}, entry = (_near, _far) => ({}) } = {}) {
  const [far, near] = [sandbox({ config: { ...NEVER_ASK, ...farConfig } }), sandbox()];
  const ide = await startIde(far, { projects: [far.repository("shop", { "a.txt": "far" })] });
  near.repository("shop", { "a.txt": "near" });
  near.configure({ ...NEVER_ASK, remotes: [remoteEntry("box", far, entry(near, far))], ...nearConfig });
  const agent = await near.agent({ cwd: "shop" });
  await untilOpen(agent, "box/shop");
  return { near, far, ide, agent, gate: far.path("gate") };
}

const inShop = (input = {}) => ({ project_name: "box/shop", ...input });
const stateOf = async (near) =>
  (await near.rigctlJson(["status"])).backends.find(({ kind }) => kind === "remote").state;

test("a remote's projects come with their tools, and follow what happens there", async () => {
  const { near, far, ide, agent } = await twoMachines({
    farConfig: { endpoints: [{ id: "theirs", ...stdioServer("/dev/null") }] },
  });
  expect((await projectsOf(agent)).map(({ project_name, path }) => [project_name, path])).toEqual([
    ["shop", near.path("shop")],
    ["box/shop", far.path("shop")],
  ]);
  for (const project_name of ["box/shop", "box/shop:goland", `box/${far.path("shop")}`]) {
    expect(await agent.text("read_file", { project_name, file_path: "a.txt" })).toBe("L1: far");
  }
  const { tools } = await near.rigctlJson(["tools"]);
  const classOf = (name) => tools.find((tool) => tool.name === name)?.class;
  expect(["read_file", "create_new_file", "execute_terminal_command"].map(classOf)).toEqual([
    "read",
    "edit",
    "execute",
  ]);
  expect(tools.filter(({ name }) => /^(theirs|remote)_/.test(name))).toEqual([]);
  expect(await agent.text("search_ide_tools", inShop({ limit: 500 }))).not.toContain("theirs__");

  expect(await agent.text("read_file", { project_name: "box/shopp", file_path: "a.txt" })).toMatch(
    /^Error \[unknown_project\].*Did you mean "shop".*This answer is from box\. Put "box\/" before/s,
  );
  expect(await agent.text("read_file", { project_name: "box/", file_path: far.path("shop/a.txt") })).toMatch(
    /^Error \[unknown_project\]/,
  );
  await ide.open(far.repository("blog"));
  await untilOpen(agent, "box/blog");

  expect((await near.rigctl(["remote", "remove", "box"])).code).toBe(0);
  expect(await projectsOf(agent)).toHaveLength(1);
  await until("the link has ended", () => linksInto(far).length === 0);
});

test("the very first call may be for a tool that only the remote has", async () => {
  const [far, near] = [sandbox(), sandbox()];
  await startIde(far, { projects: [far.repository("shop", { "a.txt": "far" })] });
  near.configure({ remotes: [remoteEntry("box", far)] });
  expect(await near.rigctl(["call", "read_file", "--project", "box/shop", "file_path=a.txt"])).toMatchObject({
    code: 0,
    stdout: "L1: far\n",
  });
});

test("open_project launches an IDE on the remote", async () => {
  const [far, near] = [sandbox({ env: { DISPLAY: ":99" } }), sandbox()];
  const ide = installIde(far, { folder: ".local/share/JetBrains/Toolbox/apps/goland" });
  const path = far.repository("api", { "go.mod": "module api\n" });
  near.configure({ remotes: [remoteEntry("box", far, { env: far.env })] });
  const agent = await near.agent();
  expect(await agent.text("open_project", { path: `box/${path}` })).toMatch(/^(?!Error).*Put "box\/" before/s);
  expect(ide.events("opened")).toHaveLength(1);
  expect(await agent.text("read_file", { project_name: "box/api", file_path: "go.mod" })).toContain("module api");
});

test("paths map both ways, and file contents do not", async () => {
  const { far, ide, agent } = await twoMachines({
    entry: (_near, far) => ({ paths: [{ local: "/mnt/box", remote: far.home }] }),
  });
  expect((await untilOpen(agent, "box/shop")).path).toBe("/mnt/box/shop");
  const text = `/mnt/box/shop ${far.path("shop")}`;
  const input = { project_name: "box//mnt/box/shop", pathInProject: "/mnt/box/shop/b.txt", text };
  await agent.call("create_new_file", input);
  expect(far.read("shop/b.txt")).toBe(text);
  expect(await agent.text("read_file", inShop({ file_path: "/mnt/box/shop/b.txt" }))).toBe(`L1: ${text}`);
  expect(await agent.text("create_new_file", input)).toContain("File already exists: /mnt/box/shop/b.txt");

  expect(await agent.text("read_file", { project_name: `box/${far.path("shop")}`, file_path: "b.txt" })).toContain(
    "Pass box//mnt/box/shop.",
  );

  const problem = (root) => ({ file: `${root}/shop/b.txt`, message: `clashes with ${root}/shop/a.txt` });
  await ide.script("build_project", { reply: { problems: [problem(far.home)] } });
  expect(await agent.json("build_project", inShop())).toEqual({ problems: [problem("/mnt/box")] });
});

test("a link cut mid-call runs an edit once and a read again", async () => {
  const { far, ide, agent, gate } = await twoMachines();
  for (const tool of ["create_new_file", "read_file"]) await ide.script(tool, { until: gate });
  const edit = agent.text("create_new_file", inShop({ pathInProject: "b.txt" }));
  const read = agent.text("read_file", inShop({ file_path: "a.txt" }));
  await Promise.all([ide.untilCalled("create_new_file"), ide.untilCalled("read_file")]);
  cutLinksInto(far);
  expect(await edit).toMatch(/^Error \[outcome_unknown\]/);
  await ide.untilCalled("read_file", 2);
  writeFileSync(gate, "");
  expect(await read).toBe("L1: far");
  expect(ide.calls("create_new_file")).toHaveLength(1);
});

test("after this machine has slept, an edit waits for a new link instead of going down the dead one", async () => {
  const { near, far, ide, agent } = await twoMachines({ entry: () => ({ heartbeatMs: 1500 }) });
  const [daemon] = near.daemonPids();
  kill(daemon, "SIGSTOP");
  cutLinksInto(far, "SIGSTOP");
  const fellAsleep = Date.now();
  await until("two heartbeats have been missed", () => Date.now() - fellAsleep > 3000);
  const edit = agent.text("create_new_file", inShop({ pathInProject: "b.txt" }));
  kill(daemon, "SIGCONT");
  expect(await edit).toBe("[success]");
  expect(ide.calls("create_new_file")).toHaveLength(1);
  expect(near.daemonLog()).toContain("It stopped answering");
});

test("a remote's daemon may restart, and one that was stopped stays stopped", async () => {
  const { near, far, agent } = await twoMachines({ nearConfig: { ideWaitMs: 500 } });
  const read = () => agent.text("read_file", inShop({ file_path: "a.txt" }));
  await far.killDaemon();
  expect(await read()).toBe("L1: far");
  await far.rigctl(["stop"]);
  await until("the remote is lost", async () => (await stateOf(near)) === "lost");
  expect(await read()).toMatch(/^Error \[backend_unavailable\].*was stopped with `rigctl stop`/s);
  expect(far.daemonPids()).toEqual([]);
  await far.rigctl(["start"]);
  expect(await read()).toBe("L1: far");
});

test("each side's policy applies, and a call in the remote's review becomes a job here", async () => {
  const rules = [{ action: "deny", tool: "create_new_file", project: "box/shop" }];
  const { near, far, ide, agent } = await twoMachines({
    nearConfig: { jobAfterMs: 3000, policy: { preset: "always_ask", rules } },
    farConfig: {
      policy: {
        rules: [
          { action: "ask", class: "execute" },
          { action: "deny", tool: "reformat_file" },
        ],
      },
    },
  });
  const settled = async (text) => {
    const job_id = /job_id: (\w+)/.exec(text)?.[1];
    return job_id ? settled(await agent.text("wait_for_job", { job_id })) : text;
  };
  far.files("shop/sub");
  for (const project_name of ["box/shop", "box/shop:goland", `box/${far.path("shop/sub")}`]) {
    const text = await settled(await agent.text("create_new_file", { project_name, pathInProject: "b.txt" }));
    expect(text).toMatch(/^Error \[denied\]/);
  }
  expect(await settled(await agent.text("reformat_file", inShop({ files: ["a.txt"] })))).toMatch(/^Error \[denied\]/);

  const pending = agent.text("execute_terminal_command", inShop({ command: "make" }));
  await approveWaiting(near);
  await untilWaiting(far);
  const job_id = /job_id: (\w+)/.exec(await pending)[1];
  expect(await agent.text("wait_for_job", { job_id })).toMatch(
    /rig on box, which last said that it waits for the user/,
  );
  expect(ide.calls("execute_terminal_command")).toEqual([]);
  await approveWaiting(far);
  expect(await settled(await pending)).toContain("ran make");
});

test("two rigs that add each other see each other once, and both go to sleep", async () => {
  const [a, b] = [sandbox(), sandbox()];
  a.configure({ idleExitMs: 1500, remotes: [remoteEntry("b", b)] });
  b.configure({ idleExitMs: 1500, remotes: [remoteEntry("a", a)] });
  const [inA, inB] = await Promise.all([a.agent({ cwd: a.repository("one") }), b.agent({ cwd: b.repository("two") })]);
  const names = async (agent) => (await projectsOf(agent)).map(({ project_name }) => project_name).join();
  await until("each lists both", async () => `${await names(inA)} ${await names(inB)}` === "one,b/two two,a/one");
  expect(await inA.text("search_ide_tools", { project_name: "b/a/one" })).toMatch(/^Error \[unknown_project\]/);
  await Promise.all([inA.close(), inB.close()]);
  await until("both daemons have exited", () => a.daemonPids().length + b.daemonPids().length === 0);
});

test("a remote that hangs holds up nothing here, and is listed as last seen", async () => {
  const { near, far, agent } = await twoMachines();
  await startIde(near, { projects: [near.path("shop")] });
  await agent.close();
  await near.rigctl(["stop"]);
  near.configure({ remotes: [{ name: "box", command: "sleep", args: ["600"] }] });
  const next = await near.agent({ cwd: "shop" });
  let answered = false;
  next
    .text("read_file", inShop({ file_path: "a.txt" }))
    .finally(() => (answered = true))
    .catch(() => {});
  expect(await next.text("read_file", { file_path: "a.txt" })).toBe("L1: near");
  expect((await projectsOf(next)).at(-1)).toMatchObject({ project_name: "box/shop", path: far.path("shop") });
  expect([await stateOf(near), answered]).toEqual(["starting", false]);
});

test("remote add checks a command, and saves only what works", async () => {
  const [far, near] = [sandbox(), sandbox()];
  const add = (name, ...rest) => near.rigctl(["remote", "add", name, ...rest]);
  const link = ["--command", "--", "env", `HOME=${far.home}`, process.execPath, executable("rig-mcp"), "--link"];
  const { command, args } = stdioServer("/dev/null");
  for (const [rest, complaint] of [
    [["box", "--command", "--", "no-such-program"], "no-such-program was not found"],
    [["box", "--command", "--", command, ...args], "What answers there is not rig"],
    [["box", "--", "-oProxyCommand=true"], "ssh must be an ssh destination"],
    [["box", "host", "--bin", "/a'b"], "bin must be absolute folders"],
    [["a/b", ...link], "name must be"],
  ]) {
    expect(await add(...rest)).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) });
  }
  expect((await add("box", "host", "extra")).code).toBe(2);
  expect((await near.rigctlJson(["remote", "list"])).remotes).toEqual([]);

  for (const _again of [1, 2]) expect((await add("box", ...link)).stderr).toMatch(/^Added box: rig \d/);
  expect((await add("box", "--command", "--", "true")).stderr).toContain('A different remote named "box"');
  expect((await add("off", "--no-check", "--command", "--", "false")).code).toBe(0);
  expect((await near.rigctlJson(["remote", "list"])).remotes).toMatchObject([
    { name: "box", state: "ready" },
    { name: "off", state: "lost", failure: expect.stringContaining("false exited with code 1") },
  ]);
  expect((await near.rigctlJson(["status"])).problems).toMatchObject([{ code: "remote_down" }]);
});
