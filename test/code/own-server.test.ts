import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rigctlAtTerminal } from "../support/pty.ts";
import { until } from "../support/until.ts";
import { possibleIn } from "./project.ts";
import { RENAME, toyProject } from "./toy.ts";

test("a language from the config starts only in a trusted folder", async () => {
  const { box, root, agent } = await toyProject({ language: { runsProjectCode: undefined } });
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
    [move("b.toy", "c.toy/under-a-file.toy"), /^Error \[invalid_file\].*could not be written.*Nothing was changed/],
  ]) {
    script({ documentChanges: [edit("a.toy"), edit("b.toy"), second] });
    expect(await agent.text("rename_symbol", RENAME)).toMatch(expected);
    expect(box.git(root, "status", "--short")).toBe("");
  }
  script({ documentChanges: [edit("a.toy"), move("a.toy", "deep/new.toy")] });
  expect(possibleIn(await agent.text("rename_symbol", RENAME))).toEqual(["b.toy:1"]);
  expect(await agent.text("rename_symbol", { ...RENAME, exclude: ["b.toy:1"] })).toContain(
    "1 file changed\n--- a/a.toy\n+++ b/deep/new.toy\n",
  );
  expect([existsSync(join(root, "a.toy")), box.read(root, "deep/new.toy")]).toEqual([false, "new\n"]);
});

test.for(["b.toy", "added.toy"])("a write to %s while the server works out a rename stops it", async (file) => {
  const { box, root, agent, script, edit } = await toyProject();
  script({ documentChanges: [edit("a.toy"), edit("b.toy")], writes: { [file]: "old and more\n" } });
  expect(await agent.text("rename_symbol", RENAME)).toMatch(`Error [conflict]: ${file} changed while`);
  expect([box.read(root, "a.toy"), box.read(root, file)]).toEqual(["old\n", "old and more\n"]);
});

test("a server that keeps crashing, hangs or never finishes loading gives no false answer", async () => {
  const { agent, script } = await toyProject({ config: { languageServerWaitMs: 4000 } });
  const outline = () => agent.text("outline", { file: "a.toy" });
  script({ exitsOn: "initialize" });
  expect(await outline()).toMatch(/^Error \[backend_unavailable\].*exited with code 3: out of cheese/);
  script({ hangsOn: "textDocument/documentSymbol" });
  expect(await outline()).toMatch(/^Error \[timeout\]/);
  script({ loadsForever: true });
  expect(await outline()).toMatch(/^INCOMPLETE: node is still loading the project\.\n1 symbol/);
});

test.for([
  ["textDocument/rename", "rename_symbol", RENAME],
  ["textDocument/documentSymbol", "outline", { file: "a.toy" }],
])("a cancel reaches the server in %s", async ([method, name, input]) => {
  const { box, root, agent, script } = await toyProject();
  script({ hangsOn: method });
  const { id } = agent.send("tools/call", { name, arguments: input });
  await until("the server has the request", () => box.read(root, "hanging") === method);
  agent.notify("notifications/cancelled", { requestId: id });
  await until("the server has the cancel", () => box.read(root, "cancelled") === method);
});

test.for(["textDocument/rename", "textDocument/diagnostic"])(
  "a cancelled edit gives up its turn, though its server never answers %s",
  async (method) => {
    const { box, root, agent, script, edit } = await toyProject();
    script({ hangsOn: method, documentChanges: [edit("a.toy"), edit("b.toy")] });
    const { id } = agent.send("tools/call", { name: "rename_symbol", arguments: RENAME });
    await until("the server has the request", () => box.read(root, "hanging"));
    script({ documentChanges: [edit("a.toy"), edit("b.toy")] });
    agent.notify("notifications/cancelled", { requestId: id });
    expect(await agent.text("rename_symbol", { ...RENAME, line: 1 })).toMatch(/^Renamed old to new: 2 files/);
  },
);

test("a server that reports no diagnostics neither holds a rename up nor vouches for it", async () => {
  const { agent, script, edit } = await toyProject();
  script({ isSilent: true, documentChanges: [edit("a.toy"), edit("b.toy")] });
  expect(await agent.text("rename_symbol", RENAME)).toMatch(
    /^Renamed old to new: 2 files.*\nChecked: no old is left\. No compiler checked it: node has reported no diagnostics/s,
  );
});

test("a server that asks for a setting gets false, 0 and an empty string as they are", async () => {
  const settings = { toy: { off: false, none: 0, blank: "" } };
  const { agent, script } = await toyProject({ language: { settings } });
  script({ asks: ["off", "none", "blank", "unset"].map((key) => ({ section: `toy.${key}` })) });
  expect(await agent.text("describe_symbol", { symbol: "old", file: "a.toy" })).toContain('[false,0,"",null]');
});
