import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { within } from "../../../../common/async.ts";
import { RigError } from "../../../../common/errors.ts";
import type { JsonObject } from "../../../../common/json.ts";
import { realPath } from "../../../../common/paths.ts";
import type { Problem } from "../../../../common/problem.ts";
import { type ToolResult, textOf } from "../../../../common/results.ts";
import { RPC_ERROR } from "../../../../common/wire/rpc.ts";
import { LinkError, RpcError } from "../../../link/errors.ts";
import type { BackendCall, BackendTool, RequestContext } from "../../../model/backend.ts";
import { isErrorReply, parsed, type Reply } from "../../../model/reply.ts";
import type { Marker } from "../install/markers.ts";
import type { Dialect, DialectContext, OpenProject, ServerType } from "../servers/server-type.ts";
import { backendTools, names, type ToolTable, takes } from "../servers/tools.ts";
import { Bridge } from "./bridge.ts";
import type { SteroidClaim } from "./markers.ts";
import { projectsIn, type SteroidProject, statesIn, withOurNames } from "./names.ts";
import { steroidWindows } from "./windows.ts";
import { errorInOurWords, withOurTools } from "./wording.ts";

const WINDOWS = "steroid_list_windows";
const FETCH = "steroid_fetch_resource";
/** Listing windows needs the IDE's UI thread, which may be busy for long while all else works. */
const WINDOWS_WAIT_MS = 250;
const WINDOWS_TIMEOUT_MS = 30_000;

/** No tool counts as asking by itself: review is gone since 0.100, and before that a rejection stopped nothing. */
const TOOLS: ToolTable = {
  projectArguments: ["project_name", "backend_name"],
  // As `withOurTools` has renamed them. Its own tool for opening trusts any folder by default.
  replaced: names("list_projects open_project"),
  read: names(`${WINDOWS} ${FETCH} steroid_take_screenshot steroid_action_discovery steroid_capabilities`),
  execute: names("steroid_execute_code steroid_input steroid_ui"),
  edit: names("steroid_execute_feedback"),
  redundant: names(`${WINDOWS} steroid_take_screenshot steroid_input steroid_apply_patch`),
};

export const steroidServer: ServerType = {
  kind: "steroid",
  windows: steroidWindows,
  plugin: { id: "steroid", name: "MCP Steroid" },
  listsProjects: true,
  async locate(_instance, markers) {
    const { port, mcp, bridge } =
      markers.find((marker): marker is Marker & SteroidClaim => "steroid" in marker)?.steroid ?? {};
    if (!mcp || !bridge) return undefined;
    return {
      isExpected: true,
      mayUse: (candidate) => candidate === port,
      addressAt: (origin) => ({
        url: origin + mcp.path,
        headers: mcp.headers,
        bridge: { url: origin + bridge.path, headers: bridge.headers },
      }),
    };
  },
  recognises: ({ serverInfo }) => serverInfo.name === "mcp-steroid",
  speak: (connection) => new SteroidDialect(connection),
};

class SteroidDialect implements Dialect {
  private definitions = new Map<string, Tool>();
  private offered: readonly BackendTool[] = [];
  private open: readonly SteroidProject[] = [];
  private states = statesIn("");
  private listingWindows: Promise<void> | undefined;
  private readonly bridge: Bridge | undefined;
  private isBridgeMissing = false;

  constructor(private readonly connection: DialectContext) {
    this.bridge = connection.bridge && new Bridge(connection.bridge);
  }

  learn(definitions: readonly Tool[]): void {
    this.definitions = new Map(definitions.map((definition) => [definition.name, definition]));
    this.offered = backendTools(JSON.parse(withOurTools(JSON.stringify(definitions))), TOOLS);
  }

  async tools(): Promise<readonly BackendTool[]> {
    return this.offered;
  }

  async projects(signal: AbortSignal): Promise<readonly OpenProject[]> {
    this.listingWindows ??= this.readStates().finally(() => {
      this.listingWindows = undefined;
    });
    [this.open] = await Promise.all([this.ask(signal), within(WINDOWS_WAIT_MS, this.listingWindows)]);
    return this.open.map((project) => ({ ...project, state: this.states.get(project.path) }));
  }

