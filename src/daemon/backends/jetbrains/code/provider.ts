import { Declined } from "../../../../code-tools/inquiry.ts";
import type { Answer, CodeProvider, OwnEdit, Params, Question, Value } from "../../../../code-tools/provider.ts";
import { perform } from "./edits.ts";
import { canConfirm, unsavedFiles } from "./freshness.ts";
import type { CodeIde } from "./ide.ts";
import { diagnostics } from "./problems.ts";
import { calls, definition, hover, implementations, references, symbols } from "./searches.ts";

type ToolsByQuestion = {
  [Asked in Question]?: [anyOfTools: string[], answer: (ide: CodeIde, params: Params<Asked>) => Promise<Value<Asked>>];
};

const ROUTES: ToolsByQuestion = {
  symbols: [["ide_find_symbol", "search_symbol"], symbols],
  definition: [["ide_find_definition", "get_symbol_info"], definition],
  references: [["ide_find_references"], references],
  implementations: [["ide_find_implementations"], implementations],
  hover: [["get_symbol_info"], hover],
  calls: [["analyze_calls", "ide_call_hierarchy"], calls],
  diagnostics: [["get_file_problems", "ide_diagnostics"], diagnostics],
};

/** The code tools through a JetBrains IDE's own: its built-in server's and the index plugin's. */
export class JetBrainsProvider implements CodeProvider {
  constructor(private readonly ide: CodeIde) {}

  supports(question: Question): boolean {
    return canConfirm(this.ide) && (ROUTES[question]?.[0].some((tool) => this.ide.has(tool)) ?? false);
  }

  async ask<Asked extends Question>(question: Asked, params: Params<Asked>): Promise<Answer<Value<Asked>> | undefined> {
    const { ide } = this;
    const route = ROUTES[question];
    const { file } = params as { file?: string };
    if (!route || (file && ide.servers[0].suits?.(file) === false)) return undefined;
    return { value: await route[1](ide, params), incomplete: [...ide.incomplete] };
  }

  unsavedFiles(): Promise<string[]> {
    return unsavedFiles(this.ide);
  }

  async perform(edit: OwnEdit): Promise<void> {
    if (!canConfirm(this.ide)) throw new Declined();
    await perform(this.ide, edit);
  }
}
