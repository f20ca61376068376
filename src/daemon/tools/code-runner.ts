import { Declined, Inquiry } from "../../code-tools/inquiry.ts";
import type { CodeProvider } from "../../code-tools/provider.ts";
import { someOf } from "../../code-tools/render.ts";
import type { Workspace, Workspaces } from "../../code-tools/workspace.ts";
import { abortable } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import { type ToolResult, textResult } from "../../common/results.ts";
import type { Backend } from "../model/backend.ts";
import type { Registry } from "../model/host.ts";
import type { ProjectToolContext, ToolClass } from "../model/tool.ts";

type Work = (inquiry: Inquiry) => Promise<string>;

/** A provider, and the backend that is named as having answered. */
export interface Candidate {
  readonly backend: Backend;
  readonly provider: CodeProvider;
}

/** The providers among some backends, in their order. */
export type CandidatesOf = (
  backends: readonly Backend[],
  context: ProjectToolContext,
  workspace: Workspace,
) => Candidate[];

/** Offers a code tool's call to each backend in turn, until one answers. */
export class CodeRunner {
  constructor(
    private readonly registry: Registry,
    private readonly workspaces: Workspaces,
    private readonly candidatesOf: CandidatesOf,
  ) {}

  async run(context: ProjectToolContext, toolClass: ToolClass, work: Work): Promise<ToolResult> {
    const [workspace, release] = this.workspaces.hold(context.project.path);
    const answer = (): Promise<string> => this.answer(context, workspace, work);
    try {
      // An edit is never abandoned halfway: it looks at the signal itself, before it writes.
      return textResult(await (toolClass === "read" ? abortable(answer(), context.signal) : workspace.inTurn(answer)));
    } finally {
      release();
    }
  }

  private async answer(context: ProjectToolContext, workspace: Workspace, work: Work): Promise<string> {
    await workspace.tree.refresh();
    const unsavedFiles = async (): Promise<string[]> => {
      const editors = this.registry.backendsOf(workspace.root).filter(({ state }) => state !== "lost");
      const lists = this.candidatesOf(editors, context, workspace).map(
        ({ provider }) => provider.unsavedFiles?.() ?? [],
      );
      return (await Promise.all(lists)).flat();
    };
    const { fence } = context.agent;
    const candidates = this.candidatesOf(context.backends, context, workspace);
    for (const [index, { backend, provider }] of candidates.entries()) {
      const inquiry = new Inquiry(workspace, provider, context.signal, unsavedFiles, fence?.reaches.bind(fence));
      context.servedBy(backend, context.pin ? "pinned" : index === 0 ? "first in rank" : "those before it declined");
      try {
        const unsaved = await inquiry.takeUnsavedTexts();
        return withSource(await work(inquiry), inquiry, backend, unsaved);
      } catch (error) {
        // An IDE finds nothing in a language that it does not know.
        const mayBeBlind = error instanceof RigError && error.code === "not_found" && index < candidates.length - 1;
        if (!(error instanceof Declined) && !mayBeBlind) throw error;
      }
    }
    throw new RigError("tool_unavailable", `"${context.pin}" has no answer to this call that rig can rely on.`, {
      next: `Leave ":${context.pin}" out of project_name, so that a language server can answer.`,
    });
  }
}

function withSource(text: string, { incomplete, answeredBy }: Inquiry, backend: Backend, unsaved: string[]): string {
  const warning = incomplete.size > 0 ? `INCOMPLETE: ${[...incomplete].join(" ")}\n` : "";
  const servers = answeredBy.size > 0 ? ` (${[...answeredBy].sort().join(", ")})` : "";
  const buffers = unsaved.length > 0 ? `, with its unsaved changes in ${someOf(unsaved)}` : "";
  return `${warning}${text}\nAnswered by ${backend.ide ? backend.product : backend.name}${servers}${buffers}.`;
}
