import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Plugin } from "esbuild";

/** @grpc/reflection reads its own .proto files from beside its source, which an upgrade may have moved by then. */
export const reflectionProtos: Plugin = {
  name: "reflection-protos",
  setup(build) {
    build.onLoad({ filter: /@grpc\/reflection\/.*\/reflection-v1(alpha)?\.js$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      const proto = join(dirname(path), /'(\S+\/reflection\.proto)'/.exec(source)?.[1] as string);
      const parsed = JSON.stringify(createRequire(path)("protobufjs").loadSync(proto));
      return { contents: source.replace("loadSync(protoPath,", () => `fromJSON(${parsed},`) };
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
