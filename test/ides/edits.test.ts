import { existsSync, lstatSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { diffOf, Journal } from "../../src/common/user-files/journal.ts";
import { readUserText } from "../../src/common/user-files/jsonc.ts";
import { optionPlace, takenBack } from "../../src/daemon/backends/jetbrains/install/edits.ts";
import { SettingsXml } from "../../src/daemon/backends/jetbrains/install/xml-edit.ts";
import { sandbox } from "../support/fixture.ts";

/** A journal whose edits each add a line. */
function lineJournal() {
  const box = sandbox();
  vi.stubEnv("RIG_HOME", box.path(".rig"));
  onTestFinished(() => vi.unstubAllEnvs());
  const journal = new Journal(
    "lines",
    z.string(),
    (text, line) => text.replace(`${line}\n`, ""),
    (text) => text === "",
  );
  const edit = (name, line) => {
    const before = readUserText(box.path(name));
    return { file: box.path(name), before, after: `${before ?? ""}${line}\n`, note: line };
  };
  const undo = (select?) => {
    for (const file of journal.files(select)) journal.planUndo(file, select).apply();
  };
  return { box, journal, edit, undo, add: (name, line) => journal.apply(edit(name, line)) };
}

test("an undo leaves exactly the user's own lines, however their edits and rig's were mixed", () => {
  const { box, add, undo } = lineJournal();
  const start = fc.string({ unit: "grapheme" }).map((text) => `\uFEFF${text}\r\n`);
  const property = fc.property(start, fc.array(fc.boolean(), { maxLength: 6 }), (text, turns) => {
    box.files(".", { file: text });
    for (const [index, isRigs] of turns.entries()) {
      if (isRigs) add("file", `rig ${index}`);
      else writeFileSync(box.path("file"), `user ${index}\n`, { flag: "a" });
    }
    undo((line) => line === "rig 1");
    undo();
    expect(box.read("file")).toBe(text + turns.map((isRigs, index) => (isRigs ? "" : `user ${index}\n`)).join(""));
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
  expect(existsSync(box.path(".rig/state/lines-journal.json"))).toBe(false);
});

test("the folders that rig made go with its last file in them, unless the user has put something there", () => {
  const { box, add, undo } = lineJournal();
  for (const name of ["a/b/one", "a/b/two", "c/three"]) add(name, name);
  box.files("c", { mine: "" });
  undo((line) => line === "a/b/one");
  expect(box.read("a/b/two")).toBe("a/b/two\n");
  undo();
  expect(["a", "c/three", "c/mine"].map((name) => existsSync(box.path(name)))).toEqual([false, false, true]);
});

test("a link to a file that does not exist yet stays a link, and a deleted file stays deleted", () => {
  const { box, add, undo } = lineJournal();
  symlinkSync("target", box.path("link"));
  add("link", "ours");
  expect(box.read("target")).toBe("ours\n");
  box.files(".", { other: "theirs\n" });
  add("other", "ours");
  rmSync(box.path("other"));
  undo();
  expect(lstatSync(box.path("link")).isSymbolicLink()).toBe(true);
  expect(["target", "other"].filter((name) => existsSync(box.path(name)))).toEqual([]);
});

test("a file that changed after the plan is refused, and the record holds none of a file's other text", async () => {
  const { box, journal, edit, add } = lineJournal();
  box.files(".", { file: "secret\n" });
  const stale = edit("file", "ours");
  expect(await diffOf(stale)).toContain(" secret\n+ours\n");
  box.files(".", { file: "secret\nmore\n" });
  expect(() => journal.apply(stale)).toThrow("changed while rig was about to edit it");
  expect(journal.edits()).toEqual([]);
  add("file", "ours");
  expect(box.read(".rig/state/lines-journal.json")).not.toContain("secret");
});

const PLACE = optionPlace("C", "o");

test.each([
  ["no root's children", "<application/>"],
  ["one line", '<application><component name="C"><option name="p" value="1"/></component></application>'],
  ["an empty component", '<?xml version="1.0"?>\n<application>\n  <component name="C" />\n</application>\n'],
  [
    "an option without a value",
    '<application>\n  <component name="C">\n    <option name="o" />\n  </component>\n</application>',
  ],
  [
    "look-alikes",
    `<application a=">"><!-- <component name="C"> 😀 --><component name='C'><option name="o" old=' value="x"' value = 'y'></option></component></application>`,
  ],
  ["a comment last", '<application>\r\n\t<component name="D" /> <!-- </application> -->\r\n</application>'],
])("any value can be set in settings with %s", (_form, text) => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(..."a$&<>\"'\t\r\n é😀") }), (value) => {
    const after = new SettingsXml("f", text).withValue(PLACE, value);
    expect(new SettingsXml("f", after).elementAt(PLACE).attributes.value).toBe(value);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a setting is added in the file's own indentation and line ends, and taken out without a trace", () => {
  const text = '\uFEFF<application>\r\n\t<component name="D">\r\n\t\t<x />\r\n\t</component>\r\n</application>\r\n';
  const after = new SettingsXml("f", text).withValue(PLACE, "1");
  const added = '\t<component name="C">\r\n\t\t<option name="o" value="1" />\r\n\t</component>\r\n';
  expect(after).toBe(text.replace("</application>", `${added}$&`));
  expect(takenBack(after, { place: PLACE, value: "1" }, "f")).toBe(text);
});
