import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { abortable, coalesced } from "../../../../common/async.ts";
import { messageOf, RigError } from "../../../../common/errors.ts";
import { realPath } from "../../../../common/paths.ts";
import type { Problem } from "../../../../common/problem.ts";
import { LinkError } from "../../../link/errors.ts";
import type { HttpTarget } from "../../../link/http.ts";
import type { Link } from "../../../link/link.ts";
import type {
  Backend,
  BackendCall,
  BackendState,
  BackendTool,
  CodeProviderFactory,
  IdeBackend,
} from "../../../model/backend.ts";
import { isIde } from "../../../model/backend.ts";
import type { Registry } from "../../../model/host.ts";
import type { Departure } from "../../../model/project.ts";
import { isErrorReply, type Reply } from "../../../model/reply.ts";
import { leadingText } from "../../../model/result-text.ts";
import type { ProjectToolContext } from "../../../model/tool.ts";
import type { ControllableWindow } from "../../../model/window.ts";
import { suitsFile } from "../install/products.ts";
import { respelled } from "./paths.ts";
import type { Dialect, Ide, OpenProject, ServerType } from "./server-type.ts";

const PROBE_TIMEOUT_MS = 4000;
const TOOLS_TIMEOUT_MS = 10_000;
/** Many of the plugins' tools are off until the user switches them on, and the plugins announce no change. */
const RELIST_MS = 10_000;

interface ServerConnection {
  readonly link: Link;
  readonly dialect: Dialect;
  listedAt: number;
  relist(): void;
}

/** One server inside an IDE, through all its reconnections. It sees to it that a call reaches the right project. */
export class IdeServer implements IdeBackend {
  readonly role = "ide";
  readonly name: string;
  readonly kind: string;
  readonly product: string;
  readonly ide: IdeBackend["ide"];
  state: BackendState = "starting";
  projects: readonly string[] = [];
  tools: readonly BackendTool[] = [];
  request: Backend["request"];
  /** By real path. */
  open: ReadonlyMap<string, OpenProject> = new Map();
  /** Why it does not serve. */
  failure: string | undefined;
  private session: ServerConnection | undefined;
  private freshWanted = false;
  private failedProbes = 0;
  private withdrawn = false;
  private readonly poll = coalesced(() => this.probe());

  constructor(
    readonly type: ServerType,
    private readonly home: Ide,
    private readonly registry: Registry,
  ) {
    const { kind, plugin } = type;
    this.kind = kind;
    this.name = plugin ? `${home.name}-${plugin.id}` : home.name;
    this.product = plugin ? `${home.title} (${plugin.name})` : home.title;
    this.ide = { id: home.product.id, pid: home.instance?.process.pid };
  }

  get link(): Link | undefined {
    return this.session?.link.isOpen ? this.session.link : undefined;
  }

  get isAnswering(): boolean {
    return this.state === "ready" && this.failedProbes === 0;
  }

  /** Shows the projects that a file promises, so that their calls wait for the handshake. */
  announce(paths: readonly string[]): void {
    if (this.state !== "starting") return;
    const projects = paths.map((path) => ({ path }));
    this.update("starting", projects, this.tools);
  }

  async attach(link: Link, bridge?: HttpTarget): Promise<void> {
    const refresh = (): Promise<void> => this.refresh(false);
    const dialect = this.type.speak({ link, bridge, refresh, ide: this.home, registry: this.registry });
    let known: unknown;
    const learn = coalesced(async () => {
      session.listedAt = performance.now();
      const definitions = await link.listTools(AbortSignal.timeout(TOOLS_TIMEOUT_MS));
      if (!isDeepStrictEqual(definitions, known)) dialect.learn(definitions);
      known = definitions;
    });
    const session: ServerConnection = {
      link,
      dialect,
      listedAt: 0,
      relist: () => void learn().then(refresh, () => {}),
    };
    link.toolsChanged.on(session.relist);
    link.closed.then(({ message }) => {
      dialect.close?.();
      if (this.session === session) this.lose(message);
    });
    await learn();
    this.session = session;
    this.request = dialect.request?.bind(dialect);
    await this.refresh(true);
  }

  /** Asks for its projects and tools again. Never rejects. */
  refresh(fresh: boolean): Promise<void> {
    this.freshWanted ||= fresh;
    return this.poll();
  }

  /** For good. */
  withdraw(departure?: Departure): void {
    this.withdrawn = true;
    this.state = "lost";
    this.registry.remove(this, departure);
  }

  stateOf(path: string): BackendState {
    if (this.state !== "ready") return this.state;
    return this.open.get(path)?.state ?? (this.home.isIndexing(path) ? "indexing" : "ready");
  }

  suits(file: string): boolean | undefined {
    return suitsFile(this.home.product, file);
  }

  windows(context: ProjectToolContext): Promise<ControllableWindow[]> | undefined {
    return this.type.windows?.(this, context);
  }

