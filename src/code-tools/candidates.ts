import { parse } from "node:path";
import type { Inquiry } from "./inquiry.ts";
import { extensionOf } from "./languages/index.ts";
import type { Spelling } from "./parser/spelling.ts";
import { spellingsIn } from "./parser/spellings.ts";
import type { Point } from "./provider.ts";
import type { Target } from "./resolve.ts";
import { contains, type SourceText } from "./text.ts";
import { mapPaced } from "./tree/pace.ts";
import type { Workspace } from "./workspace.ts";

export interface FilesToLoad {
  readonly name: string;
  /** The files of the symbol's own language that spell its name, or may use it under another. */
  readonly files: string[];
}

async function filesSpelling(
  workspace: Workspace,
  name: string,
  file: string,
): Promise<{ own: string[]; others: string[] }> {
  const syntax = workspace.syntaxOf(file);
  const all = name ? await workspace.mentions.of(name, extensionOf(file)) : [];
  const isOwn = (each: string): boolean => (syntax?.extensions ?? [extensionOf(file)]).includes(extensionOf(each));
  return {
    own: all.filter(isOwn),
    others: all.filter((each) => !isOwn(each) && syntax?.usedFrom?.includes(extensionOf(each))),
  };
}

/** What a server must have loaded to know every use of the symbol at a point of `text`. */
export async function filesToLoad(
  workspace: Workspace,
  { file, position }: Point,
  text: SourceText | undefined,
): Promise<FilesToLoad> {
  const name = text?.wordAt(position) ?? "";
  const { own } = await filesSpelling(workspace, name, file);
  const spelling = (await workspace.spellings(file, name)).find(({ range }) => contains(range, position));
  // A default export is imported under any name, but always from its module.
  const { name: stem, dir } = parse(file);
  const importers = spelling?.isDefaultExport
    ? (await filesSpelling(workspace, stem === "index" ? parse(dir).base : stem, file)).own
    : [];
  return { name, files: [...new Set([...own, ...importers])] };
}

/** The files of a symbol's language that spell its name, and the spellings in those that no server reads. */
export async function candidateFiles(
  inquiry: Inquiry,
  { name, at, file }: Target,
): Promise<{ files: string[]; unserved: Spelling[] }> {
  const { workspace } = inquiry;
  const syntax = workspace.syntaxOf(at.file);
  const { own, others } = await filesSpelling(workspace, name, at.file);
  const inOthers = await mapPaced(others, (each) => inquiry.spellings(each, name));
  const inScripts = await mapPaced(syntax ? await workspace.scripts.using(name, file, syntax) : [], (script) =>
    spellingsIn(script.file, script.code, name, script.isParsed ? syntax : undefined),
  );
  return {
    files: [...new Set([...own, ...inquiry.unsavedLike(at.file)])],
    unserved: [...inOthers, ...inScripts].flat(),
  };
}
