import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bundle } from "../scripts/build/bundle.ts";
import { patching } from "../scripts/build/plugins.ts";

const FITTING = { library: "ms", files: /\/ms\/index\.js$/, expected: /module\.exports/, rewrite: String };

const buildWith = (patch) =>
  bundle("node_modules/ms/index.js", "unused.js", { write: false, logLevel: "silent", plugins: [patching(patch)] });

test("a patch that fits its library builds", async () => {
  expect(await buildWith(FITTING)).toHaveLength(1);
});

test.for([
  ["text", { expected: /no such line/ }],
  ["file", { files: /moved\.js$/ }],
])("a patch whose %s has changed fails the build", async ([, change]) => {
  await expect(buildWith({ ...FITTING, ...change })).rejects.toThrow("The patch for ms does not match");
});

test.for(["undici", "sucrase", "@grpc/reflection", "zod"])("%s, whose inner files rig uses, is pinned", (library) => {
  expect(JSON.parse(readFileSync("package.json", "utf8")).devDependencies[library]).toMatch(/^\d+\.\d+\.\d+$/);
});
