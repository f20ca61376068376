import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { TSCONFIG } from "../code/project.ts";
import { sandbox } from "../support/fixture.ts";

const SECRET = "hush1234";
const KEYS = `export const KEY = "${SECRET}";\nexport class Vault { ${SECRET} = 1; }\n`;
const using = (from) => `import { KEY } from "${from}";\nexport const copy = KEY;\nexport const wrong: 1 = KEY;\n`;

/** `code/shop` is shared, and `private` lies beside `code`. */
async function shared(files) {
  const box = sandbox();
  const secrets = box.files("private", { "keys.ts": KEYS, "keys.json": `{"${SECRET}": 1}`, "keys.rb": SECRET });
  const shop = box.repository("code/shop", { "tsconfig.json": TSCONFIG, ...files });
  const { socket } = await box.rigctlJson(["share", shop, "--as", "/workspace"]);
  return { box, shop, secrets, guest: await box.agent({ args: ["--socket", socket] }) };
}

const whatIsTold = async (agent) =>
  (await agent.text("describe_symbol", { symbol: "copy", file: "a.ts" })) +
  (await agent.text("diagnostics", { file: "." }));

describe("a share's agent learns nothing of a file outside", () => {
  test.for([
    ["a relative import", { "a.ts": using("../../private/keys") }],
    [
      "a path alias",
      { "a.ts": using("keys"), "tsconfig.json": '{"compilerOptions":{"paths":{"*":["../../private/*"]}}}' },
    ],
    ["a JSON import", { "a.ts": 'import keys from "../../private/keys.json";\nexport const copy = keys;\n' }],
    ["a link to it", { "a.ts": using("./keys") }, ["keys.ts", "keys.ts"]],
    ["a link to its folder", { "a.ts": using("./out/keys") }, [".", "out"]],
    ["a linked package", { "a.ts": using("out/keys") }, [".", "node_modules/out"]],
  ])("by %s, which tells the host's agent", async ([, files, link]) => {
    const { box, shop, secrets, guest } = await shared(files);
    mkdirSync(`${shop}/node_modules`);
    if (link) symlinkSync(`${secrets}/${link[0]}`, `${shop}/${link[1]}`);
    expect(await whatIsTold(await box.agent({ cwd: shop }))).toContain(SECRET);
    const told = await whatIsTold(guest);
    expect(told).toContain("export const copy");
    expect(told).not.toContain(SECRET);
  });

  test("by guessing at the words in a linked file", async () => {
    const { shop, secrets, guest } = await shared({ "a.ts": "export const a = 1;\n" });
    for (const name of ["keys.rb", "keys.ts"]) symlinkSync(`${secrets}/${name}`, `${shop}/${name}`);
    const guess = async (query) => (await guest.text("find_symbol", { query })).replace(query, "");
    expect(await guess(SECRET.slice(0, 5))).toBe(await guess("husk"));
  });

  test("by turning a folder into a link and back as fast as it can", async () => {
    const own = 'export const KEY = "ours";\n';
    const { box, shop, secrets, guest } = await shared({ "a.ts": using("./lib/keys"), "lib/keys.ts": own });
    symlinkSync(secrets, `${shop}/link`);
    const flip = `const { renameSync: move } = require("fs");
      for (;;) { move("lib", "kept"); move("link", "lib"); move("lib", "link"); move("kept", "lib"); }`;
    const flipper = spawn(process.execPath, ["-e", flip], { cwd: shop });
    onTestFinished(() => flipper.kill());
    let told = "";
    for (let round = 0; round < 100; round++) {
      told += await guest.text("describe_symbol", { symbol: "KEY", file: "lib/keys.ts" });
      told += await guest.text("format_file", { file: "lib/keys.ts" });
    }
    expect(flipper.exitCode).toBeNull();
    expect(told).not.toContain(SECRET);
    expect([box.read("private/keys.ts"), readdirSync(secrets).length]).toEqual([KEYS, 3]);
  });
});

test("a share's agent still has the project's own types and the compiler's libraries", async () => {
  const { guest } = await shared({
    "a.ts": 'import { KEY } from "./b";\nexport const copy = [KEY].join();\n',
    "b.ts": KEYS,
  });
  const told = await whatIsTold(guest);
  expect(told).toContain("const copy: string");
  expect(told).toContain("0 errors");
});

test("a share inside a larger project has its answers", async () => {
  const box = sandbox();
  box.repository("mono", { "tsconfig.json": TSCONFIG, "package.json": "{}", "part/a.ts": "export const copy = 1;\n" });
  const { socket } = await box.rigctlJson(["share", box.path("mono/part")]);
  expect(await whatIsTold(await box.agent({ args: ["--socket", socket] }))).toMatch(/const copy: 1.*0 errors/s);
});

test("a share's repository cannot have git fetch, and so run a command of its choosing", async () => {
  const { box, shop, guest } = await shared({ "a.ts": "export const a = 1;\n", ".gitignore": "*.log\n", "d/k.ts": "" });
  box.files(shop, { "x.log": "" });
  box.git(shop, "update-index", "--add", "--cacheinfo", `100644,${"1".repeat(40)},d/.gitignore`);
  box.git(shop, "update-index", "--skip-worktree", "d/.gitignore");
  for (const [key, value] of Object.entries({
    url: shop,
    promisor: "true",
    uploadpack: `touch ${box.path("ran")}; false`,
  }))
    box.git(shop, "config", `remote.origin.${key}`, value);
  expect(await guest.text("outline", { file: "a.ts" })).toMatch(/^1 symbol/);
  expect(existsSync(box.path("ran"))).toBe(false);
});
