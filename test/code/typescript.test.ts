import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { rigctlAtTerminal } from "../support/pty.ts";

const OLD_COMPILER = join(import.meta.dirname, "../../node_modules/typescript-5");

const json = (value) => JSON.stringify(value);
const config = (compilerOptions, more = {}) => json({ compilerOptions, ...more });
const MODERN = { strict: true, module: "nodenext", types: [] };

/** A repository of these files, with links, and an agent in it. */
async function project(files, links = {}) {
  const box = sandbox();
  const root = box.repository("repo", { ".gitignore": "node_modules\ndist\n.trees\n.yarn\n.pnp.*\n", ...files });
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(join(root, target), join(root, path));
  }
  return { box, root, agent: await box.agent({ cwd: root }) };
}

const errorsIn = (answer) => [...answer.matchAll(/^(\S+?:\d+):\d+: error/gm)].map(([, place]) => place);

async function usersOf(agent, symbol) {
  const answer = await agent.text("find_references", { symbol });
  return /^\d+ /.test(answer) ? [...new Set(answer.match(/^\S+?(?=:\d+:\d+: )/gm))] : answer;
}

const ON_FIVE = json({ devDependencies: { typescript: "~5.6.0" } });

test("a TypeScript 5 project keeps its defaults and its resolution, also after its base config changes", async () => {
  const { agent, root } = await project({
    "package.json": ON_FIVE,
    "settings/base.json": config({
      baseUrl: "../lib",
      paths: { "~/*": ["deep/*"] },
      lib: ["es2019"],
      downlevelIteration: true,
    }),
    "tsconfig.json": json({ extends: "./settings/base" }),
    "node_modules/@types/clock/index.d.ts": "declare const NOW: number;\n",
    "node_modules/closed/package.json": json({ exports: { ".": "./index.js" } }),
    "node_modules/closed/inner.d.ts": "export const inner: number;\n",
    "lib/till.ts": "export class Till {\n  open() {}\n}\n",
    "lib/deep/rate.ts": "export const rate = 2;\n",
    "main.ts": [
      'import "./theme.css";',
      'import { Till } from "till";',
      'import { rate } from "~/rate";',
      'import { inner } from "closed/inner";',
      "new Till().open();",
      "export const sum = (more) => more + rate + inner + NOW;",
      "export const unique = [...new Set([1])];",
    ].join("\n"),
  });
  expect(await agent.text("diagnostics", { file: "main.ts" })).toMatch(
    /^0 errors.*tsc 7 in place of the project's 5.6.0/s,
  );
  expect(await usersOf(agent, "Till.open")).toEqual(["lib/till.ts", "main.ts"]);

  writeFileSync(join(root, "settings/base.json"), config({ baseUrl: "../lib", target: "es2019", module: "commonjs" }));
  const answer = await agent.text("diagnostics", { file: "main.ts" });
  expect(errorsIn(answer)).toEqual(["main.ts:3"]);
  expect(answer).toMatch(/^INCOMPLETE: .*unconfirmed.*is not installed/);
});

