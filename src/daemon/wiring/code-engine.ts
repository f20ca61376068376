import { isDeepStrictEqual } from "node:util";
import { Workspaces } from "../../code-tools/workspace.ts";
import { EditWriter } from "../../code-tools/writing/writer.ts";
import { headlessBackend } from "../backends/headless/backend.ts";
import { locateOptions } from "../backends/headless/locate.ts";
import { ServerPool } from "../backends/headless/pool.ts";
import { HeadlessProvider } from "../backends/headless/provider.ts";
import { type Survey, surveyProject } from "../backends/headless/survey.ts";
import { LanguageTable } from "../backends/headless/table.ts";
import { CodeIde } from "../backends/jetbrains/code/ide.ts";
import { JetBrainsProvider } from "../backends/jetbrains/code/provider.ts";
import { offersCode } from "../model/code.ts";
import type { Host } from "../model/host.ts";
import { type CandidatesOf, CodeRunner } from "../tools/code-runner.ts";

/** All of the code tools that is not needed to list them. */
export interface CodeEngine {
  readonly runner: CodeRunner;
  readonly writer: EditWriter;
  survey(root: string, searchPath: string): Promise<Survey>;
  close(): Promise<unknown>;
}

export function wireCodeEngine(host: Host): CodeEngine {
  const { settings } = host;
  const table = (): LanguageTable => LanguageTable.of(settings.current);
  const writer = new EditWriter();
  writer.notices.added.on(({ code, message }) => host.log.warn({ code }, message));
  const workspaces = new Workspaces({
    writer,
    extensions: () => table().sourceExtensions,
    syntaxOf: (file) => table().languageOf(file)?.syntax,
    isManifest: (file) => table().isManifest(file),
    maxWatchedFolders: () => settings.current.maxWatchedFolders,
    idleMs: () => settings.current.languageServerIdleMs,
  });
  const pool = new ServerPool(host);
  const candidatesOf: CandidatesOf = (backends, context, workspace) =>
    backends.flatMap((backend) => {
      if (backend === headlessBackend)
        return { backend, provider: new HeadlessProvider(pool, table(), workspace, context) };
      if (offersCode(backend)) return { backend, provider: backend.codeProvider(context, workspace) };
      if (backend.kind !== "jetbrains") return [];
      // The built-in server and the plugins of one IDE answer together.
      const [first, ...rest] = backends.filter(
        ({ kind, ide }) => kind === "jetbrains" && isDeepStrictEqual(ide, backend.ide),
      );
      if (first !== backend) return [];
      return { backend, provider: new JetBrainsProvider(new CodeIde([first, ...rest], workspace, context)) };
    });
  const survey: CodeEngine["survey"] = async (root, path) => {
    const [workspace, release] = workspaces.hold(root);
    return surveyProject(table(), workspace, locateOptions(host.trust, root, path)).finally(release);
  };
  const runner = new CodeRunner(host.registry, workspaces, writer, candidatesOf);
  return { runner, writer, survey, close: () => Promise.all([writer.close(), pool.close()]) };
}
