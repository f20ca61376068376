import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type * as lsp from "vscode-languageserver-protocol";
import { CancellationToken, CancellationTokenSource, ResponseError } from "vscode-languageserver-protocol/node";
import { Emitter, within } from "../../../common/async.ts";
import { stampOf, statOf } from "../../../common/disk.ts";
import { basicEnvironment, type Environment } from "../../../common/environment.ts";
import { messageOf, RigError } from "../../../common/errors.ts";
import { isObject, type JsonObject } from "../../../common/json.ts";
import { type Command, checkConfinement, confined } from "../../system/confinement.ts";
import { clientCapabilities } from "./capabilities.ts";
import { fileOf, uriOf } from "./convert.ts";
import { Documents } from "./documents.ts";
import { cacheFolder } from "./folders.ts";
import { type ServerProcess, startProcess } from "./process.ts";
import type {
  Companion,
  ProjectTrouble,
  ServerContext,
  ServerHandle,
  ServerLaunch,
  ServerLink,
  ServerSpec,
} from "./server-spec.ts";
import { toolchainOf } from "./toolchain.ts";

/** LSP's ContentModified, ServerCancelled and RequestCancelled: the server wants to be asked again. */
const ASK_AGAIN = new Set([-32801, -32802, -32800]);
const METHOD_NOT_FOUND = -32601;
const ASK_AGAIN_AFTER_MS = 50;

const tokens = new WeakMap<AbortSignal, CancellationToken>();

/** One for all of a call's requests, which can be thousands. */
function tokenFor(signal: AbortSignal): CancellationToken {
  const known = tokens.get(signal);
  if (known) return known;
  const source = new CancellationTokenSource();
  signal.addEventListener("abort", () => source.cancel(), { once: true });
  tokens.set(signal, source.token);
  return source.token;
}

const stampOfAll = (paths: readonly string[] = []): string => paths.map((path) => stampOf(statOf(path))).join();

/** The server's process ended under a question. */
export class ServerGone extends Error {}

/** One running language server, and what it has said about itself. */
export class LanguageServer implements ServerHandle {
  readonly name: string;
  readonly documents: Documents;
  readonly companion: Companion | undefined;
  /** Its state changed: it loaded, ended some work, published diagnostics or died. */
  readonly changed = new Emitter();
  /** The edits that it asks for while it runs a command. */
  readonly editsAsked = new Emitter<lsp.WorkspaceEdit>();
  readonly oneCommandAtATime = pLimit(1);
  capabilities: lsp.ServerCapabilities = {};
  /** How it ended, once it has. */
  exitCause: string | undefined;
  trouble: ProjectTrouble = {};
  /** Whether it has ever sent diagnostics unasked. */
  hasPublished = false;
  private readonly link: ServerLink;
  private loaded: boolean;
  private readonly stamp: string;
  /** When it started, or was last known to be ready. */
  private readyAt = performance.now();
  private readonly work = new Set<unknown>();

  static async start(spec: ServerSpec, context: ServerContext, waitMs: () => number): Promise<LanguageServer> {
    if (context.isConfined) await checkConfinement();
    const launch = await spec.launch(context);
    const { root, dataFolder, isConfined } = context;
    const scratch = isConfined && {
      TMPDIR: dataFolder,
      XDG_CACHE_HOME: cacheFolder(`${spec.syntax.id}-shared`, root),
      // Node ends at once if it may not read OpenSSL's config, which each distribution keeps elsewhere.
      OPENSSL_CONF: "/dev/null",
    };
    const env = { ...basicEnvironment(), PATH: context.path, ...scratch, ...launch.env };
    const readable = scratch && [root, ...Object.values(scratch), ...toolchainOf(spec, context, launch.libraries)];
    const wrap = (command: Command): Command => (readable ? confined(command, readable) : command);
    const child = await startProcess(wrap([context.executable, ...(launch.args ?? [])]), root, env);
    return new LanguageServer(spec, context, env, wrap, launch, child, waitMs);
  }

  private constructor(
    readonly spec: ServerSpec,
    readonly context: ServerContext,
    readonly env: Environment,
    readonly wrap: ServerHandle["wrap"],
    private readonly launch: ServerLaunch,
    readonly child: ServerProcess,
    readonly waitMs: () => number,
  ) {
    this.name = basename(context.executable).replace(/-langserver$/, "");
    this.loaded = !spec.isLoaded;
    const direct: ServerLink = { notify: this.send.bind(this), request: this.ask.bind(this) };
    this.link = spec.layer?.(direct, context, spec) ?? direct;
    this.stamp = stampOfAll(launch.dependsOn);
    this.documents = new Documents(spec, context.read, (method, params) => this.notify(method, params));
    this.companion = spec.companion?.(this, child);
    const { connection } = child;
    connection.onRequest((method, params) => this.answer(method, params as JsonObject));
    connection.onNotification((method, params) => this.hear(method, isObject(params) ? params : {}));
    connection.onUnhandledProgress(({ token, value }) => {
      if (value?.kind === "end") this.work.delete(token);
      else if (value?.kind === "begin") this.beginWork(token);
      this.changed.emit();
    });
    connection.listen();
    child.ended.then((exitCause) => {
      this.exitCause = exitCause;
      this.changed.emit();
    });
  }

  get isReady(): boolean {
    const { isLoaded, answersWhenReady } = this.spec;
    return isLoaded ? this.loaded : answersWhenReady || this.work.size === 0;
  }

  get isOutdated(): boolean {
    return this.stamp !== stampOfAll(this.launch.dependsOn);
  }

