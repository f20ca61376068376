import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startIde, untilServed } from "../support/jetbrains.ts";
import { GREET, serverPids, TSCONFIG, user } from "./project.ts";

const BY_IDE = /\nAnswered by WebStorm [^\n]*$/;
const BY_HEADLESS = /\nAnswered by headless \(tsc\)\.$/;
const IN_IDE = { symbol: "greet", new_name: "hello", project_name: "shop:webstorm" };
const NO_SERVER = { languages: { typescript: { command: "no-such-server" } } };
// The double takes every whole word for a use, so the module has another name.
const USER = user("./lib");

async function openShop(options = {}, files = {}, config = {}) {
  const box = sandbox({ config });
  const root = box.repository("shop", { "tsconfig.json": TSCONFIG, "lib.ts": GREET, "a.ts": USER, ...files });
  const ide = await startIde(box, { product: "webstorm", projects: [root], ...options });
  const agent = await box.agent({ cwd: root });
  await untilServed(agent, "shop", options.index ? 2 : 1);
  return { box, root, ide, agent };
}

test("with the index plugin the IDE answers as headless would, and no language server starts", async () => {
  const { box, root, agent } = await openShop({ index: true }, { "many.ts": `${USER}${"greet();\n".repeat(600)}` });
  const questions = [
    ["find_references", { symbol: "greet", limit: 1000 }],
    ["find_definition", { symbol: "greet", file: "a.ts", line: 2 }],
  ];
  const answers = [];
  for (const [tool, input] of questions) answers.push(await agent.text(tool, input));
  expect(answers[0]).toMatch(/^605 references to greet in 3 files\n/);
  expect(await agent.text("describe_symbol", { symbol: "greet" })).toMatch(
    /\nDocumentation of greet\nAnswered by WebStorm/,
  );
  box.files(root, { "b.ts": "// ERROR: planted\n// WARNING: odd\n" });
  for (const input of [{ file: "b.ts" }, { project_name: "shop:webstorm" }]) {
    expect(await agent.text("diagnostics", input)).toMatch(
      /^1 error and 1 warning .*\nb\.ts:1:4: error: planted\nb\.ts:2:4: warning: odd\nAnswered by WebStorm/,
    );
  }
  expect(serverPids(box)).toEqual([]);
  // Only a language server can tell what is new since the last commit.
  expect(await agent.text("diagnostics")).toMatch(BY_HEADLESS);
  for (const [index, [tool, input]] of questions.entries()) {
    const headless = await agent.text(tool, { ...input, project_name: "shop:headless" });
    expect(answers[index]).toMatch(BY_IDE);
    expect(answers[index].replace(BY_IDE, "")).toBe(headless.replace(BY_HEADLESS, ""));
  }
});

test.for([{ version: "2025.3" }, { version: "2026.2" }, { version: "2026.2", index: true }])(
  "the IDE formats, renames when it is pinned, and rig returns the diff: %o",
  async (options) => {
    const { box, root, agent } = await openShop(options, { "messy.ts": "export {};   \n" });
    const answer = await agent.text("rename_symbol", IN_IDE);
    expect(answer).toMatch(/^Renamed greet to hello: 2 files changed\n--- a\/a\.ts.*\+export function hello/s);
    expect(answer).toContain("\nChecked: the IDE wrote this itself, and no compiler checked it.\n");
    expect(answer).toMatch(BY_IDE);
    expect(await agent.text("format_file", { file: "messy.ts" })).toMatch(/\n\+export \{\};\nAnswered by WebStorm/);
    expect(serverPids(box)).toEqual([]);
    expect(await agent.text("rename_symbol", { symbol: "hello", new_name: "other", dry_run: true })).toMatch(
      BY_HEADLESS,
    );
    expect(box.read(root, "a.ts")).toContain("hello()");
    expect(await agent.text("rename_symbol", { symbol: "hello", new_name: "other" })).toMatch(BY_HEADLESS);
    expect(box.read(root, "a.ts")).toContain("other()");
  },
);

