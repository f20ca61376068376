import { isDeepStrictEqual } from "node:util";
import { Workspaces } from "../../code-tools/workspace.ts";
import { headlessBackend } from "../backends/headless/backend.ts";
import { ServerPool } from "../backends/headless/pool.ts";
import { HeadlessProvider } from "../backends/headless/provider.ts";
import { type LanguageReport, surveyLanguages } from "../backends/headless/survey.ts";
import { LanguageTable } from "../backends/headless/table.ts";
import { CodeIde } from "../backends/jetbrains/code/ide.ts";
import { JetBrainsProvider } from "../backends/jetbrains/code/provider.ts";
import { offersCode } from "../model/code.ts";
import type { Host } from "../model/host.ts";
import { type CandidatesOf, CodeRunner } from "../tools/code-runner.ts";

/** All of the code tools that is not needed to list them. */
export interface CodeEngine {
  readonly runner: CodeRunner;
  survey(root: string, searchPath: string): Promise<LanguageReport[]>;
  close(): Promise<void>;
}

export function wireCodeEngine(host: Host): CodeEngine {
  const { settings } = host;
  const table = (): LanguageTable => LanguageTable.of(settings.current);
  const workspaces = new Workspaces({
    extensions: () => table().sourceExtensions,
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
    const [{ tree }, release] = workspaces.hold(root);
    await tree.refresh().finally(release);
    return surveyLanguages(table(), tree.files, { root, path, trusted: host.trust.isTrusted(root) });
  };
  return { runner: new CodeRunner(host.registry, workspaces, candidatesOf), survey, close: () => pool.close() };
}
