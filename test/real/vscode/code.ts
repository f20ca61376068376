import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { possibleIn } from "../../code/project.ts";
import { CODE_PROJECTS, createCodeProject, locationsIn, runCodeScenario } from "../../support/code-scenario.ts";
import { ideBackends } from "../../support/jetbrains.ts";
import { until } from "../../support/until.ts";
import { SHOP, script } from "./desk.ts";

const BY_EDITOR = /^Answered by code-server [\d.]+\.$/m;
const EDITOR_STATE =
  "return [vscode.window.activeTextEditor?.document.uri, vscode.window.tabGroups.all.flatMap((group) => group.tabs.map((tab) => tab.label))]";

export function codeTests(world) {
  test("the scenario of the headless code tools passes in a second window, straight after its launch", async () => {
    const { desk } = world;
    const project = CODE_PROJECTS.typescript;
    const root = createCodeProject(desk, project, "greeter");
    const agent = await desk.agent({ name: "worker-3", cwd: root });
    expect(await agent.text("open_project", { path: root, ide: "code-server" })).not.toMatch(/^Error/);
    await runCodeScenario({ box: desk, agent, root, project, answeredBy: BY_EDITOR });
    expect(await script(agent, EDITOR_STATE)).toBe("[null,[]]");

    // One browser shows both windows, and each project sees only its own.
    const [[ours], theirs] = [
      (await agent.json("list_windows")).windows,
      (await world.agent.json("list_windows")).windows,
    ];
    expect([ours.title, ...theirs.map(({ title }) => title)]).toEqual([
      expect.stringContaining("greeter"),
      expect.stringContaining("shop"),
    ]);
    expect(await world.agent.text("take_screenshot", { window_id: ours.window_id })).toMatch(/^Error \[not_found\]/);

    // Closing a window is a quit, which only open_project undoes.
    await desk.closeWindow(ours.window_id);
    await until("the window has gone", async () => (await ideBackends(agent, "greeter")).length === 0);
    await agent.close();
  });

  test("a rename through the editor refuses a keyword", async () => {
    const input = { project_name: "shop:code-server", symbol: "total", new_name: "class" };
    expect(await world.agent.text("rename_symbol", input)).toMatch(/^Error \[invalid_arguments\]: class is a keyword/);
    expect(world.desk.read("shop/src/cart.ts")).toBe(SHOP["src/cart.ts"]);
  });

  test("answers take in unsaved buffers, and edits refuse to touch one", async () => {
    const { agent, desk } = world;
    const typing = `const editor = await vscode.window.showTextDocument(await open("src/main.ts"));
      await editor.edit((edit) => edit.insert(new vscode.Position(2, 0), "export const none = total([]);\\n"));`;
    expect(await script(agent, typing)).toContain("not saved to disk: src/main.ts");
    const answer = await agent.text("find_references", { symbol: "total" });
    expect(answer).toContain("src/main.ts:3:21: export const none = total([]);");
    expect(answer).toContain("src/main.ts:6:10: return total(");
    expect(answer).toMatch(/with its unsaved changes in src\/main.ts\.$/);
    for (const project_name of ["shop", "shop:headless"]) {
      expect(await agent.text("rename_symbol", { project_name, symbol: "total", new_name: "grand" })).toMatch(
        /^Error \[unsaved_changes\]/,
      );
    }
    expect(desk.read("shop/src/cart.ts")).toBe(SHOP["src/cart.ts"]);

    // The buffer would hide this edit.
    desk.files("shop", { "src/main.ts": `${SHOP["src/main.ts"]}export const late = total([]);\n` });
    expect(await agent.text("find_references", { symbol: "total" })).toMatch(/const late.*Answered by headless/s);
    desk.git("shop", "checkout", "--", ".");
    await script(agent, 'await run("workbench.action.files.revert")');
  });

  test("a language that only the editor knows is served, without taking the user's editor", async () => {
    const { agent, desk } = world;
    const before = await script(agent, EDITOR_STATE);
    desk.files("shop", { "site.css": ".card { color: red; }\n.wide {\n  width: ;\n}\n", "job.rb": "def job; end\n" });
    expect(await agent.text("outline", { file: "site.css" })).toMatch(/1: class card|1: class \.card/);
    const problems = await agent.text("diagnostics", { file: "site.css" });
    expect(problems).toMatch(BY_EDITOR);
    expect(locationsIn(problems)).toMatchObject([
      { file: "site.css", line: 3, source: expect.stringMatching(/^error/) },
    ]);
    expect(await script(agent, EDITOR_STATE)).toBe(before);
    expect(await agent.text("outline", { file: "job.rb" })).toMatch(/^Error \[unsupported_language\]/);
  });

  test("a language that gives no sign of being ready is not believed about a file that it passes over", async () => {
    const { agent, desk } = world;
    desk.files("shop", {
      "theme.scss": "$brand: red;\na { color: $brand; }\n",
      "own.scss": "// Not the theme's $brand\n$brand: blue;\nb { color: $brand; }\n",
    });
    const references = () => agent.text("find_references", { symbol: "$brand", file: "theme.scss" });
    // With no grammar, rig cannot know a comment.
    expect(possibleIn(await references())).toEqual(["own.scss:1"]);
    desk.files("shop", { "page.scss": '@import "theme";\np { color: $brand; }\n' });
    const answer = await references();
    expect(possibleIn(answer)).toEqual(["own.scss:1", "page.scss:2"]);
    expect(answer).toContain("theme.scss:2:12");
  });

  test("agents that check one file at the same time all get its problems", async () => {
    const { agent, desk } = world;
    desk.files("shop", { "slow.css": "a {\n  top: ;\n}\n" });
    const check = async (file, times) => {
      const found = [];
      while (found.length < times) found.push(locationsIn(await agent.text("diagnostics", { file })).length);
      return found;
    };
    expect(await Promise.all([check("slow.css", 3), check("slow.css", 3), check("site.css", 2)])).toEqual([
      [1, 1, 1],
      [1, 1, 1],
      [1, 1],
    ]);
  });

  test("each folder of a multi-root workspace is a project, also one that was opened through a link", async () => {
    const { agent, desk } = world;
    const real = desk.repository("billing", { "bill.ts": "export const bill = 1;\nexport const twice = bill * 2;\n" });
    symlinkSync(real, desk.path("link"));
    desk.repository("stock", { "stock.ts": "export const stock = 1;\n" });
    desk.files(".", { "both.code-workspace": JSON.stringify({ folders: [{ path: "stock" }, { path: "link" }] }) });
    const closeWindow = await desk.openWorkspace("both");
    await until("billing is served", async () => (await ideBackends(agent, "billing"))[0]?.state === "ready");
    expect(await script(agent, "return project.name", { project_name: "billing" })).toBe("link");
    expect(await script(agent, "return project.name", { project_name: "stock" })).toBe("stock");
    const answer = await agent.text("find_references", { project_name: "billing", symbol: "bill" });
    expect(answer).toMatch(BY_EDITOR);
    expect(locationsIn(answer).map(({ file, line }) => `${file}:${line}`)).toEqual(["bill.ts:1", "bill.ts:2"]);
    expect((await agent.json("list_windows", { project_name: "billing" })).windows).toHaveLength(1);

    await script(agent, "vscode.workspace.updateWorkspaceFolders(1, 1)", { project_name: "stock" });
    await until("billing has left", async () => (await ideBackends(agent, "billing")).length === 0);
    await closeWindow();
  });
}
