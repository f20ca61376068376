import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GREET, shop, user } from "./project.ts";

const RENAME = { symbol: "greet", new_name: "hello" };
const renamed = (text) => text.replace(/(?<!\/)greet/g, "hello");

test("a rename keeps line ends, byte-order marks, modes and links, and returns the diff", async () => {
  const files = {
    "crlf.ts": user().replaceAll("\n", "\r\n"),
    "marked.ts": `\uFEFF${user()}`,
    "mixed.ts": user().replace("\n", "\r\n"),
    "unended.ts": user().trimEnd(),
  };
  const { box, root, agent } = await shop(files);
  chmodSync(join(root, "crlf.ts"), 0o755);
  symlinkSync("marked.ts", join(root, "link.ts"));
  const answer = await agent.text("rename_symbol", RENAME);
  expect(answer).toMatch(/^Renamed greet to hello: 5 files changed\n/);
  expect(answer).toContain(
    "--- a/greet.ts\n+++ b/greet.ts\n@@ -1,2 +1,2 @@\n-export function greet(): number {\n+export function hello()",
  );
  for (const [file, text] of Object.entries(files)) expect(box.read(root, file)).toBe(renamed(text));
  expect(statSync(join(root, "crlf.ts")).mode & 0o777).toBe(0o755);
  expect(lstatSync(join(root, "link.ts")).isSymbolicLink()).toBe(true);
});

test("lines that an action or the formatter adds get the file's own line ends and indentation", async () => {
  const { box, root, agent } = await shop({
    "a.ts": "\uFEFFexport const a = greet();\r\n",
    "b.ts": "export function b() {\r\n\tif (1) {\r\nreturn   1;\r\n\t}\r\n}\r\n",
  });
  await agent.text("apply_code_action", { file: "a.ts", line: 1, title: 'Add import from "./greet"' });
  expect(box.read(root, "a.ts")).toBe('\uFEFFimport { greet } from "./greet";\r\n\r\nexport const a = greet();\r\n');
  await agent.text("format_file", { file: "b.ts" });
  expect(box.read(root, "b.ts")).toBe("export function b() {\r\n\tif (1) {\r\n\t\treturn 1;\r\n\t}\r\n}\r\n");
  expect(await agent.text("format_file", { file: "b.ts" })).toMatch(/^Formatted b\.ts: no change was needed/);
});

test("a rename goes through re-exports, and keeps the shape of objects", async () => {
  const { box, root, agent } = await shop({
    "index.ts": 'export { greet } from "./greet";\n',
    "outer.ts": 'import { greet } from "./index";\nexport { greet };\n',
    "a.ts": `${user("./outer")}export const all = { greet };\n`,
  });
  await agent.text("rename_symbol", { ...RENAME, file: "a.ts", line: 2 });
  expect(box.read(root, "index.ts")).toBe('export { hello } from "./greet";\n');
  expect(box.read(root, "outer.ts")).toBe('import { hello } from "./index";\nexport { hello };\n');
  expect(box.read(root, "a.ts")).toBe(`${renamed(user("./outer"))}export const all = { greet: hello };\n`);
});

test("a rename to a name that is taken, or to a keyword, changes nothing", async () => {
  const { box, root, agent } = await shop({
    "a.ts": `${user()}function f() {\n  const inner = 1;\n  return inner + greet();\n}\n`,
    "box.ts": "export class Box {\n  get() {}\n  put() {}\n}\nexport class Bag {\n  drop() {}\n}\n",
  });
  const rename = (symbol, name) => agent.text("rename_symbol", { symbol, new_name: name });
  expect(await rename("greet", "used")).toMatch(/^Error \[conflict\]: used is taken.*\na\.ts:2:14/);
  expect(await rename("greet", "inner")).toMatch(/^Error \[conflict\]: inner is taken/);
  expect(await rename("Box.get", "put")).toMatch(/^Error \[conflict\]: put is taken/);
  expect(await rename("greet", "class")).toMatch(/^Error \[invalid_arguments\]: class is a keyword/);
  expect(box.git(root, "status", "--short")).toBe("");
  expect(await rename("Box.get", "drop")).toMatch(/^Renamed/);
  expect(await rename("Box.put", "delete")).toMatch(/^Renamed/);
});

const WITH_ACCENTS = `/* caf\xe9 \xe2\x82 */ ${user()}`;

test.for([
  ["an unnamed encoding", (text) => Buffer.from(text, "latin1")],
  ["UTF-16LE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
])("a file in %s is edited in it", async ([, encode]) => {
  const { root, agent } = await shop({ "a.ts": user(), "z.ts": encode(WITH_ACCENTS) });
  expect(await agent.text("rename_symbol", RENAME)).toMatch(/^Renamed .*: 3 files/);
  const renamed = WITH_ACCENTS.replace(/(?<!\/)greet/g, RENAME.new_name);
  expect(readFileSync(join(root, "z.ts"))).toEqual(encode(renamed));
});

test("a name that a file's encoding may not hold stops the whole edit", async () => {
  const { box, root, agent } = await shop({ "a.ts": user(), "z.ts": Buffer.from(WITH_ACCENTS, "latin1") });
  expect(await agent.text("rename_symbol", { ...RENAME, new_name: "grüße" })).toMatch(
    /^Error \[invalid_file\]: z\.ts is not valid UTF-8/,
  );
  expect(box.git(root, "status", "--short")).toBe("");
});

test.for(["file", "folder"])("nothing is written outside the project through a link to a %s", async (kind) => {
  const { box, root, agent } = await shop();
  const outside = box.files("elsewhere", { "real.ts": user(`${root}/greet`) });
  symlinkSync(kind === "file" ? join(outside, "real.ts") : outside, join(root, kind === "file" ? "link.ts" : "link"));
  expect(await agent.text("rename_symbol", RENAME)).toMatch(/^Error \[outside_project\]/);
  expect(box.read(outside, "real.ts")).toBe(user(`${root}/greet`));
  expect(box.read(root, "greet.ts")).toBe(GREET);
});

test("edits that arrive together take turns", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const source = (suffix) => names.map((name) => `export const ${name}${suffix} = 1;`).join(" ");
  const { box, root, agent } = await shop({ "all.ts": source("") });
  await Promise.all(names.map((symbol) => agent.text("rename_symbol", { symbol, new_name: `${symbol}Renamed` })));
  expect(box.read(root, "all.ts")).toBe(source("Renamed"));
});

test("renaming an alias leaves the definition alone", async () => {
  const aliased = (name) => `import { greet as ${name} } from "./greet";\n${name}();\n`;
  const { box, root, agent } = await shop({ "a.ts": aliased("hi") });
  expect(await agent.text("rename_symbol", { symbol: "hi", new_name: "hey" })).toMatch(/^Renamed hi to hey: 1 file/);
  expect(box.read(root, "a.ts")).toBe(aliased("hey"));
});
