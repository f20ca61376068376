import { basename, join } from "node:path";
import type { JsonObject } from "../../../../../common/json.ts";
import { objectIn, stringsIn } from "./project-files.ts";
import { absolute, type TsConfig } from "./tsconfig.ts";

const WITHOUT_EXPORTS = ["node", "node10", "classic"];

const lowered = (value: unknown): string | undefined => stringsIn(value)[0]?.toLowerCase();

/** Whether a config has an option that TypeScript 7 removed, and so must be for an older compiler. */
export const isLegacy = ({ options }: TsConfig): boolean =>
  Boolean(options.baseUrl) || WITHOUT_EXPORTS.includes(lowered(options.moduleResolution) ?? "");

/** What TypeScript 5 and earlier assume where 6 and 7 assume something else. */
function oldDefaults({ options }: TsConfig): JsonObject {
  const given = lowered(options.module);
  const isNode = given?.startsWith("node");
  const target = lowered(options.target) ?? (given === "nodenext" ? "esnext" : isNode ? "es2022" : "es5");
  const module = given ?? (["es3", "es5"].includes(target) ? "commonjs" : "es2015");
  return {
    target,
    module,
    ...(!isNode && module !== "preserve" && { moduleResolution: "node10" }),
    strict: false,
    types: ["*"],
    noUncheckedSideEffectImports: false,
    libReplacement: true,
  };
}

function baseUrlAsPaths({ file, options }: TsConfig): JsonObject {
  const [baseUrl] = stringsIn(options.baseUrl);
  if (!baseUrl) return {};
  const paths = Object.entries(objectIn(options.paths)).map(([pattern, targets]) => [
    pattern,
    stringsIn(targets).map((target) => absolute(target, baseUrl, file)),
  ]);
  return { baseUrl: null, paths: { "*": [join(baseUrl, "*")], ...Object.fromEntries(paths) } };
}

/** The options to lay over a config for TypeScript 7 to read it as the compiler of this major version does. */
export function translatedOptions(config: TsConfig, major: number): JsonObject {
  const { file, options } = config;
  const defaults = Object.entries(major < 6 ? oldDefaults(config) : {});
  const unset = Object.fromEntries(defaults.filter(([option]) => (options[option] ?? undefined) === undefined));
  const resolution = WITHOUT_EXPORTS.includes(lowered(options.moduleResolution ?? unset.moduleResolution) ?? "") && {
    moduleResolution: "bundler",
    resolvePackageJsonExports: false,
    resolvePackageJsonImports: false,
    resolveJsonModule: options.resolveJsonModule ?? basename(file) === "jsconfig.json",
  };
  return { ...unset, ...resolution, ...baseUrlAsPaths(config) };
}
