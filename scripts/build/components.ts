import { copyFileSync } from "node:fs";
import { basename } from "node:path";
import { bundle } from "./bundle.ts";
import { patching } from "./plugins.ts";

const FOLDER = "dist/components";

/** What the generators read from beside their script. */
const ASSETS = [
  "@astrojs/compiler/dist/astro.wasm",
  "@vue/language-core/types/props-fallback.d.ts",
  "@vue/language-core/types/template-helpers.d.ts",
  "@vue/language-core/types/vue-3.4-shims.d.ts",
  "svelte2tsx/svelte-jsx-v4.d.ts",
  "svelte2tsx/svelte-shims-v4.d.ts",
];

const astroWasm = patching({
  library: "@astrojs/compiler",
  files: /@astrojs\/compiler\/dist\/node\/sync\.js$/,
  expected: /new URL\("\.\.\/astro\.wasm",import\.meta\.url\)/,
  rewrite: (source) =>
    source.replace('"../astro.wasm",import.meta.url', '"astro.wasm",require("node:url").pathToFileURL(__filename)'),
});

/** The thread that turns components into TypeScript. Its generators need TypeScript 6's parser. */
export async function buildComponents(): Promise<string[]> {
  const inputs = await bundle(
    "src/daemon/backends/headless/components/generators/main.ts",
    `${FOLDER}/generators.cjs`,
    {
      alias: { typescript: "typescript-6" },
      minifyIdentifiers: true,
      define: { "process.env.NODE_ENV": '"development"' },
      plugins: [astroWasm],
    },
  );
  for (const asset of ASSETS) copyFileSync(`node_modules/${asset}`, `${FOLDER}/${basename(asset)}`);
  return inputs;
}