  async initialize(): Promise<void> {
    const rootUri = uriOf(this.launch.workspaceFolder ?? this.context.root);
    const result = await this.request<lsp.InitializeResult>("initialize", {
      processId: process.pid,
      clientInfo: { name: "rig" },
      rootUri,
      workspaceFolders: [{ uri: rootUri, name: basename(this.context.root) }],
      capabilities: clientCapabilities(this.spec.pullsDiagnostics !== false),
      initializationOptions: this.launch.initializationOptions,
    });
    this.capabilities = result?.capabilities ?? {};
    this.notify("initialized", {});
    await this.companion?.start();
  }

  notify(method: string, params: unknown): void {
    this.link.notify(method, params);
  }

  /** `signal` tells the server to give up. Whether it does, and how soon, is the server's affair. */
  request<Result>(method: string, params: unknown, signal?: AbortSignal): Promise<Result> {
    return this.link.request(method, params, signal);
  }

  private send(method: string, params: unknown): void {
    this.companion?.hear(method, params);
    try {
      this.child.connection.sendNotification(method, params).catch(() => {});
    } catch {
      // It has died, which the next request finds.
    }
  }

  private async ask<Result>(method: string, params: unknown, signal?: AbortSignal): Promise<Result> {
    const answer = await within(this.waitMs(), this.insist<Result>(method, params, signal));
    if (answer) return answer.result;
    // A server that hangs would fail every later call too.
    this.child.kill();
    throw new RigError(
      "timeout",
      `${this.name} did not answer ${method} within ${this.waitMs()} ms, and was stopped.`,
      {
        next: "Call again, or raise languageServerWaitMs in rig's config.json.",
      },
    );
  }

  /** Waits for loading to end. The wait counts from when it began, so a server that never ends it delays only once. */
  untilReady(): Promise<boolean> {
    return this.until(() => this.isReady, Math.max(0, this.readyAt + this.waitMs() - performance.now()));
  }

  /** Why it could not load the project, if it could not. */
  async loadFailure(): Promise<string | undefined> {
    const { ifNoSources: message } = this.trouble;
    if (message) this.trouble = (await this.spec.hasSources?.(this)) ? {} : { message, fatal: true };
    return this.trouble.fatal ? this.trouble.message : undefined;
  }

  /** Whether `condition` came to hold within `ms`. */
  async until(condition: () => boolean, ms: number): Promise<boolean> {
    if (!condition() && !this.exitCause) {
      let stop = (): void => {};
      const met = new Promise<void>((resolve) => {
        stop = this.changed.on(() => (condition() || this.exitCause) && resolve());
      });
      await within(ms, met).finally(stop);
    }
    if (this.exitCause) throw new ServerGone(`${this.name} ${this.exitCause}`);
    return condition();
  }

  private async insist<Result>(method: string, params: unknown, signal?: AbortSignal): Promise<{ result: Result }> {
    const token = signal ? tokenFor(signal) : CancellationToken.None;
    for (;;) {
      signal?.throwIfAborted();
      try {
        const ask = (): Promise<unknown> => this.child.connection.sendRequest(method, params, token);
        return { result: (await (this.companion?.answer(method, params, ask) ?? ask())) as Result };
      } catch (error) {
        // The library's own codes, for a closed connection, lie between these two.
        if (!(error instanceof ResponseError) || (error.code >= -32099 && error.code <= -32096)) {
          this.child.kill();
          throw new ServerGone(`${this.name} ${await this.child.ended}`);
        }
        signal?.throwIfAborted();
        if (!ASK_AGAIN.has(error.code)) throw this.refusal(method, error);
        await sleep(ASK_AGAIN_AFTER_MS);
      }
    }
  }

  private refusal(method: string, error: ResponseError): RigError {
    if (error.code === METHOD_NOT_FOUND) return this.lacks(method);
    return new RigError("backend_error", `${this.name} refused: ${messageOf(error).slice(0, 1000)}`, {
      next: "Run diagnostics, since the code may not compile, and check the arguments.",
      cause: error,
    });
  }

  lacks(method: string): RigError {
    return new RigError(
      "unsupported",
      `${this.name}, the ${this.spec.syntax.title} server, does not offer ${method}.`,
      {
        next: "Use another tool, or open the project in an IDE.",
      },
    );
  }

  /** Every request gets an answer: TypeScript hangs without one. */
  private answer(method: string, params: JsonObject): unknown {
    switch (method) {
      case "workspace/configuration":
        return (params.items as lsp.ConfigurationItem[]).map(({ section }) =>
          (section?.split(".") ?? []).reduce<unknown>(
            (value, key) => (isObject(value) ? value[key] : null) ?? null,
            this.launch.settings,
          ),
        );
      case "workspace/workspaceFolders":
        return [{ uri: uriOf(this.launch.workspaceFolder ?? this.context.root), name: basename(this.context.root) }];
      case "window/workDoneProgress/create":
        this.beginWork(params.token);
        return null;
      case "workspace/applyEdit":
        this.editsAsked.emit(params.edit as lsp.WorkspaceEdit);
        return { applied: true };
      default:
        return null;
    }
  }

  private beginWork(token: unknown): void {
    if (this.isReady) this.readyAt = performance.now();
    this.work.add(token);
  }

  private hear(method: string, params: JsonObject): void {
    if (this.isReady) this.readyAt = performance.now();
    this.loaded = this.spec.isLoaded?.(method, params) ?? this.loaded;
    if (!this.trouble.fatal) this.trouble = this.spec.troubleIn?.(method, params) ?? this.trouble;
    if (method === "textDocument/publishDiagnostics") {
      this.hasPublished = true;
      const { uri, version, diagnostics } = params as unknown as lsp.PublishDiagnosticsParams;
      const document = this.documents.get(fileOf(uri));
      if (document && (version ?? document.version) === document.version) document.published = diagnostics;
    }
    this.changed.emit();
  }
}
