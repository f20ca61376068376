import { relative } from "node:path";
import { extensionOf } from "./file-types.ts";
import type { Point } from "./provider.ts";
import { someOf } from "./render.ts";
import type { SourceText } from "./text.ts";
import type { Mentions } from "./tree/mentions.ts";
import type { Workspace } from "./workspace.ts";

/** The name at a point of `text`, the files of any language that spell it, and those that may use it under another. */
export async function candidateFiles(
  mentions: Mentions,
  { file, position }: Point,
  text: SourceText | undefined,
): Promise<{ name: string; spelling: string[]; importers: string[] }> {
  const name = text?.wordAt(position) ?? "";
  const before = text?.before(position) ?? "";
  // A default export is imported under any name, but always from its module.
  const module = /\bexport default\b|\bmodule\.exports\b/.test(before) && /([^/.]+)(\/index)?\.[^/]*$/.exec(file)?.[1];
  return {
    name,
    spelling: name ? await mentions.of(name, extensionOf(file)) : [],
    importers: module ? await mentions.of(module) : [],
  };
}

/** The reason, if there is one, why a language server's list of a symbol's uses may lack those in scripts. */
export async function unreadScripts({ scripts, root }: Workspace, name: string, file: string): Promise<string[]> {
  const labels = (await scripts.using(name, file)).map((script) => relative(root, script));
  return labels.length > 0 ? [`${name} may also be used in ${someOf(labels)}, whose code was not searched.`] : [];
}