test("the built-in server's whole-declaration ranges and its tree of calls are read", async () => {
  const source = "/** Not greetAll. */\n@greetAll()\nexport function greet<T>(a: T) {}\n";
  const { ide, agent } = await openShop({}, { "lib.ts": source });
  const items = [{ filePath: "lib.ts", startLine: 1, startColumn: 1, endLine: 3, endColumn: 34 }];
  await ide.script("search_symbol", { reply: { items } });
  expect(await agent.text("find_symbol", { query: "gre" })).toMatch(
    /^1 symbol matching gre\nlib\.ts:3:17: .*\[symbol greet\]\nAnswered by WebStorm/,
  );
  await ide.script("search_symbol");
  const tree = (file) =>
    `└─ greet() [filePath="${file}", treePath=["greet()"]]\n   └─ used [2 usages, filePath="a.ts", treePath=["greet()","a.used"]]\n`;
  await ide.script("analyze_calls", { reply: tree("lib.ts") });
  expect(await agent.text("call_hierarchy", { symbol: "greet" })).toMatch(
    /^1 caller of greet\na\.ts:2:14: export const used/,
  );
  for (const reply of [
    tree("namesake.ts"),
    `${tree("lib.ts")}   └─ … and 3 more [treePath=["greet()"], childOffset=1]\n`,
    "?",
  ]) {
    await ide.script("analyze_calls", { reply });
    expect(await agent.text("call_hierarchy", { symbol: "greet" })).toMatch(BY_HEADLESS);
  }
});

test("an answer that is stale, cut short or malformed is not passed on", async () => {
  const { ide, agent } = await openShop({ index: true });
  const use = { file: "a.ts", line: 2, column: 21 };
  for (const [tool, reply] of [
    ["ide_find_references", { usages: [{ ...use, line: 3, context: "greet();" }] }],
    ["ide_find_references", { usages: [use], truncated: true }],
    ["ide_find_references", { usages: [use], stale: true }],
    ["ide_find_references", { usages: [{ ...use, line: "2" }] }],
    ["ide_find_references", "usages[1]{file,line,column}:\n  a.ts,2,21"],
    ["read_file", "L1: what the file held before"],
  ]) {
    await ide.script(tool, { reply });
    const answer = await agent.text("find_references", { symbol: "greet" });
    expect(answer, JSON.stringify(reply)).toMatch(/^3 references/);
    expect(answer, JSON.stringify(reply)).toMatch(BY_HEADLESS);
    await ide.script(tool);
  }
  await ide.script("read_file", { reply: "L1: old" });
  expect(await agent.text("find_references", { symbol: "greet", project_name: "shop:webstorm" })).toMatch(
    /^Error \[tool_unavailable\]/,
  );
});

test("while the IDE indexes, its answers say so and it is given no edit", async () => {
  const { root, ide, agent } = await openShop({ index: true });
  await ide.set({ indexing: [root] });
  expect(await agent.text("diagnostics", { file: "a.ts" })).toMatch(/^INCOMPLETE: .*still indexing/);
  expect(await agent.text("find_references", { symbol: "greet" })).toMatch(/^INCOMPLETE: .*still indexing/);
  expect(await agent.text("rename_symbol", IN_IDE)).toMatch(/^Error \[tool_unavailable\]/);
  expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hello" })).toMatch(BY_HEADLESS);
  expect(ide.calls("ide_refactor_rename")).toEqual([]);
});

test("what the IDE lacks, or a language that it does not know, goes to headless", async () => {
  const { agent } = await openShop({ product: "clion" }, { "b.ts": "export const b: number = '';\n" });
  expect(await agent.text("find_references", { symbol: "greet" })).toMatch(BY_HEADLESS);
  expect(await agent.text("diagnostics", { file: "b.ts" })).toMatch(/^1 error.*headless/s);
});

