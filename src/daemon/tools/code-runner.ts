import { type CodeCall, Declined, Inquiry } from "../../code-tools/inquiry.ts";
import type { CodeProvider } from "../../code-tools/provider.ts";
import { someOf } from "../../code-tools/render.ts";
import { type Languages, type Workspace, Workspaces } from "../../code-tools/workspace.ts";
import { EditWriter } from "../../code-tools/writing/writer.ts";
import { abortable, within } from "../../common/async.ts";
import { messageOf, RigError } from "../../common/errors.ts";
import { type ToolResult, textResult } from "../../common/results.ts";
import type { Backend } from "../model/backend.ts";
import { isIde } from "../model/backend.ts";
import type { Host } from "../model/host.ts";
import type { ProjectToolContext, ToolClass } from "../model/tool.ts";

const UNSAVED_WAIT_MS = 15_000;

type CodeTool = (inquiry: Inquiry) => Promise<string>;

interface SourcedAnswer {
  readonly body: string;
  /** The answer's last line. */
  readonly source: string;
}

/** The providers among some backends, in their order, each with the backend that is named as having answered. */
async function providersOf(
  backends: readonly Backend[],
  context: ProjectToolContext,
  workspace: Workspace,
): Promise<{ backend: Backend; provider: CodeProvider }[]> {
  const offers = backends.map(async (backend) => {
    const provider = "codeProvider" in backend && (await backend.codeProvider?.(context, workspace, backends));
    return provider ? [{ backend, provider }] : [];
  });
  return (await Promise.all(offers)).flat();
}

/** Offers a code tool's call to each backend in turn, until one answers. */
export class CodeRunner {
  readonly writer = new EditWriter();
  readonly workspaces: Workspaces;

  constructor(
    private readonly host: Pick<Host, "log" | "registry" | "settings">,
    languages: () => Languages,
  ) {
    const { log, settings } = host;
    this.writer.notices.added.on(({ code, message }) => log.warn({ code }, message));
    this.workspaces = new Workspaces({
      writer: this.writer,
      languages,
      maxWatchedFolders: () => settings.current.maxWatchedFolders,
      idleMs: () => settings.current.languageServerIdleMs,
    });
  }

  async run(context: ProjectToolContext, toolClass: ToolClass, work: CodeTool): Promise<ToolResult> {
    const { project, signal } = context;
    const [workspace, release] = this.workspaces.hold(project.path, context.agent.fence !== undefined);
    let hasBegun = false;
    const answer = (): Promise<SourcedAnswer> => {
      signal.throwIfAborted();
      hasBegun = true;
      return this.answer(context, workspace, work);
    };
    const answering = toolClass === "read" ? workspace.turns.read(answer) : workspace.turns.edit(answer);
    try {
      const { body, source } = await abortable(answering, signal).catch((error) => {
        // An edit is never abandoned halfway: it looks at the signal itself, before it writes.
        if (toolClass !== "read" && hasBegun) return answering;
        throw error;
      });
      return textResult(`${body}${this.noticesFor(context)}\n${source}`);
    } catch (error) {
      const notices = error instanceof RigError ? this.noticesFor(context) : "";
      if (!notices) throw error;
      const { code, message, next, ran } = error as RigError;
      throw new RigError(code, message + notices, { next, ran });
    } finally {
      release();
    }
  }

  private noticesFor({ project, agent }: ProjectToolContext): string {
    return this.writer.notices
      .take(project.path, agent)
      .map((notice) => `\n${notice}`)
      .join("");
  }

  /** Those of every editor that has the project open. One that cannot tell stops the edit. */
  private async unsavedFiles(context: ProjectToolContext, workspace: Workspace): Promise<string[]> {
    const editors = this.host.registry.backendsOf(workspace.root).filter(({ state }) => state !== "lost");
    const lists = (await providersOf(editors, context, workspace)).map(async ({ backend, provider }) => {
      let cause = `it did not answer within ${UNSAVED_WAIT_MS / 1000} s`;
      const files = await within(UNSAVED_WAIT_MS, provider.unsavedFiles?.() ?? Promise.resolve([])).catch((error) => {
        context.signal.throwIfAborted();
        cause = error instanceof Declined ? "it gave no list of them" : messageOf(error);
      });
      if (files) return files;
      const message = `${backend.product} could not say which files have unsaved changes: ${cause}. Nothing was changed.`;
      throw new RigError("backend_unavailable", message, {
        next: "Call again. If this lasts, ask the user to look at that editor, or to close the project in it.",
      });
    });
    return (await Promise.all(lists)).flat();
  }

  private async answer(context: ProjectToolContext, workspace: Workspace, work: CodeTool): Promise<SourcedAnswer> {
    await this.writer.recover();
    await workspace.tree.refresh();
    const { fence } = context.agent;
    const call: CodeCall = {
      signal: context.signal,
      reaches: fence?.reaches.bind(fence),
      unsavedFiles: () => this.unsavedFiles(context, workspace),
      languageServers: async () => {
        const headless = this.host.registry.backends.filter(({ role }) => role === "headless");
        return (await providersOf(headless, context, workspace))[0]?.provider as CodeProvider;
      },
    };
    // An IDE knows what lies outside a share, and its types and messages would tell.
    const backends = fence ? context.backends.filter((backend) => !isIde(backend)) : context.backends;
    const candidates = await providersOf(backends, context, workspace);
    for (const [index, { backend, provider }] of candidates.entries()) {
      const inquiry = new Inquiry(workspace, provider, call, index === candidates.length - 1);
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

function withSource(
  text: string,
  { incomplete, answeredBy }: Inquiry,
  backend: Backend,
  unsaved: string[],
): SourcedAnswer {
  const warning = incomplete.size > 0 ? `INCOMPLETE: ${[...incomplete].join(" ")}\n` : "";
  const servers = answeredBy.size > 0 ? ` (${[...answeredBy].sort().join(", ")})` : "";
  const buffers = unsaved.length > 0 ? `, with its unsaved changes in ${someOf(unsaved)}` : "";
  return {
    body: warning + text,
    source: `Answered by ${isIde(backend) ? backend.product : backend.name}${servers}${buffers}.`,
  };
}