test("an untrusted project's compiler lends its libraries and is not run; a trusted one gives the verdict", async () => {
  const { agent, box, root } = await project({
    "package.json": ON_FIVE,
    "tsconfig.json": config({ target: "es2022", module: "commonjs", strict: true }),
    "legacy.d.ts": 'declare module "legacy" {\n  function run(): void;\n  namespace run {}\n  export = run;\n}\n',
    // Typed arrays became generic in 5.7, and 7 always has esModuleInterop.
    "bytes.ts":
      "export const buffer: ArrayBuffer = new Uint8Array().buffer;\nexport type New = Uint8Array<ArrayBuffer>;\n",
    "loop.ts":
      "export function* sizes(all: Map<string, string>) {\n  for (const [, each] of all) yield each.length;\n}\n",
    "call.ts": 'import * as run from "legacy";\nrun();\n',
  });
  const compiler = join(root, "node_modules/typescript");
  cpSync(OLD_COMPILER, compiler, { recursive: true });
  const mark = join(root, "node_modules/ran");
  writeFileSync(join(compiler, "lib/typescript.js"), `\nrequire("fs").writeFileSync(${json(mark)}, "");`, {
    flag: "a",
  });
  const untrusted = await agent.text("diagnostics", { file: "." });
  expect(errorsIn(untrusted)).toEqual(["bytes.ts:2", "call.ts:2"]);
  expect(untrusted).toMatch(/^INCOMPLETE: .*unconfirmed.*rigctl trust/);
  expect(existsSync(mark)).toBe(false);

  await rigctlAtTerminal(box, ["trust", root]);
  const trusted = await agent.text("diagnostics", { file: "." });
  expect(errorsIn(trusted)).toEqual(["bytes.ts:2"]);
  expect(trusted).toMatch(/^1 error.*the project's tsc 5.5.4/s);
  expect(existsSync(mark)).toBe(true);

  writeFileSync(join(root, "bytes.ts"), "export const size = 1;\n");
  writeFileSync(join(root, "late.ts"), "export const twice = size * 2;\n");
  expect(errorsIn(await agent.text("diagnostics", { file: "." }))).toEqual(["late.ts:1"]);
  expect(await agent.text("list_code_actions", { file: "late.ts", line: 1 })).toContain('"./bytes"');
});

const MONOREPO = {
  "package.json": json({ private: true }),
  "pnpm-workspace.yaml": "packages:\n  - 'parts/*'\n  - '!parts/sample'\n",
  // Compiled by tsc, with an alias that the application uses for something else.
  "parts/geo/package.json": json({
    name: "@m/geo",
    exports: { ".": { types: "./dist/types/main.d.ts" }, "./shapes/*": "./dist/types/shapes/*.js" },
  }),
  "parts/geo/tsconfig.json": config({
    ...MODERN,
    rootDir: "code",
    outDir: "dist/types",
    paths: { "@/*": ["./code/*"] },
  }),
  "parts/geo/code/main.ts": 'export { Point } from "@/point";\n',
  "parts/geo/code/point.ts": "export class Point {\n  shift(): void {}\n}\n",
  "parts/geo/code/shapes/ring.ts": "export const ring = 1;\n",
  // Bundled.
  "parts/ink/package.json": json({ name: "ink", main: "dist/cjs/ink.cjs.js" }),
  "parts/ink/src/index.ts": "export const blot = 1;\n",
  "parts/plain/package.json": json({ name: "plain", main: "lib/plain.js" }),
  "parts/plain/lib/plain.js": "exports.bare = function () {};\n",
  "parts/sample/package.json": json({ name: "sample", main: "index.ts" }),
  "parts/sample/index.ts": "export const decoy = 1;\n",
  "parts/app/package.json": json({ name: "app", dependencies: { "@m/geo": "workspace:*", ink: "workspace:*" } }),
  "parts/app/tsconfig.json": config({
    ...MODERN,
    allowJs: true,
    composite: true,
    outDir: "dist",
    paths: { "@/*": ["./*"] },
  }),
  "parts/app/point.ts": "export const unrelated = 1;\n",
  "parts/app/use.ts": [
    'import { Point } from "@m/geo";',
    'import { ring } from "@m/geo/shapes/ring";',
    'import { blot } from "ink";',
    'import { bare } from "plain";',
    'import { decoy } from "sample";',
    "new Point().shift();",
    "export const all = [ring, blot, bare(), decoy];",
  ].join("\n"),
};
const BUILT = {
  "parts/geo/dist/types/main.d.ts": "export class Point { shift(): void }\n",
  "parts/geo/dist/types/shapes/ring.d.ts": "export const ring: 1;\n",
  "parts/ink/dist/cjs/ink.cjs.d.ts": "export const blot: 1;\n",
  "parts/ink/dist/generated.d.ts": "export const stamp: 1;\n",
};
const LINKS = {
  "node_modules/@m/geo": "parts/geo",
  "node_modules/ink": "parts/ink",
  "node_modules/plain": "parts/plain",
};

test.each(["installed", "fresh", "nested"])(
  "workspace packages lead to their sources in a checkout that is %s",
  async (kind) => {
    const main = await project({ ...MONOREPO, ...BUILT }, LINKS);
    const { box } = main;
    const folder = { fresh: "fresh", nested: "repo/.trees/one" }[kind];
    const agent = folder ? await box.agent({ cwd: box.worktree("repo", folder) }) : main.agent;
    expect(await usersOf(agent, "Point.shift")).toEqual(["parts/app/use.ts", "parts/geo/code/point.ts"]);
    const definition = (symbol) => agent.text("find_definition", { symbol, file: "parts/app/use.ts", line: 7 });
    expect(await definition("ring")).toMatch(/^parts\/geo\/code\/shapes\/ring.ts:1/m);
    expect(await definition("blot")).toMatch(/^parts\/ink\/src\/index.ts:1/m);
    expect(await definition("bare")).toMatch(/^parts\/plain\/lib\/plain.js:1/m);
    expect(errorsIn(await agent.text("diagnostics", { file: "parts/app" }))).toEqual(["parts/app/use.ts:5"]);
  },
);

test("a nested worktree does not borrow what only the main checkout has built", async () => {
  const files = { ...MONOREPO, ...BUILT, "parts/app/use.ts": 'export { stamp } from "ink/dist/generated";\n' };
  const { agent, box } = await project(files, LINKS);
  const nested = await box.agent({ cwd: box.worktree("repo", "repo/.trees/one") });
  expect(errorsIn(await agent.text("diagnostics", { file: "parts/app" }))).toEqual([]);
  expect(errorsIn(await nested.text("diagnostics", { file: "parts/app" }))).toEqual(["parts/app/use.ts:1"]);
});

test("Yarn's archives are read from its table, whose script is not run", async () => {
  const located = (packageLocation, dependencies = {}) => ({
    packageLocation,
    packageDependencies: Object.entries(dependencies),
  });
  const table = {
    packageRegistryData: [
      [null, [[null, located("./", { outer: "virtual:1#npm:1" })]]],
      [
        "outer",
        [
          [
            "virtual:1#npm:1",
            located("./.yarn/__virtual__/h/0/cache/outer.zip/node_modules/outer/", { inner: "npm:2" }),
          ],
        ],
      ],
      ["inner", [["npm:2", located("./.yarn/cache/inner.zip/node_modules/inner/")]]],
    ],
  };
  const literal = JSON.stringify(table, null, 2).replaceAll("\n", "\\\n");
  const { agent, root } = await project({
    "package.json": json({ dependencies: { outer: "1" } }),
    "yarn.lock": "",
    ".pnp.cjs": `require("fs").writeFileSync(__dirname + "/ran", "");\nconst RAW_RUNTIME_STATE =\n'${literal}';\n`,
    "tsconfig.json": config(MODERN),
    "main.ts":
      'import { count } from "outer/count";\nexport const right: number = count;\nexport const wrong: string = count;\n',
  });
  const archive = (name, files) => {
    const entries = Object.entries(files).map(([file, text]) => [`node_modules/${name}/${file}`, strToU8(text)]);
    mkdirSync(join(root, ".yarn/cache"), { recursive: true });
    writeFileSync(join(root, `.yarn/cache/${name}.zip`), zipSync(Object.fromEntries(entries)));
  };
  archive("inner", { "package.json": "{}", "index.d.ts": "export const count: number;\n" });
  archive("outer", {
    "package.json": json({ exports: { "./count": { import: "./esm.mjs", require: "./cjs.js" } } }),
    "esm.d.mts": "export const count: string;\n",
    "cjs.d.ts": 'export * from "inner";\n',
  });
  expect(errorsIn(await agent.text("diagnostics", { file: "main.ts" }))).toEqual(["main.ts:3"]);
  expect(existsSync(join(root, "ran"))).toBe(false);
});

test("a Deno workspace is followed through its import map, and gets no error that Deno would not give", async () => {
  const { agent } = await project({
    "deno.jsonc": `// The workspace\n${json({ workspace: ["./kit"], imports: { "@/": "./app/", std: "jsr:@std/path" } })}`,
    "kit/deno.json": json({ name: "@d/kit", exports: "./mod.ts" }),
    "kit/mod.ts": "export class Kit {\n  pack(): void {}\n}\n",
    "app/kit.ts": 'import { Kit } from "@d/kit";\nexport const kit = new Kit();\n',
    "main.ts":
      'import { join } from "std";\nimport { kit, gone } from "@/kit.ts";\nkit.pack();\nDeno.exit(join(gone));\n',
  });
  expect(await usersOf(agent, "Kit.pack")).toEqual(["kit/mod.ts", "main.ts"]);
  const answer = await agent.text("diagnostics", { file: "." });
  expect(answer).toMatch(/^INCOMPLETE: This is a Deno project/);
  expect(errorsIn(answer)).toEqual(["main.ts:2"]);
});

test("a share gets the older settings too, but none from a config outside it", async () => {
  const box = sandbox();
  box.files("private", { "base.json": config({ strict: true }) });
  const root = box.repository("code/repo", {
    "package.json": ON_FIVE,
    "tsconfig.json": config({ baseUrl: "lib" }, { extends: "../../private/base.json" }),
    "lib/one.ts": "export const one = 1;\n",
    "main.ts": 'import { one } from "one";\nexport const add = (more) => more + one;\n',
  });
  const { socket } = await box.rigctlJson(["share", root, "--as", "/workspace"]);
  const errors = async (agent) => errorsIn(await agent.text("diagnostics", { file: "main.ts" }));
  expect(await errors(await box.agent({ args: ["--socket", socket] }))).toEqual([]);
  expect(await errors(await box.agent({ cwd: root }))).toEqual(["main.ts:2"]);
});

test("a file in two configs is checked by the nearer, whichever was loaded first", async () => {
  const { agent } = await project({
    "tsconfig.json": config(MODERN),
    "main.ts": "export const one = 1;\n",
    "loose/tsconfig.json": config({ ...MODERN, strict: false }),
    "loose/a.ts": "export const same = (value) => value;\n",
    "loose/b.ts": "export const same = (value) => value;\n",
  });
  expect(await agent.text("diagnostics", { file: "main.ts" })).toMatch(/^0 errors/);
  expect(await agent.text("diagnostics", { file: "." })).toMatch(/^0 errors/);
});
