import { execFileSync } from "node:child_process";
import { existsSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { TestAgent } from "../support/agent.ts";
import { sandbox } from "../support/fixture.ts";
import { startIde } from "../support/jetbrains.ts";
import { stdioServer } from "../support/mcp-server.ts";
import { kill, processesWithHome } from "../support/processes.ts";
import { rigctlAtTerminal } from "../support/pty.ts";
import { approveWaiting, untilWaiting } from "../support/review.ts";
import { until } from "../support/until.ts";
import { copiedShim, NEVER_ASK, untilOpen } from "./support.ts";

const FILE_TOOLS = ["read_file", "get_file_text_by_path", "create_new_file", "lint_files", "search_*"];

/** A host whose IDE has shop and vault open, with an endpoint besides. Only shop is shared, with the IDE's file tools. */
async function sharedShop({
  config = {},
  as = "/workspace",
  tools = FILE_TOOLS,
  options = [],
  ide: ideOptions = {},
} = {}) {
  const box = sandbox({
    config: { ...NEVER_ASK, endpoints: [{ id: "mail", ...stdioServer("/dev/null") }], ...config },
  });
  const shop = box.repository("shop", { "a.txt": "ours" });
  const vault = box.repository("vault", { "key.txt": "hush" });
  const ide = await startIde(box, { projects: [shop, vault], ...ideOptions });
  const host = await box.agent({ cwd: vault });
  await untilOpen(host, "shop");
  const added = tools.flatMap((tool) => ["--tool", tool]);
  const { socket } = await box.rigctlJson(["share", "shop", "--as", as, ...added, ...options]);
  const guest = (more = {}) => box.agent({ cwd: vault, ...more, args: ["--socket", socket, ...(more.args ?? [])] });
  return { box, shop, vault, ide, host, socket, guest, agent: await guest() };
}

describe("through a share", () => {
  test("there is one project, in the agent's own paths, and file contents are untouched", async () => {
    const { box, shop, ide, agent } = await sharedShop();
    expect(await agent.json("list_projects")).toMatchObject({
      projects: [{ project_name: "shop", path: "/workspace", current: true }],
      total: 1,
      problems: [],
    });
    for (const project_name of [undefined, "shop", "shop:goland", "/workspace", "/workspace/"]) {
      expect(await agent.text("read_file", { project_name, file_path: "/workspace/a.txt" })).toBe("L1: ours");
    }
    const text = `/workspace/a ${shop}/b`;
    await agent.call("call_ide_tool", { tool: "create_new_file", arguments: { pathInProject: "/workspace/b", text } });
    expect(box.read("shop/b")).toBe(text);
    expect(await agent.text("read_file", { file_path: "b" })).toBe(`L1: ${text}`);
    expect(await agent.text("create_new_file", { pathInProject: "b" })).toContain("already exists: /workspace/b");
    expect(await agent.text("open_project", { path: "/workspace" })).not.toMatch(new RegExp(`^Error|${box.home}`));
    expect(new Set(ide.calls("read_file").map(({ project }) => project))).toEqual(new Set([shop]));
  });

  test("no IDE tool that takes or shows a file is offered unasked", async () => {
    const { agent } = await sharedShop({ tools: [] });
    const names = (await agent.json("search_ide_tools", { limit: 500 })).tools.map(({ name }) => name);
    expect(names).toContain("get_project_modules");
    expect(names.filter((name) => /file|search_(text|regex|symbol)/.test(name))).toEqual([]);
    expect(await agent.text("get_file_problems", { filePath: "a.txt" })).toMatch(/^Error \[unknown_tool\]/);
  });

  test("an IDE that has the project open answers no code tool", async () => {
    const { box, host, agent } = await sharedShop();
    box.files("shop", { "tsconfig.json": "{}", "a.ts": "export function one() {}\n" });
    expect(await host.text("find_symbol", { project_name: "shop", query: "one" })).toContain("Answered by GoLand");
    expect(await agent.text("find_symbol", { query: "one" })).toContain("Answered by headless");
  });

  test("no argument leads out of the folder", async () => {
    const { box, shop, vault, ide, agent } = await sharedShop();
    symlinkSync(vault, `${shop}/out`);
    symlinkSync(`${vault}/new.txt`, `${shop}/dangling`);
    symlinkSync("a.txt", `${shop}/alias`);
    box.worktree("shop", "shop/.worktrees/fix");
    const paths = [
      ...[`${vault}/key.txt`, `${shop}/a.txt`, "/workspace2/a.txt", "../vault/key.txt", "/workspace/../vault/key.txt"],
      ...["out/key.txt", "out/missing", "out/../shop/a.txt", "dangling", ".worktrees/fix/a.txt", "..\\vault\\key.txt"],
      ...[`file://${vault}/key.txt`, "file:///workspace/%2e%2e/vault/key.txt", "file:///workspace/out/key.txt"],
      ...[`jar://${vault}/a.jar!/b`, "~/vault/key.txt", "$USER_HOME$/vault", " out/key.txt", "a\0b"],
    ];
    for (const path of paths) {
      for (const [tool, input] of [
        ["read_file", { file_path: path }],
        ["create_new_file", { pathInProject: path, overwrite: true }],
        ["call_ide_tool", { tool: "lint_files", arguments: JSON.stringify({ files: ["a.txt", path] }) }],
      ]) {
        expect(await agent.text(tool, input), `${tool} ${path}`).toMatch(/^Error \[outside_project\]/);
      }
    }
    for (const project_name of ["vault", vault, shop, "vault:goland", "box/shop", "/workspace/..", "/", 7]) {
      for (const [tool, key] of [
        ["get_project_modules", "project_name"],
        ["open_project", "path"],
      ]) {
        expect(await agent.text(tool, { [key]: project_name })).toBe(
          "Error [unknown_project]: This share has only the project shop.\nThe call did not run. Leave project_name out.",
        );
      }
    }
    for (const input of [{ projectPath: vault }, { include_external: true }]) {
      expect(await agent.text("search_symbol", { q: "a", ...input })).toMatch(/^Error \[invalid_arguments\]/);
    }
    expect(await agent.text("create_new_file", { pathInProject: ".git/hooks/pre-commit" })).toMatch(
      /^Error \[denied\]/,
    );
    expect(ide.calls().filter(({ name }) => /read_file|create_new_file|lint_files|search_symbol/.test(name))).toEqual(
      [],
    );
    expect(await agent.text("lint_files", { files: Array(501).fill("a.txt") })).toMatch(/^Error \[limit_exceeded\]/);
    expect((await box.rigctl(["log", "--json"])).stdout).toContain("outside_project");
    expect(await agent.text("read_file", { file_path: "alias" })).toBe("L1: ours");
    execFileSync("mkfifo", [`${box.files("shop/piped", { "b.txt": "read" })}/.git`]);
    expect(await agent.text("read_file", { file_path: "piped/b.txt" })).toBe("L1: read");
  });

  test("no endpoint, window, unknown tool, resource or job of the host's is there", async () => {
    const extraTools = [
      ["vscode_execute_code", "code*"],
      ["git_status", ""],
      ["git_log", ""],
      ["git_list_windows", ""],
    ];
    const { box, vault, ide, host, agent, guest } = await sharedShop({
      config: { jobAfterMs: 2000 },
      options: ["--tool", "git_l*", "--tool", "mail*"],
      ide: { extraTools, steroid: "bridge" },
    });
    await Promise.all([host.untilListed("mail__echo"), host.untilListed("steroid_execute_code")]);
    const searched = (await agent.json("search_ide_tools", { limit: 500 })).tools.map(({ name }) => name);
    for (const names of [await agent.toolNames(), searched]) {
      expect(names).toEqual(
        expect.arrayContaining(["read_file", "git_log", "steroid_execute_code", "vscode_execute_code"]),
      );
      expect(names.filter((name) => /mail|window|screenshot|input|git_status|open_file/.test(name))).toEqual([]);
    }
    for (const tool of ["mail__echo", "git_status", "git_list_windows", "steroid_take_screenshot", "list_windows"]) {
      const refusal = `Error [unknown_tool]: This share has no tool named "${tool}".`;
      expect(await agent.text(tool)).toContain(refusal);
      expect(await agent.text("call_ide_tool", { tool })).toContain(refusal);
    }
    expect((await host.request("resources/list")).resources).not.toEqual([]);
    expect(await agent.request("resources/list")).toEqual({ resources: [] });
    expect(await agent.request("prompts/list")).toEqual({ prompts: [] });
    await expect(agent.request("resources/read", { uri: "notes://today" })).rejects.toThrow("Resource not found");
    const posingAsRig = await guest({ args: ["--link"] });
    for (const method of ["rig/overview", "rig/take_over", "prompts/get"]) {
      await expect(posingAsRig.request(method, { version: "99" })).rejects.toThrow("Method not found");
    }

    await ide.script("read_file", { until: box.path("gate"), reply: `${vault} stays` });
    const jobOf = async (asker) => /job_id: (\w+)/.exec(await asker.text("read_file", { file_path: "a.txt" }))[1];
    const [theirs, ours] = await Promise.all([jobOf(host), jobOf(agent)]);
    for (const tool of ["cancel_job", "wait_for_job"]) {
      expect(await agent.text(tool, { job_id: theirs })).toContain("There is no job");
    }
    writeFileSync(box.path("gate"), "");
    expect(await agent.text("wait_for_job", { job_id: ours })).toBe(`${vault} stays`);
  });

  test("what comes back names nothing else of the host", async () => {
    const { box, shop, vault, ide, agent } = await sharedShop({ ide: { version: "2025.3" } });
    symlinkSync(`${vault}/key.txt`, `${shop}/linked.txt`);
    const search = async (searchText) => (await agent.json("search_in_files_by_text", { searchText })).entries;
    expect(await search("hush")).toEqual([]);
    expect(await search("ours")).toEqual([{ filePath: "a.txt", lineNumber: 1, lineText: "ours" }]);

    const client = `${box.home}/Bob's Client (old)/tax return.ts`;
    const said = `${shop}/a.txt needs ${vault}/key.txt and '${client}' for /api/keys\n${client}:3: bad\nin ${client}\n${box.files(`${shop} copy`)}/key.txt\n${vault}:${shop}/a.txt`;
    await ide.script("get_project_modules", { progress: [said], reply: { said, modules: [{ path: "../vault" }] } });
    const result = await agent.call("get_project_modules", {}, { progressToken: 1 });
    const shown = {
      said: [
        "/workspace/a.txt needs <outside the share> '<outside the share>' for /api/keys",
        "<outside the share>:3: bad",
        "in <outside the share>",
        "<outside the share>",
        "<outside the share>:/workspace/a.txt",
      ].join("\n"),
      modules: [],
    };
    expect(JSON.parse(result.content[0].text)).toEqual(shown);
    expect(JSON.stringify([result, agent.received])).not.toContain(box.home);

    const text = 'Project not found: "shop". Available projects: [vault]';
    await ide.script("get_project_modules", { result: { isError: true, content: [{ type: "text", text }] } });
    expect(await agent.text("get_project_modules")).not.toContain("vault");

    box.files("shop", { big: "x".repeat(9 * 2 ** 20) });
    expect(await agent.text("get_file_text_by_path", { pathInProject: "big" })).toMatch(/^Error \[limit_exceeded\]/);
    expect(existsSync(box.path(".rig/results"))).toBe(false);
  });

  test("an outline keeps the file's own words", async () => {
    const box = sandbox();
    const shop = box.repository("shop", { "tsconfig.json": "{}", "a.ts": 'export const pages = { "/dev/tools": 1 };' });
    const agent = await box.agent({ args: ["--socket", (await box.rigctlJson(["share", shop])).socket] });
    expect(await agent.text("outline", { file: "a.ts" })).toContain('property "/dev/tools"');
  });

  test("execute calls and builds go to review whatever the preset, until allowed for that share", async () => {
    const { box, ide, guest } = await sharedShop();
    const agent = await guest({ capabilities: { elicitation: {} } });
    agent.onRequest = () => ({ action: "accept", content: { decision: "approve" } });
    for (const [tool, input] of [
      ["execute_terminal_command", { command: "make" }],
      ["build_project", {}],
    ]) {
      const answer = agent.text(tool, input);
      await untilWaiting(box);
      expect(ide.calls(tool)).toEqual([]);
      await approveWaiting(box);
      expect(await answer).not.toMatch(/^Error/);
    }
    expect(agent.notifications("elicitation/create")).toEqual([]);
    expect((await rigctlAtTerminal(box, ["allow", "build_project", "--share", "shop", "--for", "1h"])).code).toBe(0);
    expect(await agent.json("build_project")).toMatchObject({ isSuccess: true });
    await box.rigctl(["share", "remove", "shop"]);
    expect((await box.rigctlJson(["allow", "--list"])).allowances).toEqual([]);
  });

  test("a path is followed again after the call has waited", async () => {
    const rules = [{ action: "ask", tool: "create_new_file" }];
    const { box, shop, vault, agent } = await sharedShop({ config: { policy: { rules } }, as: "/usr/src/app" });
    const answer = agent.text("create_new_file", { pathInProject: "/usr/src/app/later/new.txt" });
    await untilWaiting(box);
    symlinkSync(vault, `${shop}/later`);
    await approveWaiting(box);
    expect(await answer).toMatch(
      /^Error \[outside_project\]: "\/usr\/src\/app\/later\/new.txt".*inside \/usr\/src\/app,/s,
    );
    expect(existsSync(`${vault}/new.txt`)).toBe(false);

    rmSync(shop, { recursive: true });
    symlinkSync(vault, shop);
    expect(await agent.text("read_file", { file_path: "key.txt" })).toContain(
      "The shared folder is no longer on the host",
    );
    await box.rigctl(["restart"]);
    expect((await box.rigctlJson(["share", "list"])).shares).toMatchObject([
      { state: "lost", failure: expect.stringContaining("is reached through a link") },
    ]);
  });

  test("a folder inside an open project does not get that project", async () => {
    const { box, ide, guest } = await sharedShop({ options: ["--read-only"] });
    expect(await (await guest()).text("create_new_file", { pathInProject: "b" })).toMatch(/^Error \[denied\]/);
    const { socket } = await box.rigctlJson(["share", box.files("shop/part")]);
    const agent = await box.agent({ args: ["--socket", socket] });
    expect(await agent.text("read_file", { file_path: "a.txt" })).toMatch(/^Error/);
    expect(await agent.text("open_project", { path: box.path("shop/part") })).not.toMatch(/\bshop\b(?!\/part)/);
    expect(ide.calls("read_file").filter(({ project }) => project === box.path("shop"))).toEqual([]);
  });

  test("rig writes a code tool's edit itself, since an IDE would also change files outside", async () => {
    const { box, ide, host, agent } = await sharedShop();
    box.files("shop", { "tsconfig.json": "{}", "a.ts": "export function one() {}\n" });
    await host.call("rename_symbol", { project_name: "shop:goland", symbol: "one", new_name: "two" });
    expect(ide.calls("rename_refactoring")).toHaveLength(1);
    expect(await agent.text("rename_symbol", { symbol: "two", new_name: "three" })).toContain("+export function three");
    expect(
      await agent.text("rename_symbol", { project_name: "shop:goland", symbol: "three", new_name: "four" }),
    ).toMatch(/^Error \[tool_unavailable\]/);
    expect(ide.calls("rename_refactoring")).toHaveLength(1);
  });

  test("no agent has an IDE open a trusted folder in which a share's agents can write", async () => {
    const box = sandbox({ env: { DISPLAY: ":99" } });
    const shop = box.repository("shop");
    await startIde(box, { folder: ".local/share/JetBrains/Toolbox/apps/goland", projects: [box.repository("other")] });
    await rigctlAtTerminal(box, ["trust", shop]);
    const { socket } = await box.rigctlJson(["share", shop]);
    for (const agent of [await box.agent({ args: ["--socket", socket] }), await box.agent({ cwd: shop })]) {
      expect(await agent.text("open_project", { path: shop })).toMatch(/^Error \[untrusted\].*the share shop/);
    }
    expect((await box.rigctl(["open", shop])).stdout).toContain("Opened");
  });

  test("a launch does not name the other worktree that decided which IDE", async () => {
    const box = sandbox({ env: { DISPLAY: ":99" } });
    const shop = box.repository("shop");
    const folder = ".local/share/JetBrains/Toolbox/apps/goland";
    await startIde(box, { folder, projects: [box.worktree("shop", "merger")] });
    await untilOpen(await box.agent(), "shop@merger");
    const { socket } = await box.rigctlJson(["share", shop, "--as", "/workspace"]);
    const agent = await box.agent({ args: ["--socket", socket] });
    const result = await agent.call("open_project", { path: "/workspace" }, { progressToken: 1 });
    expect(result.content[0].text).toMatch(/^Opened \/workspace in GoLand/);
    expect(JSON.stringify([result, agent.received])).not.toContain("merger");
  });
});

describe("a share", () => {
  const pathsOf = async (agent) => (await agent.json("list_projects")).projects.map(({ path }) => path);

  test("outlasts restarts and idleness, and ends when it is removed", async () => {
    const box = sandbox({ config: { idleExitMs: 1000 } });
    const socket = box.path("sockets/rig.sock");
    await box.rigctlJson(["share", ".", "--as", "/workspace", "--socket", socket], { cwd: box.repository("shop") });
    expect(statSync(socket).mode & 0o777).toBe(0o600);
    const unshared = sandbox({ config: { idleExitMs: 2000 } });
    await unshared.rigctl(["start"]);
    await until("a daemon with no share has idled out", () => unshared.daemonPids().length === 0);

    rmSync(socket);
    await box.rigctl(["share", "list"]);
    const agent = await unshared.agent({ args: ["--socket", socket] });
    for (const restart of [() => box.rigctl(["restart"]), () => box.killDaemon().then(() => box.rigctl(["start"]))]) {
      await restart();
      expect(await pathsOf(agent)).toEqual(["/workspace"]);
    }
    expect((await box.rigctlJson(["share", "list"])).shares).toMatchObject([
      { name: "shop", state: "ready", agents: 1 },
    ]);
    expect((await box.rigctl(["share", "remove", "shop"])).code).toBe(0);
    expect(await agent.text("list_projects")).toMatch(/^Error \[daemon_unavailable\]: Nothing listens/);
    expect([existsSync(socket), unshared.daemonPids()]).toEqual([false, []]);
  });

  test("leaves nothing to a later one of the same name", async () => {
    const box = sandbox();
    const share = (folder) => box.rigctlJson(["share", box.repository(folder), "--as", "/workspace"]);
    const agent = await box.agent({ args: ["--socket", (await share("one/shop")).socket] });
    await box.rigctl(["share", "remove", "shop"]);
    await share("two/shop");
    expect(await agent.text("list_projects")).toMatch(/^Error \[daemon_unavailable\]: Nothing listens/);
  });

  test("advises mounting the socket's folder only if nothing else is in it", async () => {
    const box = sandbox();
    const shop = box.repository("shop");
    const advice = async (name, socket) =>
      (await box.rigctl(["share", shop, "--name", name, "--socket", box.path(socket)])).stderr;
    expect(await advice("alone", "sockets/rig.sock")).toContain(`Mount ${box.path("sockets")} `);
    expect(await advice("beside", ".rig/shop.sock")).toContain(`Do not mount ${box.path(".rig")}`);
  });

  test("over a command's stdio serves several agents, and comes back when either end dies", async () => {
    const box = sandbox();
    const [shim, socket] = [copiedShim(box), box.path("inside/rig.sock")];
    const command = ["--command", "--", process.execPath, shim, "--listen", socket];
    const added = await box.rigctl(["share", box.repository("shop"), "--as", "/workspace", ...command]);
    expect(added).toMatchObject({ code: 0, stdout: expect.stringContaining("ready") });
    const start = () => new TestAgent(box.spawn(process.execPath, [shim, "--socket", socket])).initialize();
    const [one, two] = await Promise.all([start(), start()]);
    expect(await one.text("x".repeat(10), { filler: "x".repeat(5 * 2 ** 20) })).toMatch(/^Error \[unknown_tool\]/);
    const bridges = () => processesWithHome(box.home).filter(({ command }) => command.includes("--listen"));
    for (const fault of [
      () => kill(bridges()[0].pid),
      () => box.rigctl(["restart"]),
      () => box.killDaemon().then(() => box.rigctl(["start"])),
    ]) {
      await fault();
      await until(
        "both are served",
        async () => `${await pathsOf(one)}${await pathsOf(two)}` === "/workspace/workspace",
      );
    }
    await one.close();
    await until("one agent is left", async () => (await box.rigctlJson(["share", "list"])).shares[0].agents === 1);
    expect(bridges()).toHaveLength(1);
    await box.rigctl(["share", "remove", "shop"]);
    await until("the command has ended", () => bridges().length === 0);
  });

  test("that is written into the config by hand may use ~ and a slash at the end", async () => {
    const box = sandbox({
      config: { shares: [{ name: "s", path: "~/shop/", as: "/work space/", socket: "~/s.sock" }] },
    });
    box.repository("shop");
    await box.rigctl(["start"]);
    expect(await pathsOf(await box.agent({ args: ["--socket", box.path("s.sock")] }))).toEqual(["/work space"]);
  });

  test("that cannot be served is refused with the cause, and not saved", async () => {
    const box = sandbox();
    const shop = box.repository("shop", { "a.txt": "kept" });
    for (const [args, complaint] of [
      [[box.home], "holds your home folder"],
      [[box.path(".rig/state")], "rig's own files"],
      [["shopp"], 'No project is named "shopp"'],
      [[`${shop}/a.txt`], "is not a folder"],
      [[shop, "--as", "workspace"], "as must be an absolute path"],
      [[shop, "--socket", `${shop}/a.txt`], "is not a socket"],
      [[shop, "--socket", box.path(".rig/mcp.sock")], "something listens on"],
      [[shop, "--socket", box.path("x".repeat(100))], "longer than the 103 bytes"],
      [[shop, "--command", "--", "no-such-program"], "no-such-program was not found"],
      [[shop, "--command", "--", "sh", "-c", "echo Welcome to this fine machine; exec sleep 600"], "printed what"],
    ]) {
      box.files(".rig/state");
      expect(await box.rigctl(["share", ...args])).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(complaint),
      });
    }
    expect((await box.rigctlJson(["share", "list"])).shares).toEqual([]);
    expect(box.read("shop/a.txt")).toBe("kept");
    expect((await box.run(process.execPath, [copiedShim(box), "--socket", ""])).code).toBe(2);
  });
});
