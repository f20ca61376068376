import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { shop } from "../code/project.ts";
import { inTestTools } from "../support/package.ts";
import { trust } from "./code-tools.ts";

const PACKAGES = ["vue@3.5.13", "svelte@5.20.0", "astro@5.3.0"];
const FRAMEWORKS = inTestTools("frameworks", PACKAGES.join("+"));
const OPTIONS = { strict: true, noEmit: true, module: "preserve", target: "es2022", jsx: "preserve", types: [] };

beforeAll(() => {
  if (existsSync(join(FRAMEWORKS, "package-lock.json"))) return;
  mkdirSync(FRAMEWORKS, { recursive: true });
  writeFileSync(join(FRAMEWORKS, "package.json"), "{}");
  execFileSync("npm", ["install", "--ignore-scripts", "--omit=optional", "--silent", ...PACKAGES], { cwd: FRAMEWORKS });
}, 300_000);

async function app(files, config = {}, trusted = true) {
  const tsconfig = JSON.stringify({ compilerOptions: OPTIONS, ...config });
  const { box, root, agent } = await shop({ "tsconfig.json": tsconfig, ".gitignore": "node_modules\n", ...files });
  symlinkSync(join(FRAMEWORKS, "node_modules"), join(root, "node_modules"));
  if (trusted) await trust(box, root);
  const rename = async (symbol, file, line, new_name, exclude = []) =>
    expect(await agent.text("rename_symbol", { symbol, file, line, new_name, exclude })).toMatch(
      /^Renamed.*\nChecked: .* finds no new error/s,
    );
  /** Each error as `file:line:column code`. */
  const errors = async () => {
    const answer = await agent.text("diagnostics", { file: "." });
    // The frameworks bring TypeScript 5 along.
    expect(answer).toMatch(
      trusted
        ? /^\d+ errors? .*the project's tsc 5/s
        : /^INCOMPLETE: These errors are TypeScript 7's[^\n]*\n\d+ errors? /,
    );
    return [...answer.matchAll(/^(\S+:\d+:\d+): error: /gm)].map(([, place]) => place);
  };
  return { agent, rename, errors, read: (file) => box.read(root, file) };
}

const vue = (script, template) => `<script setup lang="ts">\n${script}\n</script>\n<template>${template}</template>\n`;
const svelte = (script, template) => `<script lang="ts">\n${script}\n</script>\n${template}\n`;
const astro = (script, template) => `---\n${script}\n---\n${template}\n`;

const VUE_CARD = vue("defineProps<{ itemCount: number }>();", "{{ itemCount }}");
const ASTRO_CARD = astro("interface Props { count: number }\nconst { count } = Astro.props;", "<p>{count}</p>");

test("Vue's kebab-case tags and props, and its shorthands, are renamed in their own spelling", async () => {
  const { rename, errors, read } = await app({
    "Card.vue": VUE_CARD,
    "App.vue": vue(
      `import MyCard from "./Card.vue";\nconst itemCount = 1;`,
      `<my-card :item-count="1"></my-card><MyCard :item-count />{{ { itemCount } }}`,
    ),
    "Other.vue": vue(`import Card from "./Card.vue";\nconst itemCount = 1;`, "<Card :item-count />"),
  });
  await rename("itemCount", "App.vue", 3, "total");
  // The literal has the very shape of the props, so it is in doubt.
  await rename("itemCount", "Card.vue", 2, "rowCount", ["App.vue:5:81"]);
  await rename("MyCard", "App.vue", 2, "OurCard");
  expect(read("App.vue")).toBe(
    vue(
      `import OurCard from "./Card.vue";\nconst total = 1;`,
      `<our-card :row-count="1"></our-card><OurCard :row-count="total" />{{ { itemCount: total } }}`,
    ),
  );
  expect(read("Other.vue")).toContain(`<Card :row-count="itemCount" />`);
  expect(read("Card.vue")).toContain("{{ rowCount }}");
  expect(await errors()).toEqual([]);
});

test("a Vue directive is renamed only to a name that a directive can have", async () => {
  const { agent, rename, read } = await app({ "App.vue": vue("const vFocus = {};", "<input v-focus />") });
  expect(await agent.text("rename_symbol", { symbol: "vFocus", new_name: "focus" })).toMatch(
    /^Error \[unsupported\]: "v-focus" at \S+App.vue:4 cannot take/,
  );
  await rename("vFocus", "App.vue", 2, "vAutoFocus");
  expect(read("App.vue")).toBe(vue("const vAutoFocus = {};", "<input v-auto-focus />"));
});

test("a kebab-case attribute that may fall through to the prop stops its rename", async () => {
  const { agent, read } = await app({
    "Card.vue": VUE_CARD,
    "Frame.vue": vue(`import Card from "./Card.vue";`, `<Card v-bind="$attrs as any" />`),
    "App.vue": vue(`import Frame from "./Frame.vue";`, `<Frame :item-count="1" />`),
  });
  expect(
    await agent.text("rename_symbol", { symbol: "itemCount", file: "Card.vue", line: 2, new_name: "rows" }),
  ).toMatch(/^Error \[unsupported\]: "item-count" at \S+App.vue:4 may mean itemCount/);
  expect(await agent.text("find_references", { symbol: "itemCount", file: "Card.vue", line: 2 })).toMatch(
    /^INCOMPLETE: .*\nPossible:\nApp\.vue:4:/s,
  );
  expect(read("Card.vue")).toBe(VUE_CARD);
});

