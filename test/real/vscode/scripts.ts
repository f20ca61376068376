import { existsSync } from "node:fs";
import { afterEach, expect, test } from "vitest";
import { textOf } from "../../support/agent.ts";
import { approveWaiting, untilWaiting } from "../../support/review.ts";
import { until } from "../../support/until.ts";
import { script } from "./desk.ts";

/** What each recipe must print, and what a file must then hold. */
const RECIPES = {
  navigate: [/^defined at src\/cart.ts:6:17\nused at .*src\/main.ts:5:10.*\ncalled by checkout src\/main.ts/],
  rename: [/^changed src\/\w+.ts src\/\w+.ts$/, "src/main.ts", /return grandTotal\(/],
  extract: [/^Extract to constant.* changed src\/cart.ts$/, "src/cart.ts", /const \w+ = item.price \* item.count;/],
  "organize-imports": [/^changed src\/main.ts$/, "src/main.ts", /^import { total } from ".\/cart";\n\nexport/],
  "run-task": [/^build exited with 3/, "built.txt", /^built/],
  "run-tests": [/^exited with 0\n.*adds up/s],
  debug: [/^in (global\.)?add at line 3\n.*^sum = 21$.*^sum \* 2 = 42$/ms],
};

export function scriptTests(world) {
  const run = (code, input = {}) => world.agent.text("vscode_execute_code", { code, reason: "a test", ...input });
  afterEach(() => world.desk.git("shop", "checkout", "--", "."));

  test("a script waits for review, and runs once it is approved", async () => {
    const { desk, shop } = world;
    const agent = await desk.agent({ name: "stranger", cwd: shop });
    const code =
      'await vscode.workspace.fs.writeFile(uri("approved.txt"), Buffer.from("yes")); return vscode.env.appName';
    const result = script(agent, code);
    await untilWaiting(desk);
    expect(existsSync(desk.path("shop/approved.txt"))).toBe(false);
    expect(await agent.text("vscode_list_commands", { query: "reloadWindow" })).toContain(
      "workbench.action.reloadWindow",
    );
    await approveWaiting(desk);
    expect(await result).toBe("code-server");
    expect(desk.read("shop/approved.txt")).toBe("yes");
    await agent.close();
  });

  test("TypeScript with imports prints, reports progress and returns", async () => {
    const { agent } = world;
    const code = `import { Position } from "vscode";
      const at: Position = new Position(1, 2);
      progress("half way");
      console.log("at", at, uri("a.ts"));
      return new Map([["folder", project.name]]);`;
    const result = await agent.call("vscode_execute_code", { code, reason: "a test" }, { progressToken: "p" });
    expect(textOf(result)).toBe(`at {"line":1,"character":2} "${world.shop}/a.ts"\n[["folder","shop"]]`);
    expect(agent.notifications("notifications/progress").map(({ params }) => params.message)).toContain("half way");
  });

  test("an error names the script's line, and keeps what was printed", async () => {
    expect(await run('print("first");\ninterface A {\n  a: 1 }\nawait run("no.such.command");')).toMatch(
      /^Error \[backend_error\]: The script threw Error: no.such.command.*\n {2}at line 4: await run.*\nThe call ran.*\nfirst$/s,
    );
    expect(await run("print(1)", { reason: null })).toMatch(/^Error \[invalid_arguments\]: .*reason/);
  });

  test("a loop that never yields is stopped at the time limit, and the editor lives on", async () => {
    expect(await run("await 0; for (;;) {}", { timeout_seconds: 1 })).toMatch(/^Error \[timeout\]/);
    expect(await run("return 1")).toBe("1");
  });

  test("the status bar shows who is at work, and a cancel stops the script", async () => {
    const { agent } = world;
    const code = "try { await sleep(100_000) } finally { globalThis.stopped = true }";
    const { id } = agent.send("tools/call", {
      name: "vscode_execute_code",
      arguments: { code, reason: "Counting sheep" },
    });
    await until("the status bar says so", async () => {
      const { words, bounds } = await agent.json("take_screenshot", { ocr: true });
      return words.some(({ text, box }) => /sheep/.test(text) && box[1] > bounds.height - 40);
    });
    agent.notify("notifications/cancelled", { requestId: id });
    expect(await run("return until(() => globalThis.stopped)", { timeout_seconds: 30 })).toBe("true");
  });

  test("commands are found and run", async () => {
    const { agent } = world;
    expect(await agent.text("vscode_list_commands", { query: "restart ts server" })).toMatch(
      /typescript.restartTsServer {2}TypeScript: /,
    );
    expect(await agent.text("vscode_list_commands", { limit: 2 })).toMatch(
      /^\d{4} commands\n.*\n.*\nMore follow: pass offset 2/,
    );
    await script(agent, 'await open("src/main.ts")');
    const input = [{ $uri: "src/main.ts" }, { $position: [5, 11] }];
    const found = await agent.json("vscode_run_command", {
      command: "vscode.executeDefinitionProvider",
      arguments: input,
    });
    expect(found[0].targetUri).toBe(`${world.shop}/src/cart.ts`);
    expect(await agent.text("vscode_run_command", { command: "workbench.action.reloadWindo" })).toMatch(
      /^Error \[not_found\].*Did you mean "workbench.action.reloadWindow"/,
    );
  });

  test("every recipe is a resource, and has a test", async () => {
    const { resources } = await world.agent.request("resources/list");
    expect(resources.map(({ name }) => name).sort()).toEqual(Object.keys(RECIPES).sort());
  });

  test.for(Object.entries(RECIPES))("the recipe %s runs as it is", async ([name, [output, file, content]]) => {
    const { agent, desk } = world;
    const code = await agent.text("vscode_recipes", { name });
    const { contents } = await agent.request("resources/read", { uri: `rig://vscode/recipes/${name}` });
    expect(contents[0].text).toBe(code);
    expect(await script(agent, code)).toMatch(output);
    if (file) expect(desk.read("shop", file)).toMatch(content);
  });
}
