import { readFileSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";
import { bundle } from "./bundle.ts";
import { reflectionProtos, zodInEnglish } from "./plugins.ts";

const SHEBANG = { js: "#!/usr/bin/env node" };

/** One small file that also runs when it is copied somewhere alone. */
export function buildShim(): Promise<string[]> {
  return bundle("src/shim/main.ts", "dist/rig-mcp.cjs", { banner: SHEBANG });
}

/** The daemon carries the script of its second thread as text. What confines a child is a program of its own. */
export async function buildDaemon(): Promise<string[]> {
  const file = ".cache/result-thread.cjs";
  const inThread = await bundle("src/daemon/wiring/result-thread.ts", file);
  const define = { RESULT_THREAD_SOURCE: JSON.stringify(readFileSync(file, "utf8")) };
  await bundle("src/daemon/system/landlock.ts", "dist/rig-landlock.cjs");
  const inHelper = await bundle("src/daemon/backends/headless/servers/typescript/helper.ts", "dist/rig-typescript.cjs");
  return [...inThread, ...inHelper, ...(await buildPrecompiled("rigd", "src/daemon/main.ts", define))];
}

/** A large program, in the three files that scripts/build/precompiled.ts describes. */
export async function buildPrecompiled(
  name: string,
  entry: string,
  define: Record<string, string> = {},
): Promise<string[]> {
  const file = `dist/${name}.bundle.js`;
  const inputs = await bundle(entry, file, {
    banner: { js: '(function (require, __dirname, __filename) {"use strict";' },
    footer: { js: "})" },
    plugins: [reflectionProtos, zodInEnglish],
    define,
  });
  writeFileSync(
    `dist/${name}.v8`,
    new Script(readFileSync(file, "utf8"), { filename: `${name}.bundle.js` }).createCachedData(),
  );
  await bundle("scripts/build/precompiled.ts", `dist/${name}.cjs`, {
    banner: SHEBANG,
    define: { BUNDLE_NAME: JSON.stringify(name) },
  });
  return inputs;
}