test.for([
  ["a keyword", "class", {}, /^Error \[invalid_arguments\]: class is a keyword/],
  ["a name that is taken", "used", {}, /^Error \[conflict\]: used is taken/],
  [
    "an HTML element",
    "view",
    { "lib.ts": "export function View() {}\n", "a.ts": "", "b.tsx": 'import { View } from "./lib";\n<View />;\n' },
    /^Error \[invalid_arguments\]: <view> would be an HTML element/,
  ],
])("the IDE is not asked for a rename to %s", async ([, new_name, files, refusal]) => {
  const { box, root, ide, agent } = await openShop({}, files);
  const rename = { symbol: files["b.tsx"] ? "View" : "greet", new_name };
  expect(await agent.text("rename_symbol", rename)).toMatch(refusal);
  expect(await agent.text("rename_symbol", { ...IN_IDE, ...rename })).toMatch(
    /^Error \[(invalid_arguments|tool_unavailable)\]/,
  );
  expect([ide.calls("rename_refactoring"), box.git(root, "status", "--short")]).toEqual([[], ""]);
});

test("with no language server the IDE renames, and an edit that it fails or loses is not passed on", async () => {
  const { box, root, ide, agent } = await openShop({}, {}, NO_SERVER);
  const rename = () => agent.text("rename_symbol", { symbol: "greet", new_name: "hello" });
  await ide.script("rename_refactoring", { reply: { applied: false } });
  expect(await rename()).toMatch(/^Error \[backend_error\]: WebStorm .* did not finish the edit/);
  await ide.script("rename_refactoring", { until: box.path("never") });
  const answer = rename();
  await ide.untilCalled("rename_refactoring", 2);
  await ide.kill();
  expect(await answer).toMatch(/^Error \[outcome_unknown\]/);
  expect(box.git(root, "status", "--short")).toBe("");
});

test("a buffer with unsaved changes in the IDE stops an edit, whoever would make it", async () => {
  const { box, root, ide, agent } = await openShop();
  await ide.script("get_all_open_file_paths", { reply: { openFiles: ["a.ts"] } });
  await ide.script("read_file", { reply: "L1: typed but not saved" });
  for (const project_name of ["shop", "shop:headless"]) {
    expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hello", project_name })).toMatch(
      /^Error \[unsaved_changes\].*a\.ts/,
    );
  }
  expect(await agent.text("rename_symbol", IN_IDE)).toMatch(/^Error \[tool_unavailable\]/);
  expect(box.git(root, "status", "--short")).toBe("");
});

test("an IDE that cannot list its open files stops an edit", async () => {
  const { box, root, ide, agent } = await openShop();
  await ide.script("get_all_open_file_paths", { result: { content: [{ type: "text", text: "no" }], isError: true } });
  for (const project_name of ["shop", "shop:webstorm", "shop:headless"]) {
    expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hello", project_name })).toMatch(
      /^Error \[backend_unavailable\]: WebStorm .* could not say which files have unsaved changes/,
    );
  }
  expect(box.git(root, "status", "--short")).toBe("");
});

test("an IDE that never lists its open files stops an edit, and does not keep the project's turn", async () => {
  const { box, ide, agent } = await openShop();
  const rename = () => agent.text("rename_symbol", { symbol: "greet", new_name: "hello" });
  await ide.script("get_all_open_file_paths", { until: box.path("never") });
  expect(await rename()).toMatch(/^Error \[backend_unavailable\]: .* did not answer within 15 s/);
  await ide.script("get_all_open_file_paths");
  expect(await rename()).toMatch(/^Renamed/);
});

test("the IDE is given no edit of a read-only file", async () => {
  const { box, root, agent } = await openShop();
  chmodSync(join(root, "a.ts"), 0o444);
  expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hello" })).toMatch(/a\.ts .* read-only/);
  expect(await agent.text("rename_symbol", IN_IDE)).toMatch(/^Error \[tool_unavailable\]/);
  expect(box.git(root, "status", "--short")).toBe("");
});
