import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { possibleIn, shop, TSCONFIG } from "./project.ts";

/** The `file:line` of each item of a complete answer, or the answer itself. */
async function lines(agent, tool, input) {
  const answer = await agent.text(tool, input);
  return /^\d+ /.test(answer) ? [...new Set(answer.match(/^\S+?:\d+(?=:\d+: )/gm))].join(" ") : answer;
}

test("CommonJS exports are followed through require, and still run after a rename", async () => {
  const { agent, root } = await shop({
    "object.js":
      "function short() {}\nfunction long() {}\nmodule.exports = {\n  m() { if (1) {} },\n  short,\n  long: long,\n};\n",
    "each.js": "exports.direct = function () {};\nfunction named() {}\nexports.named = named;\n",
    "main.js": [
      "const { short, long: other } = require('./object');",
      "const { direct } = require('./each'), each = require('./each');",
      "short();",
      "other();",
      "direct();",
      "each.direct();",
      "each.named();",
      "const { direct: late } = each;",
      "late();",
    ].join("\r\n"),
  });
  const calls = (symbol) => lines(agent, "call_hierarchy", { symbol });
  expect(await lines(agent, "find_references", { symbol: "short" })).toBe(
    "main.js:1 main.js:3 object.js:1 object.js:5",
  );
  expect(await calls("short")).toBe("main.js:3");
  expect(await calls("long")).toBe("main.js:4");
  expect(await calls("direct")).toBe("main.js:5 main.js:6 main.js:9");
  expect(await calls("named")).toBe("main.js:7");
  for (const symbol of ["short", "long", "direct", "named"]) {
    expect(await agent.text("rename_symbol", { symbol, new_name: `${symbol}2` })).toMatch(/^Renamed/);
  }
  expect(readFileSync(join(root, "main.js"), "utf8")).toContain("each.direct2()");
  await execaNode(join(root, "main.js"));
});

test("uses are found behind aliases, dynamic imports and subclasses, in projects that never spell the name", async () => {
  const { agent } = await shop({
    "barrel.ts":
      'export { greet as hello } from "./greet";\nexport interface Shape { n: 1 }\nexport class A implements Shape { n = 1 as const }\n',
    "lazy.ts": 'export {};\nconst { greet } = await import("./greet");\ngreet();\n',
    "one/tsconfig.json": TSCONFIG,
    "one/a.ts": 'import { hello } from "../barrel";\nhello();\n',
    "two/tsconfig.json": TSCONFIG,
    "two/b.ts": 'import { A } from "../barrel";\nexport class B extends A {}\n',
  });
  expect(await lines(agent, "call_hierarchy", { symbol: "greet" })).toBe("lazy.ts:3 one/a.ts:2");
  expect(await lines(agent, "find_implementations", { symbol: "Shape" })).toBe("barrel.ts:3 two/b.ts:2");
});

test("a constant and its type are one symbol, as are an import and its shorthand property", async () => {
  const { agent } = await shop({
    "both.ts": "export const Size = 1;\nexport type Size = number;\n",
    "use.ts": 'import { Size } from "./both";\nexport let a: Size;\nexport const b = { Size };\n',
  });
  expect(await lines(agent, "find_references", { symbol: "Size" })).toBe(
    "both.ts:1 both.ts:2 use.ts:1 use.ts:2 use.ts:3",
  );
});

test("an import that does not resolve, and a member of an untyped value, are owned up to", async () => {
  const { box, root, agent } = await shop({
    "a.ts": 'import {\n  greet,\n} from "@shop/greet";\ngreet();\n',
    "b.ts": 'import { total } from "elsewhere";\ntotal();\n',
    "cart.js":
      "export class Cart {\n  add() {}\n}\nexport function total() {}\nexport const fill = (cart) => cart.add();\n",
  });
  const references = (input) => lines(agent, "find_references", input);
  const greet = { symbol: "greet", file: "greet.ts" };
  expect(possibleIn(await references(greet))).toEqual(["a.ts:2", "a.ts:4"]);
  expect(await agent.text("rename_symbol", { ...greet, new_name: "hi" })).toMatch(/^Error \[unsupported\]/);
  expect(possibleIn(await references({ symbol: "Cart.add" }))).toEqual(["cart.js:5"]);
  expect(await agent.text("rename_symbol", { symbol: "Cart.add", new_name: "put" })).toMatch(/^Error \[unsupported\]/);
  expect(possibleIn(await references({ symbol: "total", file: "cart.js" }))).toEqual(["b.ts:1", "b.ts:2"]);
  box.files(root, { "node_modules/elsewhere/index.d.ts": "export function total(): void;\n", "package.json": "{}" });
  expect(await references({ symbol: "total", file: "cart.js" })).toBe("cart.js:4");
});

