import { Emitter } from "../../common/async.ts";
import { RigError, toRigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { textOf } from "../../common/results.ts";
import { RPC_ERROR } from "../../common/wire/rpc.ts";
import { unwrap } from "../calls/arguments.ts";
import { RpcError } from "../link/errors.ts";
import type { Agent } from "../model/agent.ts";
import type { Notification, Progress } from "../model/backend.ts";
import type { Gateway, Ticket } from "../model/gateway.ts";
import type { Host } from "../model/host.ts";
import type { Origin } from "../model/keeper.ts";
import { RawJson, type Reply } from "../model/reply.ts";
import { parseReference } from "../routing/names.ts";
import { sharedResult, sharedText } from "./answers.ts";
import type { ShareFence } from "./fence.ts";

/** Resources and prompts belong to a whole IDE or to an endpoint, not to a project, so a share has none. */
const EMPTY_LISTS = new Map<string, JsonObject>([
  ["resources/list", { resources: [] }],
  ["resources/templates/list", { resourceTemplates: [] }],
  ["prompts/list", { prompts: [] }],
]);

/** The gateway as one share's agents get it: one project, in their own paths. */
export class ShareGateway implements Gateway {
  readonly notified = new Emitter<Notification>();
  readonly close: () => void;
  /** The tool behind each job, since what counts as a path in a result depends on it. */
  private readonly jobTools = new WeakMap<Agent, Map<unknown, string>>();

  constructor(
    private readonly inner: Gateway,
    private readonly fence: ShareFence,
    private readonly host: Pick<Host, "registry" | "presence" | "log">,
  ) {
    this.close = inner.notified.on((notification) => {
      if (notification.method === "notifications/tools/list_changed") this.notified.emit(notification);
    });
  }

  join(agent: Agent): () => void {
    agent.fence = this.fence;
    this.jobTools.set(agent, new Map());
    return this.inner.join(agent);
  }

  tools(agent: Agent): ReturnType<Gateway["tools"]> {
    return this.inner.tools(agent);
  }

  reads(): string[] {
    return this.inner.reads().filter((tool) => this.fence.offers(tool));
  }

  call(
    agent: Agent,
    name: string,
    given: JsonObject,
    onProgress?: (update: Progress) => void,
    origin?: Origin,
  ): Ticket {
    let ticket: Ticket | undefined;
    let cancelled = false;
    const report = ({ message, progress, total }: Progress): void =>
      onProgress?.({
        progress,
        total,
        message: typeof message === "string" ? sharedText(this.fence, message) : undefined,
      });
    const run = async (): Promise<Reply> => {
      const [tool, input] = unwrap(name, given);
      // Its IDE may be one that a daemon which has just started has yet to find.
      if (!this.fence.offers(tool)) await this.host.presence.scanned();
      if (cancelled || agent.left.aborted)
        throw new RigError("cancelled", "The call was cancelled.", { next: "Call it again if it is still wanted." });
      ticket = this.inner.call(agent, tool, this.confined(tool, input), onProgress && report, origin);
      const reply = await ticket.reply;
      return sharedResult(
        reply,
        this.toolBehind(agent, tool, input, reply),
        this.fence.folder,
        this.fence.traits.projectListings,
      );
    };
    const cancel = (): void => {
      cancelled = true;
      ticket?.cancel();
    };
    return { reply: run().catch((error) => this.refuse(agent, name, given, this.shown(error))), cancel };
  }

  refuse(...refusal: Parameters<Gateway["refuse"]>): Reply {
    return this.inner.refuse(...refusal);
  }

  async relay(_agent: Agent, method: string): Promise<JsonObject> {
    const list = EMPTY_LISTS.get(method);
    if (list) return list;
    if (method === "resources/read") throw new RpcError(RPC_ERROR.resourceNotFound, "Resource not found");
    throw new RpcError(RPC_ERROR.methodNotFound, `Method not found: ${method.slice(0, 200)}`);
  }

  private confined(tool: string, { project_name: projectName, ...input }: JsonObject): JsonObject {
    const { fence } = this;
    if (!fence.offers(tool)) {
      throw new RigError("unknown_tool", `This share has no tool named "${tool.slice(0, 200)}".`, {
        next: "Call search_ide_tools to see what there is.",
      });
    }
    if (tool === "wait_for_job" || tool === "cancel_job") return input;
    fence.checkRoot();
    // The agent's own project is listed first.
    if (tool === "list_projects") return { limit: 1 };
    // Without a file it would ask git, which runs the filters that the project's own .git/config names.
    if (tool === "diagnostics") input.file ??= ".";
    if (tool !== "open_project") return { ...fence.admitted(tool, input), project_name: this.ownName(projectName) };
    const { path, ...rest } = input;
    this.ownName(path);
    return { ...fence.admitted(tool, rest), path: fence.root };
  }

  /** The project's name, with the agent's pin. A path would be looked up, and could find a project around it. */
  private ownName(given: unknown): string {
    const { name } = this.host.registry.project(this.fence.root);
    if (given === undefined || given === null || given === "") return name;
    const { project, pin, remote } = parseReference(typeof given === "string" ? given : "", () => false);
    if (remote !== undefined || (project !== name && !this.fence.isRoot(project))) {
      throw new RigError("unknown_project", `This share has only the project ${name}.`, {
        next: "Leave project_name out.",
      });
    }
    return pin ? `${name}:${pin}` : name;
  }

  private toolBehind(agent: Agent, tool: string, input: JsonObject, reply: Reply): string {
    const jobs = this.jobTools.get(agent);
    if (tool === "wait_for_job") return jobs?.get(String(input.job_id)) ?? tool;
    if (reply instanceof RawJson) return tool;
    const jobId = reply.isError && /^Error \[pending\].*\njob_id: (\w+)\n/s.exec(textOf(reply))?.[1];
    if (jobId) jobs?.set(jobId, tool);
    return tool;
  }

  /** A refusal is in the agent's own words. A bug's message could say anything. */
  private shown(error: unknown): RigError {
    if (error instanceof RigError) return error;
    this.host.log.error({ err: error }, "a share's call failed unexpectedly");
    return toRigError("see the log on the host.");
  }
}
