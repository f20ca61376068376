import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { rigctlAtTerminal } from "../support/pty.ts";
import { approveWaiting, untilWaiting, waitingCalls } from "../support/review.ts";
import { until } from "../support/until.ts";
import { EXECUTE, lastCall, logOf, script, withEndpoint, withIde } from "./setting.ts";

const DENIED = /^Error \[denied\]: .*\nThe call did not run/;

/** Every way to reach one of the IDE's own tools. Each gives the text of the result. */
function routesTo(tool, input, { box, agent, shop }) {
  const line = `${tool} ${Object.entries(input)
    .map(([key, value]) => `--${key} ${value}`)
    .join(" ")}`;
  return [
    () => agent.text(tool, input),
    () => agent.text("call_ide_tool", { tool, arguments: JSON.stringify(input) }),
    () => agent.text(tool, { ...input, project_name: "shop:goland" }),
    () => agent.text(tool, { ...input, project_name: shop }),
    () => agent.text("execute_tool", { command: line }),
    () => agent.text("call_ide_tool", { tool: "execute_tool", arguments: { command: line } }),
    () => box.rigctl(["call", tool, "--project", "shop", "--args", JSON.stringify(input)]).then(({ stderr }) => stderr),
  ];
}

describe("presets", () => {
  test("by default only execute calls wait, and not those that the IDE asks about itself", async () => {
    const { box, ide, agent, ran } = await withIde();
    await agent.call("read_file", { file_path: "main.go" });
    await agent.call("create_new_file", { pathInProject: "new.go" });
    await agent.call("execute_terminal_command", { command: "ls" });
    expect((await logOf(box, "-p", "shop")).map(({ tool, decision, by }) => [tool, decision, by])).toEqual([
      ["read_file", "allowed", undefined],
      ["create_new_file", "allowed", undefined],
      ["execute_terminal_command", "allowed", "the IDE's own question"],
    ]);

    const result = agent.text(EXECUTE, script("one()"));
    await untilWaiting(box);
    expect(ran()).toEqual([]);
    expect(await approveWaiting(box)).toMatchObject({
      project: "shop",
      product: expect.stringContaining("GoLand"),
      code: "one()",
    });
    expect(await result).toContain("ran one()");

    await ide.quit();
    ide.saveMcpSettings({ enableBraveMode: true });
    await ide.start();
    agent.call("execute_terminal_command", { command: "ls" }).catch(() => {});
    expect(await untilWaiting(box)).toMatchObject([{ code: "ls", askedBy: "preset always_ask" }]);
  });

  test("trusted asks only outside trusted projects", async () => {
    const { box, agent, shop, ran } = await withIde({ policy: { preset: "trusted" } });
    expect((await rigctlAtTerminal(box, ["trust", shop])).code).toBe(0);
    await agent.call(EXECUTE, script("inShop()"));
    agent.call(EXECUTE, script("inBlog()", { project_name: "blog" })).catch(() => {});
    expect(await untilWaiting(box)).toMatchObject([{ project: "blog" }]);
    expect(ran()).toEqual(["inShop()"]);
  });
});