test("scripts without an extension, and scripts in pages, are owned up to if they may use the symbol", async () => {
  const { box, agent, users } = await shop({
    "a.ts": 'import { greet } from "./greet";\ngreet();\n',
    "bin/own": "#!/usr/bin/env node\nfunction greet() {}\ngreet();\n",
    "bin/shell": "#!/bin/sh\n./tool.greet\n",
    "other.html": '<script src="other.js"></script><script>greet()</script>',
    "plain.html": '<script src="greet.js"></script><p id="greet">greet</p>',
  });
  expect(await users()).toEqual(["a.ts"]);
  for (const [file, text] of Object.entries({
    "bin/imports": '#!/usr/bin/env -S npx tsx\r\nimport {\r\n  greet,\r\n} from "../greet";\r\n',
    "bin/requires": '#!/usr/bin/node\nconst { greet } = require("../greet");\n',
    "bin/member": '#!/usr/bin/env bun\nrequire("..").greet();\n',
    "inline.html": '<SCRIPT type="module">\nimport { greet } from "./greet.js";\n</SCRIPT>',
    "bundled.html": '<script type="module">import { greet } from "./greet";</script>',
    "handler.html": '<script src="greet.js"></script><a onclick="greet()">',
  })) {
    box.files("shop", { [file]: text });
    const line = text.split("\n").findIndex((each) => /greet[ ,(]/.test(each)) + 1;
    expect(possibleIn(await users())).toEqual([`${file}:${line}`]);
    expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hi" })).toMatch(/^Error \[unsupported\]/);
    box.files("shop", { [file]: "" });
  }
  expect(await users()).toEqual(["a.ts"]);
});

test("a rename that would change what a name means is refused", async () => {
  const { agent } = await shop({
    "a.tsx": [
      'import * as all from "./greet";',
      "export const top = 1;",
      "export function add(first: number, second: number) { return top + first + second + parseInt('1'); }",
      "export function apart(free: number) { return { key: free, all }; }",
      "export class Box { #secret = 1; open() { return this.#secret; } }",
      "export function make(title: string): Options { return { label: title }; }",
      "export interface Options { label: string }",
      "export const Tag = () => <Tag />;",
    ].join("\n"),
  });
  const rename = (symbol, name) => agent.text("rename_symbol", { symbol, new_name: name, dry_run: true });
  for (const [symbol, name] of [
    ["top", "first"],
    ["top", "all"],
    ["top", "parseInt"],
    ["first", "second"],
  ]) {
    expect(await rename(symbol, name)).toMatch(/^Error \[conflict\]/);
  }
  for (const [symbol, name] of [
    ["top", "a?"],
    ["top", "#a"],
    ["#secret", "secret"],
    ["Tag", "tag"],
  ]) {
    expect(await rename(symbol, name)).toMatch(/^Error \[invalid_arguments\]/);
  }
  for (const [symbol, name] of [
    ["top", "free"],
    ["first", "free"],
    ["top", "key"],
    ["Options.label", "title"],
    ["open", "all"],
    ["#secret", "#b"],
  ]) {
    expect(await rename(symbol, name)).toMatch(/^Dry run/);
  }
});

test("a minified line that spells a name 20,000 times is owned up to, and holds no answer up", async () => {
  const bundle = Array.from({ length: 20_000 }, (_, index) => `function f${index}(a,b){return a.greet(b)+a.other}`);
  const { agent } = await shop({
    "a.ts": "export class Host {\n  greet() {}\n}\nnew Host().greet();\n",
    "vendor.min.js": bundle.join(""),
  });
  expect(await agent.text("find_references", { symbol: "Host.greet" })).toMatch(
    /^INCOMPLETE: 20000 more places may mean .*\n2 references to Host\.greet in 1 file, and 20000 possible.*\na\.ts:2:3: .*\na\.ts:4:12: .*\nPossible:\nvendor\.min\.js:1:27: /,
  );
});

test("what a minified file declares is found by name", async () => {
  const bundle = Array.from({ length: 3000 }, (_, index) => `export function f${index}(é){return é+1}`);
  const { agent } = await shop({ "vendor.min.js": `${bundle.join("")}export function greet(){}` });
  expect(await agent.text("find_definition", { symbol: "greet" })).toMatch(
    /^2 definitions of greet\ngreet\.ts:1:17: .*\nvendor\.min\.js:1:\d+: ….*function greet\(\)\{\}\n/,
  );
});
