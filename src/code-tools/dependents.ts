import { dirname } from "node:path";
import { extensionOf } from "./languages/index.ts";
import type { Syntax } from "./languages/syntax.ts";
import { decode, hasWord } from "./text.ts";
import { eachPaced, filterPaced, groupPaced } from "./tree/pace.ts";
import type { Workspace } from "./workspace.ts";

/** Each further file costs a search of all others, so past this many the rest are taken as affected too. */
const MAX_FOLLOWED = 40;

/**
 * The files of one language that a change to these could affect, the nearest first and those that exist among them
 * included. It goes by the names that files are imported by, and errs towards more.
 */
export async function dependentsOf(
  workspace: Workspace,
  syntax: Syntax,
  changed: readonly string[],
  earlierText: (file: string) => string | undefined = () => undefined,
): Promise<string[]> {
  const { tree, mentions } = workspace;
  const isOwn = (file: string): boolean => syntax.extensions.includes(extensionOf(file));
  const all = await filterPaced(tree.files, isOwn);
  const byFolder = syntax.foldersArePackages ? await groupPaced(all, dirname) : undefined;
  const manifests = (await workspace.manifests.files()).filter(
    (file) => !/lock|\.sum$|^compile_/.test(file.slice(dirname(file).length + 1)),
  );
  const manifestText = manifests.map((file) => decode(tree.read(file) ?? Buffer.alloc(0))).join("\n");
  const reached = new Set(changed);
  const followed = new Set<string>();
  let reachesAll = false;
  await eachPaced(reached, async (file) => {
    if (reachesAll) return;
    const texts = [mentions.textOf(file)?.text, earlierText(file)].filter((text) => text !== undefined);
    const lists = texts.map((text) => (isOwn(file) ? syntax.importNames?.(file, text) : undefined));
    for (const neighbour of byFolder?.get(dirname(file)) ?? []) reached.add(neighbour);
    for (const name of lists.flat()) {
      // A manifest can give it another name, as a package's entry or an alias.
      reachesAll ||= name === undefined || followed.size >= MAX_FOLLOWED || hasWord(manifestText, name);
      if (name === undefined || reachesAll || followed.has(name)) continue;
      followed.add(name);
      for (const user of await mentions.of(name)) if (isOwn(user)) reached.add(user);
    }
  });
  const existing = new Set(all);
  return [...new Set([...[...reached].filter((file) => existing.has(file)), ...(reachesAll ? all : [])])];
}