describe("rules", () => {
  const create = { pathInProject: "new.go" };

  test("no route avoids a denial", async () => {
    const setting = await withIde({
      policy: { preset: "never_ask", rules: [{ action: "deny", tool: "create_*", project: "shop" }] },
    });
    const { agent, ide } = setting;
    for (const route of routesTo("create_new_file", create, setting)) expect(await route()).toMatch(DENIED);
    for (const command of [
      ' \t"create_new_file" --pathInProject x',
      'cre"ate_new"_file --pathInProject x',
      "CREATE_NEW_FILE --pathInProject x",
      'execute_tool --command "create_new_file --pathInProject x"',
      ["create_new_file --pathInProject x"],
    ]) {
      expect(await agent.text("execute_tool", { command })).toMatch(DENIED);
    }
    expect([...ide.calls("create_new_file"), ...ide.calls("execute_tool")]).toEqual([]);

    expect(await agent.text("execute_tool", { command: "search_text --q create_new_file" })).not.toMatch(DENIED);
    await agent.call("create_new_file", { ...create, project_name: "blog" });
    expect(ide.calls("create_new_file")).toHaveLength(1);
  });

  test("no route avoids a question, even where the router is allowed", async () => {
    const rules = [
      { action: "allow", tool: "execute_tool" },
      { action: "ask", class: "edit" },
    ];
    const setting = await withIde({ policy: { rules } });
    const results = routesTo("create_new_file", create, setting).map((route) => route());
    const calls = await untilWaiting(setting.box, results.length);
    for (const { id } of calls) await setting.box.rigctl(["reject", id]);
    for (const text of await Promise.all(results)) expect(text).toMatch(/^Error \[rejected\]/);
    expect([...setting.ide.calls("create_new_file"), ...setting.ide.calls("execute_tool")]).toEqual([]);
  });

  test("a denied class holds for a tool that only the router reaches", async () => {
    const rules = [
      { action: "allow", tool: "execute_tool" },
      { action: "deny", class: "execute" },
    ];
    const { agent } = await withIde({ policy: { rules }, ide: { hiddenTools: ["execute_terminal_command"] } });
    expect(await agent.text("execute_tool", { command: "execute_terminal_command --command ls" })).toMatch(DENIED);
    expect(await agent.text("execute_tool", { command: "read_file --file_path main.go" })).not.toMatch(DENIED);
  });

  test("a list of allowed tools works through the router too", async () => {
    const rules = [
      ...["list_projects", "execute_tool", "read_file"].map((tool) => ({ action: "allow", tool })),
      { action: "deny" },
    ];
    const { agent } = await withIde({ policy: { rules } });
    expect(await agent.text("execute_tool", { command: "read_file --file_path main.go" })).not.toMatch(DENIED);
    expect(await agent.text("execute_tool", { command: "search_text --q main" })).toMatch(DENIED);
  });

  test("a read-only agent can change nothing by any route, whatever is allowed", async () => {
    const setting = await withIde({ policy: { rules: [{ action: "allow" }] }, agent: { args: ["--read-only"] } });
    const agentRoutes = routesTo("create_new_file", create, setting).slice(0, -1);
    for (const route of agentRoutes) expect(await route()).toMatch(DENIED);
    expect(await setting.agent.text(EXECUTE, script("x"))).toMatch(DENIED);
    expect(await setting.agent.text("read_file", { file_path: "main.go" })).toContain("package main");
    expect(setting.ide.calls().map(({ name }) => name)).toEqual(["read_file"]);
  });

  test("the first match decides, by agent and by a path as the user writes it", async () => {
    const { box, agent, ran } = await withIde({ agent: { name: "careful" } });
    symlinkSync(box.home, box.path("link"));
    const held = agent.text(EXECUTE, script("held()"));
    await untilWaiting(box);
    box.configure({
      policy: {
        rules: [
          { action: "allow", agent: "care*", project: "~/link/blog/" },
          { action: "deny", class: "execute" },
        ],
      },
    });
    expect(await held).toContain(`denies ${EXECUTE} in shop (rule 2)`);
    await agent.call(EXECUTE, script("careful()", { project_name: "blog" }));
    expect(await (await box.agent()).text(EXECUTE, script("other()", { project_name: "blog" }))).toMatch(DENIED);
    expect(ran()).toEqual(["careful()"]);
  });

  test("a denied project is not opened either", async () => {
    const { agent, blog } = await withIde({ policy: { rules: [{ action: "deny", project: "blog" }] } });
    expect(await agent.text("open_project", { path: blog })).toMatch(DENIED);
    expect(await agent.text("outline", { file: `${blog}/main.go` })).toMatch(DENIED);
  });

  test("a broken edit of the config keeps a denial, and is reported", async () => {
    const { box, agent, configure } = await withEndpoint({ policy: { rules: [{ action: "deny", tool: "a__echo" }] } });
    configure({ policy: { rules: [{ action: "deny", tools: "a__echo" }] } });
    const problem = await until("it is reported", async () => (await box.rigctlJson(["status"])).problems[0]);
    expect(problem.message).toContain('unknown key "policy.rules[0].tools". Did you mean "tool"?');
    expect(await agent.text("a__echo")).toMatch(DENIED);
  });

  test("a pattern that could never match is refused, not ignored", async () => {
    const { box, agent, configure } = await withEndpoint({
      policy: { rules: [{ action: "deny", tool: " a__echo " }] },
    });
    expect(await agent.text("a__echo")).toMatch(DENIED);
    const faults = [
      [{ tool: "mcp__rig__a__echo" }, "without a client's prefix"],
      [{ tool: "call_ide_tool" }, "judged as the tool that it calls"],
      [{ project: "./shop" }, "a path that starts with"],
    ];
    for (const [scope, cause] of faults) {
      configure({ policy: { rules: [{ action: "deny", ...scope }] } });
      await until(cause, async () => (await box.rigctlJson(["status"])).problems[0].message.includes(cause));
    }
    const allowed = await rigctlAtTerminal(box, ["allow", "*", "--project", "shop:goland"]);
    expect(allowed).toMatchObject({ code: 1, text: expect.stringContaining('without ":backend"') });
  });
});

