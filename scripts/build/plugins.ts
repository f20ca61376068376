import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Plugin } from "esbuild";

// These change other people's code, so package.json pins those libraries exactly.

interface Patch {
  readonly library: string;
  /** Matches the paths of its files to change. */
  readonly files: RegExp;
  /** What each of them must hold. */
  readonly expected: RegExp;
  rewrite(source: string, path: string): string;
}

/** Fails the build if the library is in the bundle, and the patch no longer fits it. */
export function patching({ library, files, expected, rewrite }: Patch): Plugin {
  const failure = (cause: string) => ({ errors: [{ text: `The patch for ${library} does not match: ${cause}.` }] });
  return {
    name: `patch-${library}`,
    setup(build) {
      let isPatched = false;
      build.onLoad({ filter: files }, ({ path }) => {
        const source = readFileSync(path, "utf8");
        isPatched = true;
        return expected.test(source) ? { contents: rewrite(source, path) } : failure(`${path} lacks ${expected}`);
      });
      build.onEnd(({ metafile }) => {
        const isBundled = Object.keys(metafile?.inputs ?? {}).some((file) => file.includes(`node_modules/${library}/`));
        return isBundled && !isPatched ? failure(`none of its files is ${files}`) : undefined;
      });
    },
  };
}

/** @grpc/reflection reads its own .proto files from beside its source, which an upgrade may have moved by then. */
export const reflectionProtos = patching({
  library: "@grpc/reflection",
  files: /@grpc\/reflection\/.*\/reflection-v1(alpha)?\.js$/,
  expected: /\/reflection\.proto'.*loadSync\(protoPath,/s,
  rewrite(source, path) {
    const proto = join(dirname(path), /'(\S+\/reflection\.proto)'/.exec(source)?.[1] as string);
    const parsed = JSON.stringify(createRequire(path)("protobufjs").loadSync(proto));
    return source.replace("loadSync(protoPath,", () => `fromJSON(${parsed},`);
  },
});

/** zod's messages in fifty other languages would be half of its size and of its start-up time. */
export const zodInEnglish = patching({
  library: "zod",
  files: /\/zod\/v4\/locales\/index\.js$/,
  expected: /export \{ default as en \} from "\.\/en\.js"/,
  rewrite: () => 'export { default as en } from "./en.js";',
});
