import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { JsonObject } from "../../../../common/json.ts";
import { type ToolResult, textOf } from "../../../../common/results.ts";
import type { BackendCall, BackendTool } from "../../../model/backend.ts";
import { isErrorReply, parsed, type Reply } from "../../../model/reply.ts";
import { noted } from "../../../model/result-text.ts";
import { markIfIncomplete } from "./incomplete.ts";
import { deepestAround, liesInAnother } from "./paths.ts";
import { NOWHERE } from "./refusals.ts";
import { beforeSending } from "./server.ts";
import type { Dialect, DialectContext, OpenProject } from "./server-type.ts";
import { backendTools, names, type ToolTable, takes } from "./tools.ts";

/** The tool that makes a server notice changed files, and the tools that have no need of that. */
export interface Sync {
  readonly tool: string;
  readonly except: RegExp;
}

export interface PathServerSpec {
  /** Its first project argument takes the path. */
  readonly table: ToolTable;
  /** The tools to get a refusal from, since that lists the open projects, best first. Failing those, any read will do. */
  readonly probes: readonly string[];
  readonly sync?: Sync;
  isMiss(text: string): boolean;
  projectsIn(refusal: string): string[] | undefined;
  /** For a server that gives the call to any project with a module around the path. */
  modulesIn?(refusal: string): string[];
}

/** For the servers that take a path, and give the call to the deepest open project around it. */
export class PathDialect implements Dialect {
  protected definitions = new Map<string, Tool>();
  protected offered: readonly BackendTool[] = [];
  /** As the server last listed them. */
  protected open: ReadonlySet<string> = new Set();
  protected readonly argument: string;
  /** A code tool makes several calls under one signal, and once is enough for them all. */
  private readonly synced = new WeakSet<AbortSignal>();

  constructor(
    protected readonly connection: DialectContext,
    private readonly spec: PathServerSpec,
  ) {
    this.argument = spec.table.projectArguments[0] as string;
  }

  learn(definitions: readonly Tool[]): void {
    this.definitions = new Map(definitions.map((definition) => [definition.name, definition]));
    this.offered = backendTools(definitions, this.spec.table);
  }

  async tools(): Promise<readonly BackendTool[]> {
    return this.offered;
  }

  async projects(signal: AbortSignal, fresh: boolean): Promise<readonly OpenProject[]> {
    const paths = (fresh ? undefined : this.cachedProjects()) ?? (await this.ask(signal));
    this.open = new Set(paths);
    return paths.map((path) => ({ path }));
  }

  mayMistake({ path }: OpenProject): boolean {
    // Only a refusal tells of modules, and a project that has this one as a module may have just been opened.
    return this.spec.modulesIn !== undefined || liesInAnother(path, this.open);
  }

  async reached({ path }: OpenProject, signal: AbortSignal): Promise<string | undefined> {
    const refusal = await this.probe(signal);
    const isModule = deepestAround(path, this.spec.modulesIn?.(refusal) ?? []);
    return deepestAround(path, this.projectsIn(refusal)) ?? (isModule && "a project that has it as a module");
  }

  async prepare(call: BackendCall, { path }: OpenProject): Promise<Reply | undefined> {
    const { sync } = this.spec;
    if (!sync || !this.definitions.has(sync.tool) || this.synced.has(call.signal)) return undefined;
    // A look at some files says nothing of the others.
    if (call.tool === sync.tool && !call.arguments.paths) this.synced.add(call.signal);
    // A further page belongs to the answer that the first one began.
    if (call.tool === sync.tool || sync.except.test(call.tool) || call.arguments.cursor) return undefined;
    const reply = await this.send(sync.tool, {}, path, call).catch(beforeSending);
    if (isErrorReply(reply)) {
      return noted(reply, `That is from ${sync.tool}, so ${call.tool} did not run.`);
    }
    this.synced.add(call.signal);
    return undefined;
  }

  async call(call: BackendCall, project: OpenProject | undefined): Promise<Reply> {
    const input = withLongTimeout(this.definitions.get(call.tool), call.arguments);
    const reply = await this.send(call.tool, input, project?.path as string, call);
    return markIfIncomplete(call.tool, reply, this.connection.ide.isIndexing(call.project?.path as string));
  }

  isMiss(text: string): boolean {
    return this.spec.isMiss(text);
  }

  /** The open projects, if they are known without asking. */
  protected cachedProjects(): readonly string[] | undefined {
    return this.connection.ide.reported();
  }

  protected send(tool: string, input: JsonObject, path: string, context: Partial<BackendCall>): Promise<Reply> {
    const { signal, progress } = context;
    return this.connection.link.callTool(tool, { ...input, [this.argument]: path }, { signal, progress });
  }

  protected async answerText(tool: string, input: JsonObject, path: string, signal: AbortSignal): Promise<string> {
    return textOf(parsed<ToolResult>(await this.send(tool, input, path, { signal })));
  }

  /** The answer to a read for a project that is not open. */
  protected async probe(signal: AbortSignal): Promise<string> {
    const read = this.offered.find((tool) => tool.class === "read")?.definition.name;
    const probe = this.spec.probes.find((name) => this.definitions.has(name)) ?? read;
    return probe ? this.answerText(probe, {}, NOWHERE, signal) : "";
  }

  protected async ask(signal: AbortSignal): Promise<readonly string[]> {
    return this.projectsIn(await this.probe(signal));
  }

  private projectsIn(refusal: string): readonly string[] {
    const paths = this.spec.projectsIn(refusal) ?? this.connection.ide.claimed;
    if (!paths) throw new Error("it does not say which projects are open; enable a tool that only reads");
    return paths;
  }
}

const LONG_MS = 30 * 60_000;
const BUILDS_OR_TESTS = names(`
  build_project build_solution execute_run_configuration execute_terminal_command ide_build_project ide_run_tests`);

/** The IDEs give up on a build after a minute and on a run after ten seconds. rig has jobs for long calls. */
export function withLongTimeout(tool: Tool | undefined, input: JsonObject): JsonObject {
  if (!tool || !BUILDS_OR_TESTS.test(tool.name)) return input;
  if (takes(tool, "timeout")) return { ...input, timeout: input.timeout ?? LONG_MS };
  return takes(tool, "timeoutSeconds") ? { ...input, timeoutSeconds: input.timeoutSeconds ?? LONG_MS / 1000 } : input;
}
