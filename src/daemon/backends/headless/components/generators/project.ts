import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { selfAndAncestors } from "../../../../../common/paths.ts";
import type { GeneratedModule, ReadText, VirtualFile } from "../translation.ts";

export interface InstalledPackage {
  /** The folder whose node_modules has it. */
  readonly owner: string;
  readonly folder: string;
  readonly version: string;
}

export function installed(name: string, file: string, read: ReadText): InstalledPackage | undefined {
  for (const owner of selfAndAncestors(dirname(file))) {
    const folder = join(owner, "node_modules", name);
    const manifest = read(join(folder, "package.json"));
    if (manifest) return { owner, folder, version: JSON.parse(manifest).version };
  }
  return undefined;
}

export const notInstalled = (name: string): string =>
  `The package ${name} is not installed, and a component's types come from it.`;

/** `App.vue.ts`, which TypeScript finds for an import of `App.vue`. It must not hide a file of that name. */
export function modulePath(file: string, language: string, read: ReadText): string {
  const path = `${file}.${language}`;
  return read(path) === undefined ? path : `${file}.component.${language}`;
}

/** One of the declaration files that the build puts beside this thread's script, as if it were in `folder`. */
export function helperIn(folder: string, name: string): VirtualFile {
  return { path: join(folder, `.rig-${name}`), text: readFileSync(join(__dirname, name), "utf8") };
}

/** The module, with references to these declaration files. */
export function referring(module: GeneratedModule, paths: readonly string[]): GeneratedModule {
  const header = paths.map((path) => `/// <reference path=${JSON.stringify(path)} />\n`).join("");
  const shift = ([start, end]: readonly [number, number]) => [start + header.length, end + header.length] as const;
  return {
    path: module.path,
    text: header + module.text,
    mappings: module.mappings.map((mapping) => ({ ...mapping, generated: shift(mapping.generated) })),
    links: module.links.map((group) => group.map(shift)),
  };
}
