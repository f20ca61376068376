import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { doubleScript } from "../support/package.ts";
import { rigctlAtTerminal } from "../support/pty.ts";

const RENAME = { symbol: "old", file: "a.toy", new_name: "new" };
const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 3 } };

async function toyProject({ runsProjectCode, ...config } = { runsProjectCode: false }) {
  const toy = {
    extensions: [".toy"],
    command: process.execPath,
    args: [doubleScript("language-server")],
    runsProjectCode,
  };
  const box = sandbox({ config: { languages: { toy }, ...config } });
  const root = box.repository("shop", {
    ".gitignore": "script.json\n",
    "a.toy": "old\n",
    "b.toy": "old\n",
    "c.toy": "odd\n",
  });
  const script = (steps) => box.files(root, { "script.json": JSON.stringify(steps) });
  const uri = (file) => `file://${join(root, file)}`;
  const edit = (file) => ({ textDocument: { uri: uri(file), version: null }, edits: [{ range, newText: "new" }] });
  script({});
  return { box, root, script, uri, edit, agent: await box.agent({ cwd: root }) };
}

test("a language from the config starts only in a trusted folder", async () => {
  const { box, root, agent } = await toyProject({});
  expect(await agent.text("outline", { file: "a.toy" })).toMatch(
    new RegExp(`^Error \\[untrusted\\].*rigctl trust ${root}`, "s"),
  );
  await rigctlAtTerminal(box, ["trust", root]);
  expect(await agent.text("outline", { file: "a.toy" })).toMatch(/^1 symbol in a\.toy\n1: function old/);
});

test("an edit that cannot be made whole leaves every file as it was", async () => {
  const { box, root, agent, script, uri, edit } = await toyProject();
  const move = (from, to) => ({ kind: "rename", oldUri: uri(from), newUri: uri(to) });
  for (const [second, expected] of [
    [edit("../outside.toy"), /^Error \[outside_project\]/],
    [{ kind: "create", uri: uri(".git/hooks/pre-commit") }, /^Error \[outside_project\]/],
    [edit("c.toy"), /^Error \[conflict\]: The rename would replace "odd" at c\.toy:1/],
    [move("b.toy", "c.toy"), /^Error \[conflict\]: b\.toy would be moved onto c\.toy/],
    // This one fails only when a.toy has been written already.
    [move("b.toy", "c.toy/under-a-file.toy"), /^Error \[invalid_file\].*could not be written.*Nothing was changed/],
  ]) {
    script({ documentChanges: [edit("a.toy"), second] });
    expect(await agent.text("rename_symbol", RENAME)).toMatch(expected);
    expect(box.git(root, "status", "--short")).toBe("");
  }
  script({ documentChanges: [edit("a.toy"), move("a.toy", "deep/new.toy")] });
  expect(await agent.text("rename_symbol", RENAME)).toContain("1 file changed\n--- a/a.toy\n+++ b/deep/new.toy\n");
  expect([existsSync(join(root, "a.toy")), box.read(root, "deep/new.toy")]).toEqual([false, "new\n"]);
});

test.for(["b.toy", "added.toy"])("a write to %s while the server works out a rename stops it", async (file) => {
  const { box, root, agent, script, edit } = await toyProject();
  script({ documentChanges: [edit("a.toy"), edit("b.toy")], writes: { [file]: "old and more\n" } });
  expect(await agent.text("rename_symbol", RENAME)).toMatch(`Error [conflict]: ${file} changed while`);
  expect([box.read(root, "a.toy"), box.read(root, file)]).toEqual(["old\n", "old and more\n"]);
});

test("a server that keeps crashing, hangs or never finishes loading gives no false answer", async () => {
  const { agent, script } = await toyProject({ runsProjectCode: false, languageServerWaitMs: 4000 });
  const outline = () => agent.text("outline", { file: "a.toy" });
  script({ exitsOn: "initialize" });
  expect(await outline()).toMatch(/^Error \[backend_unavailable\].*exited with code 3: out of cheese/);
  script({ hangsOn: "textDocument/documentSymbol" });
  expect(await outline()).toMatch(/^Error \[timeout\]/);
  script({ loadsForever: true });
  expect(await outline()).toMatch(/^INCOMPLETE: node is still loading the project\.\n1 symbol/);
});