describe("rigctl allow", () => {
  test("covers matching calls, outlasts a restart, and can be listed and revoked", async () => {
    const { box, agent, ide, ran } = await withIde();
    await ide.open(box.worktree("shop", "night"));
    const call = (code, project_name = "shop@night") => agent.text(EXECUTE, script(code, { project_name }));
    const early = call("early()");
    await untilWaiting(box);

    const args = ["allow", EXECUTE, "--project", "shop@*", "--for", "10h"];
    expect((await box.rigctl(args)).stderr).toContain("needs a terminal");
    expect((await rigctlAtTerminal(box, args)).code).toBe(0);
    await early;
    await box.rigctl(["restart"]);
    await call("later()");
    const [allowance] = (await box.rigctlJson(["allow", "--list"])).allowances;
    expect((Date.parse(allowance.expiresAt) - Date.now()) / 3600_000).toBeCloseTo(10, 1);
    expect(await lastCall(box)).toMatchObject({ decision: "allowed", by: `allowance ${allowance.id}` });

    call("main()", "shop").catch(() => {});
    await untilWaiting(box, 1);
    expect((await box.rigctl(["allow", "--revoke", allowance.id])).code).toBe(0);
    call("revoked()").catch(() => {});
    await untilWaiting(box, 2);
    expect(ran()).toEqual(["early()", "later()"]);
  });

  test("runs out, and never lifts a denial", async () => {
    const rules = [
      { action: "deny", tool: "a__reply" },
      { action: "ask", tool: "a__echo" },
    ];
    const { box, agent } = await withEndpoint({ policy: { rules } });
    await rigctlAtTerminal(box, ["allow", "*"]);
    expect(await agent.text("a__reply")).toMatch(DENIED);
    expect(await agent.text("a__echo")).toBe("server {}");
    await box.rigctl(["allow", "--revoke", "all"]);

    expect((await rigctlAtTerminal(box, ["allow", "*", "--for", "200ms"])).code).toBe(0);
    await until("it has run out", async () => (await box.rigctlJson(["allow"])).allowances.length === 0);
    agent.call("a__echo").catch(() => {});
    await untilWaiting(box);
  });

  test("refuses wrong usage, and like review starts no daemon for it", async () => {
    const box = sandbox();
    for (const args of [
      ["x", "--for", "10"],
      ["x", "--for", "soon"],
      ["x", "--project", ""],
      ["--for", "1h"],
      ["x", "--list"],
    ]) {
      expect((await box.rigctl(["allow", ...args])).code).toBe(2);
    }
    expect(await waitingCalls(box)).toEqual([]);
    expect(box.daemonPids()).toEqual([]);
  });
});