  /** The built-in server and the plugins of one IDE answer together. */
  readonly codeProvider: CodeProviderFactory = async (context, workspace, peers) => {
    const [first, ...rest] = peers
      .filter(isIde)
      .filter(({ kind, ide }) => kind === "jetbrains" && isDeepStrictEqual(ide, this.ide));
    if (first !== this) return undefined;
    const [{ JetBrainsProvider }, { CodeIde }] = await Promise.all([
      import("../code/provider.ts"),
      import("../code/ide.ts"),
    ]);
    return new JetBrainsProvider(new CodeIde([this, ...rest], workspace, context));
  };

  problems(): Problem[] {
    return this.session?.dialect.problems?.() ?? [];
  }

  async call(call: BackendCall): Promise<Reply> {
    const { session } = this;
    // Another IDE may have the port of one that has just died, and MCP Steroid would run the call there.
    if (!this.home.checkRunning() || !session) throw notSent("the IDE has gone");
    try {
      const isForIde = session.dialect.needsProject?.(call.tool) === false;
      return await (isForIde ? session.dialect.call(call, undefined) : this.callProject(session.dialect, call));
    } catch (error) {
      if (error instanceof LinkError && this.session === session && !session.link.isOpen) this.lose(error.message);
      throw error;
    }
  }

  private async callProject(dialect: Dialect, call: BackendCall): Promise<Reply> {
    const { signal } = call;
    const root = call.project?.path ?? "";
    const project = this.open.get(root);
    const closed = async (): Promise<boolean> => {
      await abortable(this.refresh(true), signal);
      return !this.open.has(root);
    };
    if (!project) throw notSent("the project has been closed");
    // First, since it changes nothing and may take so long that the project is closed meanwhile.
    const failure = await dialect.prepare?.(call, project);
    const isDoubtful = dialect.mayMistake(project);
    if (isDoubtful && (await dialect.reached(project, signal).catch(beforeSending)) !== project.path) {
      await closed();
      throw notSent("the project has been closed");
    }
    // The steps above can take minutes, and all that time the pipeline takes the call to be under way.
    if (
      call.agent.left.aborted &&
      this.tools.find(({ definition }) => definition.name === call.tool)?.class !== "read"
    ) {
      throw new RigError("cancelled", "The agent left.", { next: "Call it again if it is still wanted." });
    }
    const input = respelled(call, root, project.path);
    const reply = failure ?? (await dialect.call({ ...call, arguments: input }, project));
    if (isErrorReply(reply) && dialect.isMiss(await leadingText(reply)) && (await closed())) {
      throw notSent("the project has been closed");
    }
    if (!isDoubtful) return reply;
    // An IDE that hangs or dies just now has still given its answer.
    const reached = await dialect.reached(project, AbortSignal.timeout(PROBE_TIMEOUT_MS)).catch(() => undefined);
    if (reached === undefined || reached === project.path) return reply;
    await closed();
    throw new LinkError(`the project was closed meanwhile, so the call may have gone to ${reached}`, {
      delivered: true,
    });
  }

  private async probe(): Promise<void> {
    const { session, freshWanted } = this;
    this.freshWanted = false;
    if (!session || !this.home.checkRunning()) return;
    try {
      const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
      const projects = await session.dialect.projects(signal, freshWanted || this.failedProbes > 0);
      const tools = await session.dialect.tools();
      if (!session.link.isOpen) throw notSent("the server closed the connection");
      this.failedProbes = 0;
      this.failure = undefined;
      this.update("ready", projects, tools);
      const isAnnounced = session.link.server.capabilities.tools?.listChanged;
      if (!isAnnounced && performance.now() - session.listedAt > RELIST_MS) session.relist();
    } catch (error) {
      // One failure proves nothing: the machine may have slept while the question was out.
      const isCertain = ++this.failedProbes > 1 || !session.link.isOpen;
      if (isCertain && this.session === session) this.lose(messageOf(error));
    }
  }

  private lose(failure: string): void {
    this.failure = failure;
    this.home.noteLoss();
    if (this.home.checkRunning()) this.update("lost", [...this.open.values()], this.tools);
  }

  private update(state: BackendState, projects: readonly OpenProject[], tools: readonly BackendTool[]): void {
    if (this.withdrawn) return;
    const open = new Map(projects.filter(({ path }) => existsSync(path)).map((each) => [realPath(each.path), each]));
    const isSame = state === this.state && tools === this.tools && sameEntries(open, this.open);
    Object.assign(this, { state, tools, open, projects: [...open.keys()] });
    if (!isSame) this.registry.put(this);
  }
}

const sameEntries = (a: IdeServer["open"], b: IdeServer["open"]): boolean =>
  a.size === b.size && [...a].every(([path, { state }]) => b.has(path) && b.get(path)?.state === state);

export function notSent(reason: string): LinkError {
  return new LinkError(reason, { delivered: false });
}

/** A question that failed says nothing of the call that was to follow it. */
export function beforeSending(error: unknown): never {
  throw error instanceof RigError ? error : notSent(messageOf(error));
}
