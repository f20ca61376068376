import { existsSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { GREET, shop, TSCONFIG, user } from "./project.ts";

const CART = `export class Cart {
  total(): number {
    const local = 1;
    return local + sum(2);
  }
}
export class Order {
  total(): number {
    return new Cart().total();
  }
}
export function sum(value: string): string;
export function sum(value: number): number;
export function sum(value: unknown) {
  return value;
}
`;

test("a list is sorted, gives its total and is paged", async () => {
  const { box, root, agent } = await shop({ "b.ts": user(), "a.ts": user() });
  const { stdout } = await box.rigctl(["call", "find_references", "symbol=greet"], { cwd: root });
  expect(stdout).toBe(`5 references to greet in 3 files
a.ts:1:10: import { greet } from "./greet";
a.ts:2:21: export const used = greet();
b.ts:1:10: import { greet } from "./greet";
b.ts:2:21: export const used = greet();
greet.ts:1:17: export function greet(): number {
Answered by headless (tsc).
`);
  expect(await agent.text("find_references", { symbol: "greet", limit: 1, offset: 1 })).toMatch(
    /^5 references to greet in 3 files \(showing 2-2; pass offset=2 for more\)\na\.ts:2:21: .*\nAnswered/,
  );
  expect(await agent.text("find_references", { symbol: "greet", offset: 9 })).toContain("(none from offset 9)");
});

test("namesakes are listed, and a container, a file or a line chooses", async () => {
  const { agent } = await shop({ "cart.ts": CART });
  expect(await agent.text("find_references", { symbol: "total" })).toMatch(
    /^Error \[ambiguous_symbol\]: 2 symbols are named total:\ncart\.ts:2:3: .*\ncart\.ts:8:3: /,
  );
  expect(await agent.text("find_definition", { symbol: "total" })).toMatch(/^2 definitions/);
  expect(await agent.text("find_references", { symbol: "Cart.total" })).toMatch(
    /^2 references.*\ncart\.ts:2:3.*\ncart\.ts:9:/,
  );
  expect(await agent.text("find_references", { symbol: "total", file: "cart.ts", line: 8 })).toMatch(/^1 reference /);
  expect(await agent.text("find_definition", { symbol: "total", file: "cart.ts", line: 9 })).toMatch(
    /^1 definition.*\ncart\.ts:2:3/,
  );
  expect(await agent.text("find_definition", { symbol: "sum" })).toMatch(/^1 definition.*\ncart\.ts:14:17/);
  expect(await agent.text("find_references", { symbol: "local" })).toMatch(/^2 references/);
  expect(await agent.text("find_definition", { symbol: "Basket.total" })).toMatch(/^Error \[not_found\]/);
});

test("outline, find_symbol and call_hierarchy have their formats", async () => {
  const { agent } = await shop({ "cart.ts": CART });
  expect(await agent.text("outline", { file: "cart.ts", limit: 4 })).toMatch(
    /\n1-6: class Cart\n {2}2-5: method total\n7-11: class Order\n {2}8-10: method total\n/,
  );
  expect(await agent.text("find_symbol", { query: "Order.TOT" })).toMatch(
    /^1 symbol .*\ncart\.ts:8:3: .* {2}\[method Order\.total\]/,
  );
  expect(await agent.text("call_hierarchy", { symbol: "Cart.total", direction: "outgoing" })).toMatch(
    /^1 call from Cart\.total\ncart\.ts:4:20: .* {2}\[calls sum, cart\.ts:\d+:17\]/,
  );
});

test("a library's symbol is found from its uses", async () => {
  const { agent } = await shop({ "a.ts": `export const n = parseFloat("1");\nexport const j = JSON.parse("1");\n` });
  expect(await agent.text("describe_symbol", { symbol: "JSON.parse" })).toContain("JavaScript Object Notation");
  expect(await agent.text("find_references", { symbol: "parseFloat" })).toMatch(
    /^1 reference to parseFloat in 1 file\na\.ts:1:18/,
  );
  expect(await agent.text("rename_symbol", { symbol: "parseFloat", new_name: "x" })).toMatch(
    /^Error \[outside_project\]/,
  );
});

test("several tsconfig.json, and files that are in none, are searched from the root", async () => {
  const { users, agent } = await shop({
    "tsconfig.json": `{ "files": ["greet.ts"] }`,
    "app/tsconfig.json": `{ "exclude": ["*.test.ts"] }`,
    "app/main.ts": user("../greet"),
    "app/main.test.ts": user("../greet"),
    "scripts/loose.mjs": user("../greet.js"),
    "lib/tsconfig.json": TSCONFIG,
    "lib/shout.ts": "export default function shout() {}\n",
    "web/tsconfig.json": TSCONFIG,
    "web/page.ts": `import loud from "../lib/shout";\nloud();\n`,
  });
  expect(await users()).toEqual(["app/main.test.ts", "app/main.ts", "scripts/loose.mjs"]);
  expect(await agent.text("find_references", { symbol: "shout" })).toContain("web/page.ts:2:1: loud();");
});

test("nested worktrees and ignored folders are not searched, but tracked files in them are", async () => {
  const { box, root, users } = await shop({ ".gitignore": "out/\nbuild/\n", "a.ts": user() });
  box.worktree("shop", "shop/trees/fix");
  box.files(root, { "out/greet.ts": GREET, "node_modules/x/greet.ts": GREET, "build/kept.ts": user("../greet") });
  box.git(root, "add", "-f", "build/kept.ts");
  expect(await users()).toEqual(["a.ts", "build/kept.ts"]);
  box.files(root, { "out/generated.ts": user("../greet"), "tsconfig.json": `${TSCONFIG}\n` });
  expect(await users()).toMatch(/^INCOMPLETE: More was found in out, which is ignored/);
});

test("an answer says which languages it left out, but only if they spell the name", async () => {
  const config = { languages: { go: { command: "no-such-server" } } };
  const { agent, users } = await shop(
    {
      "a.go": "package a\nfunc greet() {}\nfunc onlyGo() {}\n",
      "a.rb": "def greet; end\n",
      "b.ts": "export const alone = 1;\n",
    },
    { config },
  );
  expect(await users()).toMatch(
    /^INCOMPLETE: The Go files were left out\..* The \.rb files were left out\..*\n1 reference /,
  );
  expect(await users({ file: "greet.ts" })).toEqual([]);
  expect(await agent.text("find_definition", { symbol: "alone" })).toMatch(/^1 definition/);
  expect(await agent.text("find_definition", { symbol: "onlyGo" })).toMatch(
    /^Error \[missing_dependency\]: No Go language server/,
  );
  expect(await agent.text("outline", { file: "a.rb" })).toMatch(/^Error \[unsupported_language\]/);
});

test("a use in a file that the server cannot read makes a search incomplete and stops a rename", async () => {
  const { box, root, agent, users } = await shop({ "bin/run": `#!/usr/bin/env node\n${user("../greet")}` });
  expect(await users({ file: "greet.ts" })).toBe(`INCOMPLETE: 2 more places may mean greet, listed under "Possible".
1 reference to greet in 1 file, and 2 possible
greet.ts:1:17: export function greet(): number {
Possible:
bin/run:2:10: import { greet } from "../greet";
bin/run:3:21: export const used = greet();
Answered by headless (tsc).`);
  const rename = { symbol: "greet", file: "greet.ts", new_name: "hello" };
  expect(await agent.text("rename_symbol", rename)).toMatch(
    /^Error \[unsupported\]: 2 more places may mean greet\. Nothing was changed\.\nPossible:\nbin\/run:2:10: .*\nbin\/run:3:21: /,
  );
  expect(await agent.text("rename_symbol", { ...rename, dry_run: true })).toMatch(
    /^INCOMPLETE.*\+export function hello/s,
  );
  expect(box.git(root, "status", "--short")).toBe("");
});

test("bare diagnostics checks what git shows as changed, and a folder checks all in it", async () => {
  const broken = 'export const n: number = "";\n';
  const { box, root, agent } = await shop({ "old/committed.ts": broken });
  expect(await agent.text("diagnostics")).toMatch(/^Nothing was checked: there are 0 changed source files/);
  box.files(root, { "new dir/é.ts": broken, "staged.ts": broken, "notes.md": "x" });
  box.git(root, "add", "staged.ts");
  expect(
    await agent.text("diagnostics"),
  ).toBe(`2 errors and 0 warnings new since the last commit, in the 2 files that 2 changed source files can affect
new dir/é.ts:1:14: error: Type 'string' is not assignable to type 'number'. [2322]
staged.ts:1:14: error: Type 'string' is not assignable to type 'number'. [2322]
Answered by headless (tsc).`);
  expect(await agent.text("diagnostics", { file: "old" })).toMatch(
    /^1 error and 0 warnings in 1 source file under old\n/,
  );
});

test("bad input names its cause", async () => {
  const { box, root, agent } = await shop({ "src/deep.ts": user("../greet") });
  symlinkSync(box.files("elsewhere", { "secret.ts": GREET }), `${root}/link`);
  for (const [tool, input, expected] of [
    ["outline", { file: "deep.ts" }, /^Error \[not_found\].*Did you mean "src\/deep\.ts"/],
    ["outline", { file: "../elsewhere/secret.ts" }, /^Error \[outside_project\]/],
    ["outline", { file: "link/secret.ts" }, /^Error \[outside_project\]/],
    ["outline", { file: "src" }, /^Error \[invalid_file\]/],
    ["outline", { file: "a\0b" }, /^Error \[not_found\]/],
    ["find_definition", { symbol: "greet", line: 1 }, /^Error \[invalid_arguments\]: A line was given without/],
    ["find_definition", { symbol: "greet", file: "greet.ts", line: 99 }, /has no line 99/],
    ["find_definition", { symbol: "a*[+" }, /^Error \[not_found\]/],
    ["find_definition", { symbol: "." }, /is not a name/],
    ["find_definition", { symbol: "greet", path: "greet.ts" }, /^Error \[invalid_arguments\].*"path"/],
    ["rename_symbol", { symbol: "greet", new_name: "a b" }, /is not an identifier/],
    ["apply_code_action", { file: "greet.ts", line: 1, title: "Fly" }, /^Error \[not_found\]: No code action/],
  ]) {
    expect(await agent.text(tool, input), JSON.stringify(input)).toMatch(expected);
  }
});

test("bare diagnostics enters a nested clone, and runs no program that a repository's config names", async () => {
  const { box, root, agent } = await shop();
  const inner = box.repository("shop/inner", {
    ".gitattributes": "*.ts filter=mark\n",
    "a.ts": "export const n: number = 10;\n",
  });
  for (const key of ["filter.mark.clean", "core.fsmonitor"]) box.git(inner, "config", key, `touch ${root}/ran; cat`);
  box.files(inner, { "a.ts": 'export const n: number = "";\n' });
  expect(await agent.text("diagnostics")).toMatch(/^1 error.*\ninner\/a\.ts:1:14/);
  expect(existsSync(`${root}/ran`)).toBe(false);
});

test("an outline names a type alias as such, and leaves out imports, locals and a function's callbacks", async () => {
  const source =
    'import { greet } from "./greet";\ntype Id = string;\nconst f = () => {\n  const n = greet();\n  [n].map((x) => x);\n};\n';
  const { agent } = await shop({ "a.ts": source });
  expect(await agent.text("outline", { file: "a.ts" })).toMatch(
    /^2 symbols in a\.ts\n2: type Id\n3-6: variable f\nAnswered/,
  );
});