test("Vue's Options API is followed into the template", async () => {
  const text = `<script lang="ts">
import { defineComponent } from "vue";
import MyCard from "./Card.vue";
export default defineComponent({ components: { MyCard }, data: () => ({ size: 1 }), methods: { grow() { this.size++; } } });
</script>
<template><my-card :item-count="size" @click="grow" /></template>\n`;
  const { rename, errors, read } = await app({ "App.vue": text, "Card.vue": VUE_CARD });
  await rename("size", "App.vue", 4, "width");
  await rename("grow", "App.vue", 4, "widen");
  expect(read("App.vue")).toBe(text.replaceAll("size", "width").replaceAll("grow", "widen"));
  await rename("MyCard", "App.vue", 3, "OurCard");
  expect(read("App.vue")).toMatch(/components: \{ MyCard: OurCard \}.*<my-card/s);
  expect(await errors()).toEqual([]);
});

test("Svelte's props are renamed in their users, and shorthands are written out", async () => {
  const { rename, errors, read } = await app({
    "Old.svelte": svelte("export let count: number;", "{count}"),
    "New.svelte": svelte("let { size }: { size: number } = $props();", "{size}"),
    "App.svelte": svelte(
      `import Old from "./Old.svelte";\nimport New from "./New.svelte";\nlet count = 1, size = 2, value = "";`,
      "<Old {count} /><Old bind:count /><Old count={1}></Old><New {size} /><input bind:value class:value />",
    ),
  });
  await rename("count", "Old.svelte", 2, "total");
  await rename("size", "App.svelte", 4, "width");
  await rename("value", "App.svelte", 4, "typed");
  await rename("Old", "App.svelte", 2, "Aged");
  expect(read("Old.svelte")).toBe(svelte("export let total: number;", "{total}"));
  expect(read("App.svelte")).toContain(
    "<Aged total={count} /><Aged bind:total={count} /><Aged total={1}></Aged><New size={width} /><input bind:value={typed} class:value={typed} />",
  );
  expect(await errors()).toEqual([]);
});

test("Astro's props, shorthands and browser scripts are renamed", async () => {
  const { rename, errors, read } = await app({
    "Card.astro": ASTRO_CARD,
    "App.astro": astro(
      `import Card from "./Card.astro";\nconst count = 1;`,
      `<Card {count} /><Card count={2}></Card>\n<script>import { greet } from "./greet"; greet();</script>`,
    ),
  });
  await rename("count", "Card.astro", 2, "total");
  await rename("greet", "greet.ts", 1, "hello");
  await rename("Card", "App.astro", 2, "Tile");
  expect(read("App.astro")).toContain(
    `<Tile total={count} /><Tile total={2}></Tile>\n<script>import { hello } from "./greet"; hello();</script>`,
  );
  expect(await errors()).toEqual([]);
});

test.for([true, false])(
  "wrong props, unknown names and broken markup are reported where they stand; trusted: %s",
  async (trusted) => {
    const files = {
      "Card.vue": VUE_CARD,
      "A.vue": vue(
        `import Card from "./Card.vue";`,
        `\n<Card item-count="a" other />\n<Card />\n{{ nothing }}\n<!-- @vue-ignore -->\n<Card />`,
      ),
      "Broken.vue": vue("", "<p>"),
      "Card.svelte": svelte("let { count }: { count: number } = $props();", "{count}"),
      "A.svelte": svelte(`import Card from "./Card.svelte";`, `<Card count="a" />\n<Card />\n{nothing}`),
      "Broken.svelte": "<p>\n{#if}",
      "Card.astro": ASTRO_CARD,
      "A.astro": astro(
        `import Card from "./Card.astro";\nimport Code from "astro/components/Code.astro";\nif (!Code) return;`,
        `<Card count="a" />\n<Card />\n{nothing}`,
      ),
    };
    const { errors } = await app(files, {}, trusted);
    expect(await errors()).toEqual([
      ...["A.astro:6:7", "A.astro:7:2", "A.astro:8:2"],
      ...["A.svelte:4:7", "A.svelte:5:2", "A.svelte:6:2"],
      ...["A.vue:5:7", "A.vue:6:2", "A.vue:7:4"],
      ...["Broken.svelte:2:5", "Broken.vue:4:11"],
    ]);
  },
);

test("the project's vueCompilerOptions hold", async () => {
  const files = {
    "Card.vue": VUE_CARD,
    "A.vue": vue(`import Card from "./Card.vue";`, `<Card :item-count="1" other />`),
  };
  const { errors } = await app(files, { vueCompilerOptions: { strictTemplates: true } });
  expect(await errors()).toEqual(["A.vue:4:33"]);
});
