import type { Point } from "./provider.ts";
import type { SourceText } from "./text.ts";
import type { Mentions } from "./tree/mentions.ts";

/** The name at a point of `text`, the files of any language that spell it, and those that may use it under another. */
export async function possibleUsers(
  mentions: Mentions,
  { file, position }: Point,
  text: SourceText | undefined,
): Promise<{ name: string; spelling: string[]; importers: string[] }> {
  const name = text?.wordAt(position) ?? "";
  const before = text?.before(position) ?? "";
  // A default export is imported under any name, but always from its module.
  const module = /\bexport default\b|\bmodule\.exports\b/.test(before) && /([^/.]+)(\/index)?\.[^/]*$/.exec(file)?.[1];
  return { name, spelling: name ? await mentions.of(name) : [], importers: module ? await mentions.of(module) : [] };
}
