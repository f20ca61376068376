import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { components } from "../../src/code-tools/languages/components.ts";
import { shop } from "./project.ts";

const IMPORT = `import { greet } from "./greet";`;
const USERS = {
  "App.vue": `<script setup lang="ts">\n${IMPORT}\nconst own = 1;\n</script>\n<template>é😀 greet {{ greet() + own }}</template>\n`,
  "App.svelte": `<script lang="ts">\n${IMPORT}\nconst own = 1;\n</script>\n<p>é😀 greet {greet() + own}</p>\n`,
  "App.astro": `---\n${IMPORT}\nconst own = 1;\n---\n<p>é😀 greet {greet() + own}</p>\n`,
};

const textOf = (root, file) => readFileSync(join(root, file), "utf8");

test.for(Object.entries(USERS))(
  "%s takes part in references, definitions, outlines and renames",
  async ([file, lf]) => {
    const text = lf.replaceAll("\n", "\r\n");
    const { box, root, agent } = await shop({ [file]: text });
    const column = (text.split("\n")[4] ?? "").indexOf("greet(") + 1;
    const references = await agent.text("find_references", { symbol: "greet", file: "greet.ts" });
    expect(references).toMatch(/^3 references/);
    expect(references).toContain(`${file}:5:${column}:`);
    expect(await agent.text("find_definition", { symbol: "own", file, line: 5 })).toContain(`${file}:3:7:`);
    expect(await agent.text("outline", { file })).toMatch(/^1 symbol.*\n3: \w+ own\n/);
    expect(await agent.text("call_hierarchy", { symbol: "greet" })).toContain(`${file}:5:${column}:`);
    expect(box.git(root, "status", "--short", "--ignored")).toBe("");
    await agent.text("rename_symbol", { symbol: "greet", new_name: "hello" });
    expect(textOf(root, file)).toBe(text.replace("{ greet }", "{ hello }").replace("greet()", "hello()"));
  },
);

test("answers follow a component that is added, edited and deleted", async () => {
  const { root, agent, users } = await shop({ "main.ts": `import App from "./App.vue";\nexport default App;\n` });
  const check = () => agent.text("diagnostics", { file: "main.ts" });
  expect(await check()).toContain("Cannot find module './App.vue'");
  writeFileSync(join(root, "App.vue"), USERS["App.vue"]);
  expect(await users()).toEqual(["App.vue"]);
  expect(await check()).toMatch(/^0 errors/);
  writeFileSync(join(root, "App.vue"), "<template>a</template>\n");
  expect(await users()).toEqual([]);
  rmSync(join(root, "App.vue"));
  expect(await check()).toContain("Cannot find module './App.vue'");
});

test("a component is not called clean, or broken, while its framework is not installed", async () => {
  const { agent } = await shop(USERS);
  for (const file of Object.keys(USERS))
    expect(await agent.text("diagnostics", { file })).toMatch(/^INCOMPLETE: .*is not installed.*\n0 errors/s);
});

test("a Vue plugin that the project's config names is not run", async () => {
  const { root, users } = await shop({
    "App.vue": USERS["App.vue"],
    "tsconfig.json": JSON.stringify({ vueCompilerOptions: { plugins: ["./plugin.cjs"] } }),
    "plugin.cjs": `require("node:fs").writeFileSync(__dirname + "/ran", "");`,
  });
  expect(await users()).toEqual(["App.vue"]);
  expect(existsSync(join(root, "ran"))).toBe(false);
});

test("a Svelte store is renamed with its value", async () => {
  const text = `<script lang="ts">\nimport { count } from "./count";\n</script>\n{$count} {String({ $count })}\n`;
  const { root, agent } = await shop({ "A.svelte": text, "count.ts": "export const count = {};\n" });
  await agent.text("rename_symbol", { symbol: "count", file: "count.ts", new_name: "total" });
  expect(textOf(root, "A.svelte")).toBe(
    `<script lang="ts">\nimport { total } from "./count";\n</script>\n{$total} {String({ $count: $total })}\n`,
  );
});

test.for([
  [
    ".vue",
    `<script>let a</script>\n<template><!-- b --><My-c id="d" :e-f="{g}" v-for="h of i">j {{ k }}</My-c></template>`,
    "let a; My_c;id; e_f;({g}); h in i; k ; My_c;",
  ],
  [
    ".svelte",
    `{#each a as b}<p class="c {d}" bind:e {f}>g {"}" + h}</p>{/each}<style>i{}</style>`,
    `a , b; d; e; f; "}" + h;`,
  ],
  [
    ".astro",
    `---\nlet a\n---\n<ul>b {c.map((d) => { return <li e={f}>it's <G />{d}</li> })}</ul><script>h()</script>`,
    "let a ; c.map((d) => { return [ f, G, d, ] }); h();",
  ],
])("of a %s file only the code remains, in its place", async ([extension, text, code]) => {
  const remains = await components[extension](text);
  expect(remains.replace(/\s+/g, " ").trim()).toBe(code);
  expect(remains.replace(/./g, " ")).toBe(text.replace(/./g, " "));
});
