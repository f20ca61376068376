import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readSource } from "../../../../../code-tools/text.ts";
import { listing } from "../../../../../common/disk.ts";
import type { PackageEntries } from "./exports.ts";

const OLD_ITERABLE = /(?<=\binterface (Async)?Iterable(Iterator)?)<T>/g;

/** TypeScript 7 knows an iterable only by the three type parameters that it has had since 5.6. */
function withModernIterables(file: string, scratch: string): string {
  const text = file.endsWith("iterable.d.ts") ? readSource(file)?.toString() : undefined;
  const modern = text?.replace(OLD_ITERABLE, "<T, TReturn = any, TNext = any>");
  if (!modern || modern === text) return file;
  const copy = join(mkdtempSync(join(scratch, "lib-")), basename(file));
  writeFileSync(copy, modern);
  return copy;
}

/** A compiler's `lib.*.d.ts` files as the packages, such as `@typescript/lib-dom`, that replace the built-in ones. */
export function libPackages(compiler: string, scratch: string): Record<string, PackageEntries> {
  const folder = join(compiler, "lib");
  const packages: Record<string, PackageEntries> = {};
  for (const { name: file } of listing(folder)) {
    const [name, ...parts] = /^lib\.(.+)\.d\.ts$/.exec(file)?.[1]?.split(".") ?? [];
    if (!name) continue;
    const [key, subpath] = [`@typescript/lib-${name}`, parts[0] ? `./${parts.join("-")}` : "."];
    packages[key] = { ...packages[key], [subpath]: [withModernIterables(join(folder, file), scratch)] };
  }
  return packages;
}
