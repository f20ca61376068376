import { extensionOf } from "./languages/index.ts";
import type { Point } from "./provider.ts";
import { someOf } from "./render.ts";
import type { SourceText } from "./text.ts";
import type { Workspace } from "./workspace.ts";

export interface Candidates {
  readonly name: string;
  /** The files of the symbol's own language that spell its name, or may use it under another. */
  readonly files: string[];
  /** Those that spell it and can use it, but that its server does not read. */
  readonly foreign: string[];
}

/** The files that could use the symbol at a point of `text`. */
export async function candidateFiles(
  workspace: Workspace,
  { file, position }: Point,
  text: SourceText | undefined,
): Promise<Candidates> {
  const { mentions } = workspace;
  const syntax = workspace.syntaxOf(file);
  const name = text?.wordAt(position) ?? "";
  const module = text && syntax?.defaultExportOf?.({ file, text, range: { start: position, end: position } });
  const spelling = name ? await mentions.of(name, extensionOf(file)) : [];
  const isOwn = (each: string): boolean => (syntax?.extensions ?? [extensionOf(file)]).includes(extensionOf(each));
  return {
    name,
    files: [...new Set([...spelling, ...(module ? await mentions.of(module) : [])])].filter(isOwn),
    foreign: spelling.filter((each) => !isOwn(each) && syntax?.usedFrom?.includes(extensionOf(each))),
  };
}

/** The reason, if there is one, why a language server's list of a symbol's uses may lack those in scripts. */
export async function unreadScripts(workspace: Workspace, name: string, file: string): Promise<string[]> {
  const labels = (await workspace.scripts.using(name, file)).map((script) => workspace.label(script));
  return labels.length > 0 ? [`${name} may also be used in ${someOf(labels)}, whose code was not searched.`] : [];
}
