import type * as lsp from "vscode-languageserver-protocol";
import type { Diagnostic } from "../../../../../code-tools/provider.ts";
import { eachPaced, filterPaced } from "../../../../../code-tools/tree/pace.ts";
import { messageOf, RigError } from "../../../../../common/errors.ts";
import { inPackage } from "../../../../../common/package.ts";
import { documentAt, fileOf, uriOf } from "../../convert.ts";
import { type ServerProcess, startProcess } from "../../process.ts";
import type { Companion, ServerHandle } from "../../server-spec.ts";
import type { OwnCheck, ProjectView, ViewRequest } from "./protocol.ts";
import { checkerName, compilerFor, doubtsAbout, lackingFor, mayShare } from "./verdicts.ts";

const DELETED = 3;
const EMPTY_CONFIG = '{ "files": [] }';

/** Up to these, a survey takes a few milliseconds, and far less than the start of a process. */
const SMALL = { files: 10_000, configs: 12 };

/** Yarn's archives take long to unpack. */
const isSmall = (files: readonly string[]): boolean =>
  files.length <= SMALL.files &&
  files.filter((file) => /\/(package|[jt]sconfig[^/]*)\.json$/.test(file)).length <= SMALL.configs &&
  !files.some((file) => file.endsWith("/yarn.lock"));

export const helperScript = (): string => inPackage("dist", "rig-typescript.cjs");

export const configOf = (uri: string, server: Pick<ServerHandle, "request">): Promise<string | undefined> =>
  server
    .request<{ configFilePath?: string } | null>("custom/projectInfo", { textDocument: { uri } })
    .catch(() => null)
    .then((info) => info?.configFilePath || undefined);

/** Shows TypeScript 7 a project as the project's own tools see it, and leaves the verdict to an older compiler. */
export class TypeScriptCompanion implements Companion {
  private helper: Promise<ServerProcess> | undefined;
  private view: Promise<ProjectView>;
  private shown: Record<string, string> = {};
  private readonly files: Set<string>;
  /** Resolves once the server has been shown the newest view. */
  private showing: Promise<unknown> = Promise.resolve();
  private inputs: ReadonlySet<string> = new Set();

  constructor(
    private readonly server: ServerHandle,
    private readonly child: ServerProcess,
  ) {
    this.files = new Set(server.context.files);
    this.view = this.survey();
    this.view.catch(() => {});
    child.ended.then(() => this.stopHelper());
  }

  async start(): Promise<void> {
    await this.show(await this.view);
  }

  hear(method: string, params: unknown): void {
    this.helper?.then(({ connection }) => connection.sendNotification(method, params)).catch(() => {});
    if (method !== "workspace/didChangeWatchedFiles") return;
    const { changes } = params as lsp.DidChangeWatchedFilesParams;
    this.showing = this.showing.then(() => this.catchUp(changes));
    this.showing.catch(() => this.child.kill());
  }

  async answer(method: string, params: unknown, ask: () => Promise<unknown>): Promise<unknown> {
    await this.showing;
    if (method !== "textDocument/diagnostic") return ask();
    const { uri } = (params as lsp.DocumentDiagnosticParams).textDocument;
    const [view, file] = [await this.view, fileOf(uri)];
    const items =
      (await this.checkWithOwn(view, file)) ?? ((await ask()) as lsp.FullDocumentDiagnosticReport | null)?.items ?? [];
    return { kind: "full", items: await filterPaced(items, (item) => mayShare(view, file, item)) };
  }

  async checkerOf(file: string): Promise<string> {
    return checkerName(compilerFor(await this.view, file));
  }

  async doubts(files: readonly string[], found: readonly Diagnostic[]): Promise<string[]> {
    const view = await this.view;
    const failing = new Set(found.filter(({ severity }) => severity === "error").map(({ file }) => file));
    const doubts = new Set(lackingFor(view, failing));
    await eachPaced(files, (file) => {
      for (const doubt of doubtsAbout(view, this.server.context.root, file, failing.has(file))) doubts.add(doubt);
    });
    return [...doubts];
  }

  /** Nothing for a file that is in no config of a compiler that may be run. */
  private async checkWithOwn(view: ProjectView, file: string): Promise<lsp.Diagnostic[] | undefined> {
    const compiler = compilerFor(view, file);
    const config = compiler.kind === "own" && (await configOf(uriOf(file), this.server));
    if (!config) return undefined;
    const check: OwnCheck = { file, config, module: compiler.module };
    return (await this.askHelper<lsp.Diagnostic[] | null>("check", check)) ?? undefined;
  }

  private async survey(): Promise<ProjectView> {
    const { root, trusted, dataFolder, isConfined } = this.server.context;
    const request: ViewRequest = { root, trusted, dataFolder, files: [...this.files] };
    const isQuick = !isConfined && isSmall(request.files);
    const surveying = isQuick
      ? import("./view.ts").then(({ viewOf }) => viewOf(request))
      : this.askHelper<ProjectView>("view", request);
    const view = await surveying.catch((cause) => {
      throw new RigError(
        "backend_unavailable",
        `The project's TypeScript setup could not be read: ${messageOf(cause)}`,
        {
          next: "Check its package.json and tsconfig.json files, and call again.",
          cause,
        },
      );
    });
    this.inputs = new Set(view.inputs);
    if (!Object.values(view.compilers).some(({ kind }) => kind === "own")) this.stopHelper();
    // The helper answers in turn, so a check finds this done, or the helper gone.
    else if (isQuick) this.askHelper("view", request).catch(() => {});
    return view;
  }

  private async askHelper<Result>(method: string, params: object): Promise<Result> {
    const { context, wrap, env } = this.server;
    this.helper ??= startProcess(wrap([process.execPath, helperScript()]), context.root, env).then((helper) => {
      helper.connection.listen();
      return helper;
    });
    return (await this.helper).connection.sendRequest<Result>(method, params);
  }

  private stopHelper(): void {
    this.helper?.then((helper) => helper.kill()).catch(() => {});
    this.helper = undefined;
  }

  private async catchUp(changes: readonly lsp.FileEvent[]): Promise<void> {
    const stale = await filterPaced(changes, ({ uri, type }) => {
      const file = fileOf(uri);
      const wasThere = this.files.has(file);
      if (type === DELETED) this.files.delete(file);
      else this.files.add(file);
      return this.inputs.has(file) && (file.endsWith(".json") || wasThere !== this.files.has(file));
    });
    if (stale.length === 0) return;
    this.view = this.survey();
    await this.start();
  }

  /** The server reads an open document in place of the disk, also a config or a package.json that is not there. */
  private async show({ redirects, configs }: ProjectView): Promise<void> {
    const { connection } = this.child;
    const [before, texts] = [this.shown, { ...redirects, ...configs }];
    this.shown = texts;
    for (const file of Object.keys(before).filter((each) => before[each] !== texts[each]))
      await connection.sendNotification("textDocument/didClose", documentAt(file));
    // Opening a config loads its whole project, and changing it does not. So all are opened empty at first.
    const fresh = Object.keys(texts).filter((file) => before[file] !== texts[file]);
    for (const file of fresh.sort((a, b) => a.length - b.length)) {
      const textDocument = { uri: uriOf(file), languageId: "json", version: 1, text: redirects[file] ?? EMPTY_CONFIG };
      await connection.sendNotification("textDocument/didOpen", { textDocument });
    }
    for (const file of fresh.filter((each) => configs[each])) {
      const change = { textDocument: { uri: uriOf(file), version: 2 }, contentChanges: [{ text: configs[file] }] };
      await connection.sendNotification("textDocument/didChange", change);
    }
  }
}
