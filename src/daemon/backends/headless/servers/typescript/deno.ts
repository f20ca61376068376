import { dirname, join, resolve } from "node:path";
import type { JsonObject } from "../../../../../common/json.ts";
import { type Checkout, objectIn, stringsIn } from "./checkout.ts";
import { entriesOf } from "./exports.ts";

const OPTIONS = {
  target: "esnext",
  module: "preserve",
  moduleDetection: "force",
  allowImportingTsExtensions: true,
  allowJs: true,
  noEmit: true,
  jsx: "preserve",
};

function importsOf(checkout: Checkout, file: string): [string, string[]][] {
  const map = stringsIn(checkout.json(file)?.importMap).map((path) => resolve(dirname(file), path))[0] ?? file;
  return Object.entries(objectIn(checkout.json(map)?.imports)).flatMap(([specifier, target]) => {
    if (typeof target !== "string" || !target.startsWith(".")) return [];
    const rest = specifier.endsWith("/") ? "*" : "";
    return [[specifier + rest, [resolve(dirname(map), target, rest)]]];
  });
}

function exportsOf(checkout: Checkout, file: string): [string, string[]][] {
  const { name, exports } = checkout.json(file) ?? {};
  if (typeof name !== "string" || !exports) return [];
  return Object.entries(entriesOf(dirname(file), { exports })).map(([subpath, files]) => [join(name, subpath), files]);
}

/** By folder, a tsconfig.json that resolves a Deno project's import map and workspace members. */
export function denoConfigs(checkout: Checkout): Map<string, JsonObject> {
  // A Node package may have a deno.json only to be published.
  const isNode = (folder: string): boolean =>
    checkout.has(join(folder, "package.json")) &&
    checkout.upFrom(folder).some((each) => checkout.has(join(each, "tsconfig.json")));
  const files = checkout.named(/^deno\.jsonc?$/).filter((file) => !isNode(dirname(file)));
  const members = files.flatMap((file) => exportsOf(checkout, file));
  return new Map(
    files.map((file) => {
      const folders = checkout.upFrom(dirname(file)).reverse();
      const around = folders.flatMap((folder) => files.filter((each) => dirname(each) === folder));
      const paths = Object.fromEntries([...members, ...around.flatMap((each) => importsOf(checkout, each))]);
      return [dirname(file), { compilerOptions: { ...OPTIONS, paths } }];
    }),
  );
}