  mayMistake(project: OpenProject): boolean {
    return !(project as SteroidProject).isUnique;
  }

  async reached(project: OpenProject, signal: AbortSignal): Promise<string | undefined> {
    const namesakes = (await this.ask(signal)).filter(({ name }) => name === project.name);
    if (namesakes.length <= 1) return namesakes[0]?.path;
    const { message, mend } = this.confusion(namesakes);
    throw new RigError("ambiguous_project", message, { next: mend });
  }

  needsProject(tool: string): boolean {
    const definition = this.definitions.get(tool);
    return !definition || takes(definition, "project_name");
  }

  async call(call: BackendCall, project: OpenProject | undefined): Promise<Reply> {
    const { link, registry } = this.connection;
    const { backend_name: _ignored, ...given } = call.arguments;
    const nameOf = (path: string): string => registry.project(realPath(path)).name;
    if (call.tool === WINDOWS)
      return withOurNames(parsed<ToolResult>(await link.callTool(WINDOWS, {}, call)), this.open, nameOf);
    const reply = await this.send(call, { ...given, project_name: project?.name });
    if (!isErrorReply(reply)) return reply;
    const names = this.open.flatMap(({ name, path, isUnique }) =>
      isUnique ? { theirs: name, ours: nameOf(path) } : [],
    );
    return errorInOurWords(reply, names);
  }

  /** A script's own output always follows a line with the id of its run. */
  isMiss(text: string): boolean {
    return /^(ERROR: )?Project not found: /.test(text);
  }

  /** From 0.100 it has no resources, and a tool gives the same articles. */
  async request(method: string, params: JsonObject, context: RequestContext): Promise<JsonObject> {
    const { link } = this.connection;
    const uri = String(params.uri);
    if (method !== "resources/read" || link.server.capabilities.resources) return link.request(method, params, context);
    const input = { uri, project_name: this.open[0]?.name };
    const article = uri.startsWith("mcp-steroid://") && parsed<ToolResult>(await link.callTool(FETCH, input, context));
    if (!article || article.isError) throw new RpcError(RPC_ERROR.resourceNotFound, "Resource not found", { uri });
    return { contents: [{ uri, mimeType: "text/markdown", text: textOf(article) }] };
  }

  problems(): Problem[] {
    const groups = [...new Set(this.open.map(({ name }) => name))].map((shared) =>
      this.open.filter(({ name }) => name === shared),
    );
    return groups.filter((group) => group.length > 1).map((group) => this.confusion(group));
  }

  close(): void {
    this.bridge?.close();
  }

  private async send(call: BackendCall, input: JsonObject): Promise<Reply> {
    const { link } = this.connection;
    if (!link.isOpen || !this.bridge || this.isBridgeMissing) return link.callTool(call.tool, input, call);
    try {
      return await this.bridge.call(call.tool, input, call);
    } catch (error) {
      if (!(error instanceof LinkError) || error.delivered) throw error;
      // Each process has its own token, so a 401 comes from another IDE that has taken the port.
      if (error.status === undefined || error.status === 401) link.close();
      else this.isBridgeMissing = true;
      return this.send(call, input);
    }
  }

  private async answerText(tool: string, signal: AbortSignal): Promise<string> {
    return textOf(parsed<ToolResult>(await this.connection.link.callTool(tool, {}, { signal })));
  }

  private async ask(signal: AbortSignal): Promise<SteroidProject[]> {
    const projects = projectsIn(await this.answerText("steroid_list_projects", signal));
    if (!projects) throw new Error("it does not say which projects are open");
    return projects;
  }

  private async readStates(): Promise<void> {
    this.states = statesIn(await this.answerText(WINDOWS, AbortSignal.timeout(WINDOWS_TIMEOUT_MS)).catch(() => ""));
  }

  private confusion(namesakes: readonly SteroidProject[]): Problem {
    const paths = namesakes.map(({ path }) => path).join(" and ");
    return {
      code: "steroid_same_name",
      message: `MCP Steroid in ${this.connection.ide.title} cannot tell ${paths} apart: they have the same name there.`,
      mend: "Close or rename one of them in the IDE, or update MCP Steroid to 0.102 or later.",
    };
  }
}
