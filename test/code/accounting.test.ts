import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { sureAndPossible } from "../support/accounting.ts";
import { shop } from "./project.ts";

const CART = "export class Cart {\n  total(): number {\n    return 1;\n  }\n}\n";

test("a member of an unknown value is possible, and a namesake, a comment and prose are not", async () => {
  const { agent } = await shop({
    "cart.ts": CART,
    "use.ts": [
      'import { Cart } from "./cart";',
      "new Cart().total();",
      "export const loose = (cart: any) => cart.total();",
      "export const other = new (class { total() {} })().total();",
      'export const text = "the total is"; // total',
      'export const named = (cart: object) => Reflect.get(cart, "total");',
    ].join("\n"),
  });
  const answer = await agent.text("find_references", { symbol: "Cart.total" });
  expect(answer).toMatch(/^INCOMPLETE: 2 more places may mean Cart\.total/);
  expect(sureAndPossible(answer)).toEqual({ sure: ["cart.ts:2", "use.ts:2"], possible: ["use.ts:3", "use.ts:6"] });
  const lastPage = await agent.text("find_references", { symbol: "Cart.total", offset: 3 });
  expect(sureAndPossible(lastPage)).toEqual({ sure: [], possible: ["use.ts:6"] });
  const calls = await agent.text("call_hierarchy", { symbol: "Cart.total" });
  expect(sureAndPossible(calls).possible).toContain("use.ts:3");
});

test("the members that a use on a union reads are one symbol", async () => {
  const { agent } = await shop({
    "a.ts": 'export interface A {\n  kind: "a";\n}\nexport const a: A = { kind: "a" };\n',
    "b.ts": 'export interface B {\n  kind: "b";\n}\nexport interface C {\n  kind: "c";\n}\n',
    "c.ts": 'import type { B, C } from "./b";\nexport const second = (x: B | C) => x.kind;\n',
    "d.ts":
      'import type { A } from "./a";\nimport type { B } from "./b";\nexport const first = (x: A | B) => x.kind;\nexport interface D {\n  kind: 1;\n}\n',
  });
  const answer = await agent.text("find_references", { symbol: "A.kind" });
  expect(sureAndPossible(answer)).toEqual({
    sure: ["a.ts:2", "a.ts:4", "b.ts:2", "b.ts:5", "c.ts:2", "d.ts:3"],
    possible: [],
  });
});

test("what a module keeps to itself is in no doubt from members of that name", async () => {
  const { agent } = await shop({
    "kept.js": "const trim = (text) => text.trim();\nmodule.exports = (text) => trim(text);\n",
  });
  const answer = await agent.text("rename_symbol", { symbol: "trim", file: "kept.js", line: 1, new_name: "cut" });
  expect(answer).toContain("+const cut = (text) => text.trim();");
  expect(answer).toMatch(/^Renamed/);
});

test("a keyword is no use of a function of its name", async () => {
  const { agent } = await shop({
    "is.ts": "export function is(type: unknown): type is string {\n  return is(type);\n}\n",
  });
  expect(await agent.text("rename_symbol", { symbol: "is", new_name: "fits" })).toContain(
    "+export function fits(type: unknown): type is string {",
  );
});

test("a shorthand keeps its key, and so do all who read that key", async () => {
  const { agent, root } = await shop({
    "lib.cjs": "function hail() {}\nconst api = { hail };\nmodule.exports = api;\n",
    "use.cjs": 'const api = require("./lib.cjs");\nconst { hail } = api;\napi.hail();\nhail();\n',
    "lib.mjs": "function wave() {}\nexport default { wave };\n",
    "use.mjs": 'import lib from "./lib.mjs";\nlib.wave();\n',
  });
  for (const [symbol, kind] of Object.entries({ hail: "cjs", wave: "mjs" })) {
    const answer = await agent.text("rename_symbol", { symbol, file: `lib.${kind}`, line: 1, new_name: "other" });
    expect(answer).toMatch(/^Renamed \w+ to other: 1 file changed/);
    await execaNode(join(root, `use.${kind}`));
  }
});

test("a constructor function's fields and its prototype's methods are found and renamed", async () => {
  const { agent, root } = await shop({
    "router.cjs": [
      "function Router() { this.routes = []; }",
      "Router.prototype.count = function count() { return this.routes.length; };",
      "Router.prototype.run = function () { return this.count(); };",
      "new Router().run();",
    ].join("\n"),
  });
  expect(await agent.text("outline", { file: "router.cjs" })).toMatch(/^ {2}2: \w+ count\n {2}3: \w+ run\nAnswered/m);
  for (const [symbol, line] of Object.entries({ routes: 1, count: 2 })) {
    const input = { symbol, file: "router.cjs", line, new_name: `${symbol}2` };
    expect(await agent.text("rename_symbol", input)).toContain(`this.${symbol}2`);
  }
  await execaNode(join(root, "router.cjs"));
});

test("a method on a prototype that is linked by hand may override another", async () => {
  const { agent } = await shop({
    "base.cjs": "function Base() {}\nBase.prototype.run = function () {};\nmodule.exports = Base;\n",
    "sub.cjs": [
      "function Sub() {}",
      'Object.setPrototypeOf(Sub.prototype, require("./base.cjs").prototype);',
      "Sub.prototype.run = function () {};",
      "Sub.prototype.twice = function () { this.run(); };",
    ].join("\n"),
  });
  const answer = await agent.text("find_references", { symbol: "Base.run" });
  expect(sureAndPossible(answer)).toEqual({ sure: ["base.cjs:2"], possible: ["sub.cjs:3", "sub.cjs:4"] });
});

test("what a declaration file says of JavaScript under another name is possible, as is code in a string", async () => {
  const { agent } = await shop({
    "router.js": [
      "function Router() {}",
      "Router.prototype.find = function () {};",
      'Router.prototype.fast = new Function("return this.find()");',
      "module.exports = () => new Router();",
    ].join("\n"),
    "router.d.ts": "interface Instance {\n  find(): void;\n}\ndeclare function make(): Instance;\nexport = make;\n",
    "use.js": 'require("./router")().find();\n',
  });
  expect(sureAndPossible(await agent.text("find_references", { symbol: "Router.find" }))).toEqual({
    sure: ["router.js:2"],
    possible: ["router.d.ts:2", "router.js:3", "use.js:1"],
  });
});

test("in JavaScript, a string that a key may be looked up or built by is possible", async () => {
  const { agent } = await shop({
    "modes.js": [
      "const modes = {",
      "  brackets: 1,",
      "};",
      'let mode = "brackets";',
      "class Visitor {",
      "  visitName() {}",
      '  visit(kind) { this["visit" + kind](); }',
      "}",
      "module.exports = [modes[mode], Visitor];",
    ].join("\n"),
  });
  const possible = async (symbol, line) =>
    sureAndPossible(await agent.text("find_references", { symbol, file: "modes.js", line })).possible;
  expect(await possible("brackets", 2)).toEqual(["modes.js:4"]);
  expect(await possible("visitName", 6)).toEqual(["modes.js:7"]);
});
