import { someOf } from "../../../code-tools/render.ts";
import { eachPaced, filterPaced } from "../../../code-tools/tree/pace.ts";
import { MAKE_READABLE, unreadableAmong } from "../../../code-tools/tree/unreadable.ts";
import type { Workspace } from "../../../code-tools/workspace.ts";
import { type RigError, toRigError } from "../../../common/errors.ts";
import type { Problem } from "../../../common/problem.ts";
import type { Trust } from "../../model/host.ts";
import { type LocateOptions, locateOptions, locateServer } from "./locate.ts";
import type { ConfiguredServer, LanguageTable } from "./table.ts";

export interface LanguageReport {
  readonly id: string;
  readonly title: string;
  readonly files: number;
  /** The executable, or why there is none to start. */
  readonly server: string | RigError;
}

export interface Survey {
  readonly languages: LanguageReport[];
  /** What keeps the code tools from seeing all of the project. */
  readonly problems: Problem[];
}

/** Throws if the project's own folder cannot be read. */
export async function surveyProject(
  table: LanguageTable,
  workspace: Workspace,
  trust: Trust,
  searchPath: string,
): Promise<Survey> {
  const options = locateOptions(trust, workspace.root, searchPath);
  const { tree, mentions, root } = workspace;
  await tree.refresh();
  const sources = await filterPaced(tree.files, (file) => mentions.isSource(file));
  const unreadable = [...(await workspace.unreadable()), ...(await unreadableAmong(sources))];
  const labels = unreadable.map(([path, cause]) => `${workspace.label(path)} (${cause})`);
  const problem = {
    code: "unreadable_files",
    message: `${someOf(labels)} in ${root} cannot be read, so answers are incomplete and renames are refused.`,
    mend: `${MAKE_READABLE} Add what holds no source code to .gitignore.`,
  };
  return { languages: await surveyLanguages(table, tree.files, options), problems: labels.length > 0 ? [problem] : [] };
}

/** The languages of some files, the most frequent first. */
async function surveyLanguages(
  table: LanguageTable,
  files: readonly string[],
  options: LocateOptions,
): Promise<LanguageReport[]> {
  const counts = new Map<ConfiguredServer, number>();
  await eachPaced(files, (file) => {
    const spec = table.serverOf(file);
    if (spec) counts.set(spec, (counts.get(spec) ?? 0) + 1);
  });
  const reports = [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(async ([spec, count]) => {
      const server = await locateServer(spec, options).then(({ executable }) => executable, toRigError);
      return { id: spec.syntax.id, title: spec.syntax.title, files: count, server };
    });
  return Promise.all(reports);
}
