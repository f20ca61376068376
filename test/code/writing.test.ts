import { chmodSync, closeSync, existsSync, linkSync, openSync, rmSync, statSync, utimesSync, writeSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffOf } from "../../src/code-tools/edits/diff.ts";
import { merge } from "../../src/common/user-files/merge.ts";
import { namesIn } from "../../src/daemon/system/foreign-files.ts";
import { sandbox } from "../support/fixture.ts";
import { until } from "../support/until.ts";
import { GREET, shop, user } from "./project.ts";

const RENAME = { symbol: "greet", new_name: "hello" };
const RENAMED = user().replace(/(?<!\/)greet/g, "hello");

test("a read-only file stops the whole edit, also for root", async () => {
  const { box, root, agent } = await shop({ "a.ts": user(), "z.ts": user() });
  chmodSync(join(root, "z.ts"), 0o444);
  expect(await agent.text("rename_symbol", RENAME)).toMatch(
    /^Error \[invalid_file\]: z\.ts could not be written: it is read-only\. Nothing was changed/,
  );
  expect(box.git(root, "status", "--short")).toBe("");
});

test("hard links stay one file", async () => {
  const { box, root, agent, users } = await shop({ "a.ts": user("../shop/greet") });
  linkSync(join(root, "a.ts"), join(root, "twin.ts"));
  linkSync(join(root, "a.ts"), box.path("outside.ts"));
  expect(await agent.text("rename_symbol", RENAME)).toMatch(/^Renamed greet to hello: 3 files/);
  expect(statSync(join(root, "a.ts")).nlink).toBe(3);
  expect(box.read("outside.ts")).toContain("hello()");
  expect(await users({ symbol: "hello" })).toEqual(["a.ts", "twin.ts"]);
});

test("a file with the longest possible name is edited", async () => {
  const name = `${"n".repeat(252)}.ts`;
  const { box, root, agent } = await shop({ [name]: user() });
  expect(await agent.text("rename_symbol", RENAME)).toMatch(/^Renamed/);
  expect(box.read(root, name)).toBe(RENAMED);
});

test("what a program writes to a file that it held open through a rename is not lost", async () => {
  const { box, root, agent } = await shop({ "a.ts": user() });
  const descriptor = openSync(join(root, "a.ts"), "a");
  const answer = await agent.text("rename_symbol", RENAME);
  writeSync(descriptor, "// late\n");
  closeSync(descriptor);
  const isLinux = process.platform === "linux";
  expect(answer).toMatch(isLinux ? /^Error \[conflict\]: a\.ts is open for writing in another program/ : /^Renamed/);
  await until("the line is there", () => box.read(root, "a.ts") === `${isLinux ? user() : RENAMED}// late\n`);
});

test("an edit waits for a git command that is under way", async () => {
  const { box, root, agent, users } = await shop({ "a.ts": user() });
  await users();
  const lock = join(box.files(root, { ".git/index.lock": "" }), ".git/index.lock");
  const answering = agent.text("rename_symbol", RENAME);
  await until("the edit is staged", () => namesIn(box.path(".rig/edits")).length === 2);
  box.files(root, { "a.ts": "// checked out\n" });
  rmSync(lock);
  expect(await answering).toMatch(/^Error \[conflict\]: a\.ts changed/);
  expect(box.read(root, "greet.ts")).toBe(GREET);
});

test("a lock that git left behind stops no edit, and stays", async () => {
  const { box, root, agent } = await shop({ "a.ts": user() });
  const lock = join(box.files(root, { ".git/index.lock": "" }), ".git/index.lock");
  utimesSync(lock, 1, 1);
  expect(await agent.text("rename_symbol", RENAME)).toMatch(/^Renamed/);
  expect(existsSync(lock)).toBe(true);
});

test("a read never sees half of an edit", async () => {
  const files = Object.fromEntries(Array.from({ length: 450 }, (_, index) => [`u${index}.ts`, user()]));
  const { box, root, agent } = await shop(files);
  const totals = new Set();
  let isDone = false;
  const read = async (reader) => {
    while (!isDone) totals.add((await reader.text("diagnostics", { file: "u99.ts" })).split("\n")[0]);
  };
  const reading = read(await box.agent({ cwd: root }));
  for (const [symbol, new_name] of [
    ["greet", "hello"],
    ["hello", "hi"],
    ["hi", "hey"],
  ]) {
    expect(await agent.text("rename_symbol", { symbol, new_name })).toMatch(/^Renamed/);
  }
  isDone = true;
  await reading;
  expect([...totals]).toEqual(["0 errors and 0 warnings in u99.ts"]);
});

test("a read-only config.json is left as it is", async () => {
  const box = sandbox({ config: { version: 1 } });
  chmodSync(box.path(".rig/config.json"), 0o444);
  const { stderr } = await box.rigctl(["endpoint", "add", "a", "http://127.0.0.1:1/mcp"]);
  expect(stderr).toContain("config.json could not be written: it is read-only");
  expect(JSON.parse(box.read(".rig/config.json"))).toEqual({ version: 1 });
});

