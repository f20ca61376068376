import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sureAndPossible } from "../support/accounting.ts";
import { shop, user } from "./project.ts";

const LOOSE = {
  "cart.ts": "export class Cart {\n  total() {}\n}\n",
  "loose.ts": "export const a = (x: any) => x.total();\nexport const b = (x: any) => x.total() + x.total();\n",
};
const RENAME = { symbol: "Cart.total", new_name: "sum" };

test("nothing is written until each possible place is decided", async () => {
  const { agent, box, root } = await shop(LOOSE);
  const rename = (decisions) => agent.text("rename_symbol", { ...RENAME, ...decisions });
  const refusal = await rename();
  expect(refusal).toMatch(/^Error \[unsupported\]: 3 more places may mean total\. Nothing was changed\./);
  expect(sureAndPossible(refusal).possible).toEqual(["loose.ts:1", "loose.ts:2"]);
  expect(sureAndPossible(await rename({ include: ["loose.ts:2"] })).possible).toEqual(["loose.ts:1"]);
  expect(box.git(root, "status", "--porcelain")).toBe("");

  expect(await rename({ include: ["all"], exclude: ["loose.ts:2:32"] })).toMatch(/^Renamed/);
  expect(readFileSync(join(root, "loose.ts"), "utf8")).toBe(
    "export const a = (x: any) => x.sum();\nexport const b = (x: any) => x.total() + x.sum();\n",
  );
});

test.for([
  [{ include: ["loose.ts"] }, "is not file:line"],
  [{ include: ["loose.ts:3"] }, "loose.ts:3 is not a place where total is in doubt"],
  [{ include: ["all"], exclude: ["all"] }, "is in both include and exclude"],
])("a decision that is a slip is refused: %j", async ([decisions, cause]) => {
  const { agent, box, root } = await shop(LOOSE);
  const answer = await agent.text("rename_symbol", { ...RENAME, ...decisions });
  expect(answer).toMatch(/^Error \[invalid_arguments\]/);
  expect(answer).toContain(cause);
  expect(box.git(root, "status", "--porcelain")).toBe("");
});

test("a rename is extended to what the compiler shows to belong to it", async () => {
  const { agent, root } = await shop({
    "shape.ts": "export interface Shape {\n  area(): number;\n}\n",
    "square.ts": "export class Square {\n  area() {\n    return 1;\n  }\n}\nnew Square().area();\n",
    "main.ts":
      'import type { Shape } from "./shape";\nimport { Square } from "./square";\nexport const shape: Shape = new Square();\n',
  });
  const answer = await agent.text("rename_symbol", { symbol: "Shape.area", new_name: "size" });
  expect(answer).toMatch(/^Checked: no area is left\. tsc finds no new error in 3 files\.$/m);
  expect(readFileSync(join(root, "square.ts"), "utf8")).toContain("new Square().size()");
});

test("errors that no further place mends stop a rename, and are reported once it is insisted on", async () => {
  const { agent, box, root } = await shop({
    "item.ts": "export interface Item {\n  length: number;\n}\nexport const old: string = 1;\n",
    "main.ts": 'import type { Item } from "./item";\nexport const item: Item = [];\n',
  });
  const input = { symbol: "Item.length", new_name: "count" };
  const refusal = await agent.text("rename_symbol", input);
  expect(refusal).toMatch(/^Error \[unsupported\]: The rename would bring 1 error\..*\nNew errors:\nmain\.ts:2:14: /);
  expect(box.git(root, "status", "--porcelain")).toBe("");
  // The trial has left nothing behind in the server.
  expect(await agent.text("diagnostics", { file: "main.ts" })).toMatch(/^0 errors/);
  const answer = await agent.text("rename_symbol", { ...input, exclude: ["all"] });
  expect(answer).toMatch(/^Renamed.*finds 1 new error.*\nNew errors:\nmain\.ts:2:14: /s);
});

test("JavaScript is checked for a rename, though the project does not check it", async () => {
  const { agent } = await shop({
    "item.js": [
      "#!/usr/bin/env node",
      "export class Item {",
      "  length = 0;",
      "}",
      "/** @type {Item} */",
      "export const item = [];",
    ].join("\n"),
  });
  expect(await agent.text("rename_symbol", { symbol: "Item.length", new_name: "count" })).toMatch(
    /^Error \[unsupported\]: The rename would bring 1 error\..*\nNew errors:\nitem\.js:6:14: /,
  );
});

test("a large diff becomes a count for each file", async () => {
  const users = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`user${index}.ts`, user()]));
  const { agent } = await shop(users);
  const answer = await agent.text("rename_symbol", { symbol: "greet", new_name: "hail" });
  expect(answer).toMatch(/^Renamed greet to hail: 61 files changed/);
  expect(answer).toMatch(/^user59\.ts: 2/m);
  expect(answer).not.toContain("@@");
});
