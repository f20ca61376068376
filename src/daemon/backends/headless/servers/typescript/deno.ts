import { dirname, join, resolve } from "node:path";
import type { JsonObject } from "../../../../../common/json.ts";
import { entriesOf } from "./exports.ts";
import { objectIn, type ProjectFiles, stringsIn } from "./project-files.ts";

const OPTIONS = {
  target: "esnext",
  module: "preserve",
  moduleDetection: "force",
  allowImportingTsExtensions: true,
  allowJs: true,
  noEmit: true,
  jsx: "preserve",
};

function importsOf(project: ProjectFiles, file: string): [string, string[]][] {
  const map = stringsIn(project.json(file)?.importMap).map((path) => resolve(dirname(file), path))[0] ?? file;
  return Object.entries(objectIn(project.json(map)?.imports)).flatMap(([specifier, target]) => {
    if (typeof target !== "string" || !target.startsWith(".")) return [];
    const rest = specifier.endsWith("/") ? "*" : "";
    return [[specifier + rest, [resolve(dirname(map), target, rest)]]];
  });
}

function exportsOf(project: ProjectFiles, file: string): [string, string[]][] {
  const { name, exports } = project.json(file) ?? {};
  if (typeof name !== "string" || !exports) return [];
  return Object.entries(entriesOf(dirname(file), { exports })).map(([subpath, files]) => [join(name, subpath), files]);
}

/** By folder, a tsconfig.json that resolves a Deno project's import map and workspace members. */
export function denoConfigs(project: ProjectFiles): Map<string, JsonObject> {
  // A Node package may have a deno.json only to be published.
  const isNode = (folder: string): boolean =>
    project.has(join(folder, "package.json")) &&
    project.upFrom(folder).some((each) => project.has(join(each, "tsconfig.json")));
  const files = project.named(/^deno\.jsonc?$/).filter((file) => !isNode(dirname(file)));
  const members = files.flatMap((file) => exportsOf(project, file));
  return new Map(
    files.map((file) => {
      const folders = project.upFrom(dirname(file)).reverse();
      const around = folders.flatMap((folder) => files.filter((each) => dirname(each) === folder));
      const paths = Object.fromEntries([...members, ...around.flatMap((each) => importsOf(project, each))]);
      return [dirname(file), { compilerOptions: { ...OPTIONS, paths } }];
    }),
  );
}
