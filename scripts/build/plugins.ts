import { cpSync, readFileSync } from "node:fs";
import type { Plugin } from "esbuild";

/** @grpc/reflection reads its own .proto files from beside its source, so they go beside the bundle. */
export const reflectionProtos: Plugin = {
  name: "reflection-protos",
  setup(build) {
    build.onLoad({ filter: /@grpc\/reflection\/.*\/reflection-v1(alpha)?\.js$/ }, ({ path }) => {
      cpSync("node_modules/@grpc/reflection/build/proto/grpc", "dist/proto/grpc", { recursive: true });
      return { contents: readFileSync(path, "utf8").replaceAll("../../proto/", "proto/") };
    });
  },
};

/** zod's messages in fifty other languages would be half of its size and of its start-up time. */
export const zodInEnglish: Plugin = {
  name: "zod-in-english",
  setup(build) {
    build.onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};