test("a hard-linked config.json stays one file", async () => {
  const box = sandbox({ config: { endpoints: [{ id: "a", command: "true" }] } });
  linkSync(box.path(".rig/config.json"), box.path("dotfile.json"));
  expect((await box.rigctl(["endpoint", "remove", "a"])).code).toBe(0);
  expect(JSON.parse(box.read("dotfile.json"))).toEqual({ endpoints: [] });
});

test("the diff of a one-word rename in a very long line shows the word, and little else", async () => {
  const filler = "void 0;".repeat(30_000);
  const { agent } = await shop({ "a.ts": `import { greet as g } from "./greet";\n${filler}const one = g();${filler}` });
  const answer = await agent.text("rename_symbol", { symbol: "one", new_name: "two" });
  expect(answer).toMatch(/\n-….*const one = g\(\).*…\n.*\n\+….*const two = g\(\).*…\n/);
  expect(answer.length).toBeLessThan(1000);
});

const inquiry = { label: (file) => file };
const textOf = (lines) => lines.map((line) => `${line}\n`).join("");

test("a diff turns the old text into the new", async () => {
  const change = fc.record({ at: fc.nat(900), remove: fc.nat(30), add: fc.array(fc.nat(9), { maxLength: 30 }) });
  const property = fc.asyncProperty(
    fc.nat(900),
    fc.array(change, { maxLength: 8 }),
    fc.boolean(),
    async (size, changes, unended) => {
      const old = Array.from({ length: size }, (_, index) => index % 97);
      const now = changes.reduce((lines, { at, remove, add }) => lines.toSpliced(at, remove, ...add), old);
      const [before, after] = [textOf(old), unended ? textOf(now).trimEnd() : textOf(now)];
      const diff = await diffOf(inquiry, [{ file: "a", before: Buffer.from(before), after: Buffer.from(after) }]);
      expect(applyPatch(before, `${diff}\n`)).toBe(after);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a diff that is cut says so", async () => {
  const rewrite = (file) => ({ file, before: Buffer.from("a\n".repeat(400)), after: Buffer.from("b\n".repeat(400)) });
  const lines = (await diffOf(inquiry, ["a", "b", "c"].map(rewrite))).split("\n");
  expect(lines.slice(1000)).toEqual(["(the diff is cut here; it goes on in 2 files)"]);
});

test("a merge has both sides' changes, and where they changed one line, theirs and a conflict", () => {
  const sides = fc.array(fc.constantFrom("", "", "", "ours", "theirs", "both"), { minLength: 1, maxLength: 30 });
  const property = fc.property(sides, (marks) => {
    const version = (mark) =>
      Buffer.from(textOf(marks.flatMap((each, at) => [`${at} é ${mark(each)}`, `between ${at}`])));
    const { bytes, conflicts } = merge(
      version(() => ""),
      version((each) => (/ours|both/.test(each) ? "ours" : "")),
      version((each) => (/theirs|both/.test(each) ? "theirs" : "")),
    );
    expect(bytes.toString()).toBe(version((each) => (each === "both" ? "theirs" : each)).toString());
    expect(conflicts).toBe(marks.includes("both"));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a merge takes in lines that either side added or removed, each once", () => {
  const step = fc.constantFrom("", "", "", "ours -", "ours +", "theirs -", "theirs +", "both -", "both +");
  const property = fc.property(fc.array(step, { minLength: 1, maxLength: 20 }), (marks) => {
    const version = (sides) => {
      const lines = marks.flatMap((mark, at) => {
        const [own, after] = [`line ${at}`, `between ${at}`];
        if (!sides.test(mark)) return [own, after];
        return mark.endsWith("-") ? [after] : [own, `added ${at}`, after];
      });
      return Buffer.from(textOf(lines));
    };
    const { bytes, isShared, conflicts } = merge(version(/none/), version(/ours|both/), version(/theirs|both/));
    expect([bytes.toString(), conflicts]).toEqual([version(/./).toString(), false]);
    if (marks.some((mark) => mark.startsWith("ours")))
      expect(isShared).toBe(marks.some((mark) => mark.startsWith("both")));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.for([
  ["a line that both put back beside another change", "a b", "a x b", "a x B", "a x B", true],
  ["a line that they put between two of ours", "a b c", "A B c", "a x b c", "A x B c", false],
])("a merge keeps %s once", ([, base, ours, theirs, merged, isShared]) => {
  const bytesOf = (words) => Buffer.from(textOf(words.split(" ")));
  expect(merge(bytesOf(base), bytesOf(ours), bytesOf(theirs))).toEqual({
    bytes: bytesOf(merged),
    isShared,
    conflicts: false,
  });
});
