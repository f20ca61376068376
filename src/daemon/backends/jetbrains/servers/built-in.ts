import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { type JsonObject, parseJson } from "../../../../common/json.ts";
import type { BackendCall, BackendTool } from "../../../model/backend.ts";
import type { Reply } from "../../../model/reply.ts";
import { isFullPath, textIn } from "../install/markers.ts";
import { PRODUCTS } from "../install/products.ts";
import { readMcpSettings, readRecentProjects } from "../install/settings.ts";
import { ASKS_ITSELF, BUILT_IN_TOOLS, PROBES } from "./built-in-tools.ts";
import { isHeadless, locateBuiltIn } from "./locate.ts";
import { PathDialect } from "./path-dialect.ts";
import { isBuiltInMiss, NO_PROJECT, NOWHERE, projectsInBuiltInRefusal } from "./refusals.ts";
import { notSent } from "./server.ts";
import type { DialectContext, OpenProject, ServerType } from "./server-type.ts";
import { takes } from "./tools.ts";

/** The instance file can be switched off, and a hung IDE writes none. */
const ASK_ANYWAY_MS = 10_000;
/** Other servers are called "<something> MCP Server" too, but have no version like 2026.2. */
const JETBRAINS_VERSION = /^20[2-9]\d\.[1-3](\.\d+){0,2}( |$)/;

export const builtInServer: ServerType = {
  kind: "jetbrains",
  listsProjects: true,
  locate: locateBuiltIn,
  recognises: ({ serverInfo: { name, version } }) =>
    name.endsWith(" MCP Server") &&
    (PRODUCTS.some((product) => name.includes(product.name)) || JETBRAINS_VERSION.test(version)),
  speak: (connection) => new BuiltInDialect(connection),
};

class BuiltInDialect extends PathDialect {
  /** Early 2025.2 takes the project from a header, and silently picks another if that one is not open. */
  private byHeader: boolean | undefined;
  private asking: readonly BackendTool[] = [];
  private announcedAsking = false;
  private askedAt = 0;

  constructor(connection: DialectContext) {
    const spec = { isMiss: isBuiltInMiss, projectsIn: projectsInBuiltInRefusal };
    super(connection, { table: BUILT_IN_TOOLS, probes: PROBES, ...spec });
  }

  override learn(definitions: readonly Tool[]): void {
    super.learn(definitions);
    if (definitions.some((tool) => takes(tool, this.argument))) this.byHeader = false;
    this.asking = this.offered.map((tool) =>
      ASKS_ITSELF.test(tool.definition.name) ? { ...tool, asksItself: true } : tool,
    );
  }

  override async tools(): Promise<readonly BackendTool[]> {
    this.announcedAsking = await this.asksItsUser();
    return this.announcedAsking ? this.asking : this.offered;
  }

  override mayMistake(project: OpenProject): boolean {
    return this.byHeader === true || super.mayMistake(project);
  }

  override reached(project: OpenProject, signal: AbortSignal): Promise<string | undefined> {
    return this.byHeader ? this.rootReached(project.path, signal) : super.reached(project, signal);
  }

  override async call(call: BackendCall, project: OpenProject | undefined): Promise<Reply> {
    // The call was let through on the word that the IDE would ask. If that has changed, it is judged again.
    if (this.announcedAsking && ASKS_ITSELF.test(call.tool) && !(await this.asksItsUser())) {
      await this.connection.refresh();
      throw notSent("the IDE no longer asks before it runs commands");
    }
    return super.call(call, project);
  }

  protected override cachedProjects(): readonly string[] | undefined {
    const { claimed } = this.connection.ide;
    const agrees = claimed?.length === this.open.size && claimed.every((path) => this.open.has(path));
    // By the wall clock, so that it is asked again after the machine has slept.
    return agrees && Math.abs(Date.now() - this.askedAt) < ASK_ANYWAY_MS ? claimed : undefined;
  }

  protected override send(
    tool: string,
    input: JsonObject,
    path: string,
    context: Partial<BackendCall>,
  ): Promise<Reply> {
    if (!this.byHeader) return super.send(tool, input, path, context);
    const { signal, progress } = context;
    return this.connection.link.callTool(tool, input, { signal, progress, meta: { IJ_MCP_SERVER_PROJECT_PATH: path } });
  }

  protected override async ask(signal: AbortSignal): Promise<readonly string[]> {
    this.askedAt = Date.now();
    if (this.byHeader === undefined && this.definitions.size > 0) {
      // Newer versions hide the argument too, once an endpoint's header names a project, yet still obey it.
      const answer = await this.probe(signal);
      if (answer.startsWith(NO_PROJECT)) return [];
      this.byHeader = !isBuiltInMiss(answer);
    }
    if (!this.byHeader) return super.ask(signal);
    const config = this.connection.ide.instance?.config;
    const recent = config ? await readRecentProjects(config) : [];
    const guesses = new Set([NOWHERE, ...this.open, ...recent.flatMap(({ path, opened }) => (opened ? path : []))]);
    const roots = await Promise.all([...guesses].map((path) => this.rootReached(path, signal)));
    return [...new Set(roots.filter(isFullPath))];
  }

  /** A tree of the project's own folder begins with that folder's full path. */
  private async rootReached(path: string, signal: AbortSignal): Promise<string | undefined> {
    if (!this.definitions.has("list_directory_tree")) {
      throw new Error("without its tool list_directory_tree there is no telling which project a call would reach");
    }
    const answer = await this.answerText("list_directory_tree", { directoryPath: ".", maxDepth: 1 }, path, signal);
    return /^(\/.*)\/$/m.exec(textIn(parseJson(answer), "tree") ?? "")?.[1];
  }

  /** Only where its settings are known to say so. */
  private async asksItsUser(): Promise<boolean> {
    const { instance } = this.connection.ide;
    if (!instance?.config || isHeadless(instance)) return false;
    const { enabled, brave } = await readMcpSettings(instance.config);
    return enabled && !brave;
  }
}
