import { createHash } from "node:crypto";
import { CODE_METHOD } from "../../../code-tools/editor/protocol.ts";
import type { CodeProvider } from "../../../code-tools/provider.ts";
import type { Workspace } from "../../../code-tools/workspace.ts";
import { abortable, coalesced, within } from "../../../common/async.ts";
import type { JsonObject } from "../../../common/json.ts";
import { realPath } from "../../../common/paths.ts";
import { visibleLine } from "../../../common/visible.ts";
import { type CallFacts, WINDOW_METHOD, type WindowFacts, windowFacts } from "../../../common/wire/vscode.ts";
import { LinkError, RpcError } from "../../link/errors.ts";
import type { Link, RequestOptions } from "../../link/link.ts";
import type { Agent } from "../../model/agent.ts";
import type { BackendCall, BackendState, BackendTool, IdeBackend, RequestContext } from "../../model/backend.ts";
import type { Registry } from "../../model/host.ts";
import type { Departure, Project } from "../../model/project.ts";
import type { Reply } from "../../model/reply.ts";
import type { ProjectToolContext } from "../../model/tool.ts";

/** A window that takes longer than this over a probe is lost. */
const PROBE_MS = 3000;
/** One that stays silent this long while its host answers has gone. It is less than a call waits by default. */
const GONE_MS = 20_000;

/** One editor window, reached through our extension in its extension host. */
export class EditorWindow implements IdeBackend {
  readonly role = "ide";
  readonly kind = "vscode";
  name = "";
  product = "";
  ide: IdeBackend["ide"] = { id: "" };
  projects: readonly string[] = [];
  titledAs: string | undefined;
  state: BackendState = "starting";
  private probing: Promise<void> | undefined;
  /** Since when the host has answered while the window has not. */
  private silentSince: number | undefined;
  /** Aborts the calls under way once the window has gone. */
  private presence = new AbortController();

  constructor(
    private readonly link: Link,
    readonly tools: readonly BackendTool[],
    facts: WindowFacts,
    private readonly registry: Registry,
  ) {
    this.learn(facts);
    const refresh = coalesced(async () =>
      this.learn(windowFacts.parse(await link.request(WINDOW_METHOD.describe, {}))),
    );
    const follow = (): Promise<void> => refresh().catch(() => link.close());
    link.notified.on(({ method }) => {
      if (method === WINDOW_METHOD.changed) follow();
    });
    // A window that is still starting may have gained its folders since `facts`, with nobody listening yet.
    follow();
  }

  /** Makes a round trip to the window, and sets the state by it. Never rejects. */
  async check(): Promise<void> {
    this.probing ??= this.link.request(WINDOW_METHOD.probe, {}).then(
      () => this.answered(),
      () => {
        // A host that is winding down refuses.
        this.probing = undefined;
        this.setState("lost");
      },
    );
    const probing = this.probing;
    await within(PROBE_MS, probing);
    if (this.probing !== probing || !this.link.isOpen) return;
    this.setState("lost");
    const hostAnswers = await within(
      PROBE_MS,
      this.link.request("ping", {}).catch(() => undefined),
    );
    if (this.probing !== probing) return;
    this.silentSince = hostAnswers && (this.silentSince ?? performance.now());
    if (this.silentSince === undefined || performance.now() - this.silentSince < GONE_MS) return;
    // The link stays: a browser that comes back finds its host again.
    this.presence.abort(new LinkError("its window has gone", { delivered: true }));
    this.registry.remove(this, "crashed");
  }

  /** The link has closed. */
  end(departure: Departure): void {
    this.state = "lost";
    this.registry.remove(this, departure);
  }

  call({ tool, arguments: input, project, agent, signal, progress }: BackendCall): Promise<Reply> {
    return this.send(project as Project, agent, { signal, progress }, (options) =>
      this.link.callTool(tool, input, options),
    );
  }

  request(method: string, params: JsonObject, context: RequestContext): Promise<JsonObject> {
    return this.link.request(method, params, context);
  }

  async codeProvider(context: ProjectToolContext, workspace: Workspace): Promise<CodeProvider> {
    // Nothing that is asked changes anything, so another backend can take over at any point.
    const orNothing = (error: unknown): undefined => {
      context.signal.throwIfAborted();
      if (!(error instanceof LinkError || error instanceof RpcError)) throw error;
    };
    const request = (method: string, params: JsonObject): Promise<JsonObject | undefined> =>
      this.send(context.project, context.agent, context, (options) => this.link.request(method, params, options)).catch(
        orNothing,
      );
    const { EditorProvider } = await import("../../../code-tools/editor/provider.ts");
    const editor = new EditorProvider({ folders: this.projects, request }, workspace);
    return {
      supports: (question) => question !== "diagnosticsWith",
      ask: (question, params) => editor.ask(question, params),
      unsavedTexts: () => editor.unsavedTexts(),
      unsavedFiles: async () => {
        const reply = await this.link.request(CODE_METHOD.unsaved, {}, { signal: context.signal });
        if (!Array.isArray(reply.files)) throw new Error("its answer has no list of files");
        return reply.files;
      },
    };
  }

  /** A host without a window would take a call and never answer, so each call follows a probe. */
  private async send<Value>(
    project: Project,
    agent: Agent,
    { signal, progress }: RequestContext,
    exchange: (options: RequestOptions) => Promise<Value>,
  ): Promise<Value> {
    await abortable(this.check(), signal);
    if (this.state === "lost") throw new LinkError("its window does not answer", { delivered: false });
    const meta: CallFacts = { "rig/project": project.path, "rig/agent": agent.name };
    const either = new AbortController();
    const done = new AbortController();
    for (const source of [signal, this.presence.signal]) {
      source.addEventListener("abort", () => either.abort(source.reason), { signal: done.signal });
    }
    return exchange({ meta, progress, signal: either.signal }).finally(() => done.abort());
  }

  private answered(): void {
    this.probing = undefined;
    this.silentSince = undefined;
    if (this.presence.signal.aborted) this.presence = new AbortController();
    this.setState("ready");
  }

  private setState(state: BackendState): void {
    if (state === this.state) return;
    this.state = state;
    this.publish();
  }

  private learn({ ide, pid, product, workspace, folders }: WindowFacts): void {
    this.titledAs = workspace;
    this.ide = { id: ide, pid };
    this.product = visibleLine(product);
    this.projects = folders.map(realPath);
    this.name = this.freeName();
    this.publish();
  }

  /** From the folders rather than from a pid, so that a reloaded window gets the same one. */
  private freeName(): string {
    const base = `${this.ide.id}-${createHash("sha256").update(this.projects.join("\0")).digest("hex").slice(0, 6)}`;
    const taken = new Set(this.registry.backends.map((other) => other !== this && other.name));
    let name = base;
    for (let number = 2; taken.has(name); number++) name = `${base}-${number}`;
    return name;
  }

  private publish(): void {
    if (this.link.isOpen && !this.presence.signal.aborted) this.registry.put(this);
  }
}
