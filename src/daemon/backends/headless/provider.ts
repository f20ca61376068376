import type * as lsp from "vscode-languageserver-protocol";
import { extensionOf } from "../../../code-tools/languages/index.ts";
import type { Answer, CodeProvider, Params, Question, Value } from "../../../code-tools/provider.ts";
import { groupPaced } from "../../../code-tools/tree/pace.ts";
import type { Workspace } from "../../../code-tools/workspace.ts";
import { RigError } from "../../../common/errors.ts";
import type { ProjectToolContext } from "../../model/tool.ts";
import { codeActionChanges, codeActions, diagnosticsWith, format, verdict } from "./checks.ts";
import { positionAt, toMarkdown } from "./convert.ts";
import { ServerLookup } from "./lookup.ts";
import type { ServerPool, UseOptions } from "./pool.ts";
import { calls, implementations, references, rename, symbols } from "./searches.ts";
import type { LanguageTable } from "./table.ts";

type OfOneFile = Exclude<Question, "symbols" | "diagnostics" | "diagnosticsWith">;

const ANSWERS: { [Asked in OfOneFile]: (lookup: ServerLookup, params: Params<Asked>) => Promise<Value<Asked>> } = {
  definition: (lookup, point) => lookup.definition(point),
  references,
  implementations,
  calls,
  rename,
  codeActionChanges,
  codeActions: async (lookup, place) => (await codeActions(lookup, place)).map(({ title, kind }) => ({ title, kind })),
  format: (lookup, { file }) => format(lookup, file),
  async outline(lookup, { file }) {
    await lookup.open([file]);
    return lookup.outline(file);
  },
  async hover(lookup, point) {
    await lookup.open([point.file]);
    return toMarkdown(await lookup.request<lsp.Hover | null>("textDocument/hover", positionAt(point)));
  },
};

/** Hands each question to the server of the file's language. */
export class HeadlessProvider implements CodeProvider {
  constructor(
    private readonly pool: ServerPool,
    private readonly table: LanguageTable,
    private readonly workspace: Workspace,
    private readonly context: ProjectToolContext,
  ) {}

  supports(): boolean {
    return true;
  }

  ask<Asked extends Question>(question: Asked, params: Params<Asked>): Promise<Answer<Value<Asked>>> {
    return this.answer(question, params) as Promise<Answer<Value<Asked>>>;
  }

  private async answer(question: Question, params: Params<Question>): Promise<Answer<unknown>> {
    if (question === "diagnostics")
      return this.inEachLanguage((params as Params<"diagnostics">).files, verdict, { checksCode: true });
    if (question === "diagnosticsWith") {
      const { files, overlay } = params as Params<"diagnosticsWith">;
      return this.inEachLanguage(files, (lookup, own) => diagnosticsWith(lookup, own, overlay), {
        checksCode: true,
        alone: true,
      });
    }
    if (question === "symbols") {
      const search = params as Params<"symbols">;
      const { mentions } = this.workspace;
      const files = await (search.exact ? mentions.of(search.query) : mentions.containing(search.query));
      return this.inEachLanguage(files, (lookup, own) => symbols(lookup, search, own));
    }
    return this.lookup(
      (params as Params<OfOneFile>).file,
      (lookup) => ANSWERS[question](lookup, params as never) as Promise<unknown>,
    );
  }

  private lookup<Found>(
    file: string,
    work: (lookup: ServerLookup) => Promise<Found>,
    options?: UseOptions,
  ): Promise<Answer<Found>> {
    const spec = this.table.serverOf(file);
    if (!spec) {
      const kind = extensionOf(file) ? `${extensionOf(file)} files` : "files without an extension";
      throw new RigError("unsupported_language", `rig has no language server for ${kind}.`, {
        next: 'Add one under "languages" in rig\'s config.json, or open the project in an IDE.',
      });
    }
    return this.pool.use(
      this.workspace,
      spec,
      this.context,
      async (server) => {
        const lookup = new ServerLookup(server, this.workspace, this.context.signal);
        const checker = options?.checksCode ? await server.companion?.checkerOf(file) : undefined;
        return { value: await work(lookup), incomplete: lookup.incomplete, by: [checker ?? server.name] };
      },
      options,
    );
  }

  /** A language that cannot be asked makes the answer incomplete, and fails it only if no other is left. */
  private async inEachLanguage<Found>(
    files: readonly string[],
    work: (lookup: ServerLookup, files: readonly string[]) => Promise<Found[]>,
    options?: UseOptions,
  ): Promise<Answer<Found[]>> {
    const groups = await groupPaced(files, (file) => this.table.serverOf(file)?.syntax.title ?? extensionOf(file));
    const failures: RigError[] = [];
    const answers = await Promise.all(
      [...groups].map(async ([title, own]): Promise<Answer<Found[]>> => {
        try {
          return await this.lookup(own[0] as string, (lookup) => work(lookup, own), options);
        } catch (error) {
          if (!(error instanceof RigError) || this.context.signal.aborted) throw error;
          failures.push(error);
          const reasons = [`The ${title} files were left out. ${error.message} ${error.next}`];
          return { value: [], incomplete: reasons, skippedLanguages: reasons };
        }
      }),
    );
    if (failures[0] && failures.length === groups.size) throw failures[0];
    return {
      value: answers.flatMap(({ value }) => value),
      incomplete: answers.flatMap(({ incomplete }) => incomplete ?? []),
      skippedLanguages: answers.flatMap(({ skippedLanguages }) => skippedLanguages ?? []),
      by: answers.flatMap(({ by }) => by ?? []),
    };
  }
}
