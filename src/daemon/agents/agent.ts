import { setMaxListeners } from "node:events";
import { isAbsolute } from "node:path";
import type { ElicitResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { sessionEnvironment } from "../../common/environment.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import { realPath } from "../../common/paths.ts";
import type { HeldJob } from "../../common/wire/shim-protocol.ts";
import type { Agent } from "../model/agent.ts";
import type { ShimKeeper } from "./keeper.ts";
import type { Peer } from "./peer.ts";

const path = z.string().max(4096).refine(isAbsolute).transform(realPath);
const label = z.string().transform((text) => text.slice(0, 100));

/** Lenient, since a shim of any version may connect, or a client with no shim at all. */
const helloSchema = z.object({
  version: label.catch("0"),
  agentId: label.catch(() => crypto.randomUUID().slice(0, 8)),
  pid: z.int32().catch(0),
  cwd: path.catch("/"),
  env: z.record(z.string(), z.string()).catch({}).transform(sessionEnvironment),
  readOnly: z.boolean().catch(false),
  tools: z.array(z.string()).optional().catch(undefined),
  link: z.boolean().catch(false),
  hasReplaced: z.boolean().optional().catch(undefined),
  defaultEndpoint: z.string().optional().catch(undefined),
  initialize: z.looseObject({}).optional().catch(undefined),
  ownProject: path.optional().catch(undefined),
});

export type ParsedHello = z.output<typeof helloSchema>;

export function parseHello(params: unknown): ParsedHello {
  return helloSchema.parse(params ?? {});
}

const heldJobSchema = z.object({ id: label, params: z.looseObject({}), resumes: z.int().min(0) });

export function parseHeldJob(params: unknown): HeldJob | undefined {
  return heldJobSchema.safeParse(params).data;
}

/** An MCP client behind a shim. */
export class ConnectedAgent implements Agent {
  readonly id: string;
  readonly pid: number;
  readonly cwd: string;
  readonly env: Agent["env"];
  readonly readOnly: boolean;
  readonly tools: string[] | undefined;
  readonly fromRemote: boolean;
  readonly defaultEndpoint: string | undefined;
  name = "unknown";
  elicit: Agent["elicit"];
  keeper: ShimKeeper | undefined;
  ownProject: string | undefined;
  private readonly departure = new AbortController();

  constructor(
    hello: ParsedHello,
    readonly share: string | undefined,
  ) {
    this.id = hello.agentId;
    this.pid = hello.pid;
    this.cwd = hello.cwd;
    this.env = hello.env;
    this.readOnly = hello.readOnly;
    this.tools = hello.tools;
    this.fromRemote = hello.link;
    this.defaultEndpoint = hello.defaultEndpoint;
    this.ownProject = hello.ownProject;
    setMaxListeners(0, this.left);
  }

  get left(): AbortSignal {
    return this.departure.signal;
  }

  /** Takes the params of the client's `initialize`. */
  introduce({ clientInfo, capabilities }: JsonObject, peer: Peer): void {
    this.name = label.catch("unknown").parse(isObject(clientInfo) && clientInfo.name);
    const elicitation = isObject(capabilities) ? capabilities.elicitation : undefined;
    const showsForms = isObject(elicitation) && ("form" in elicitation || !("url" in elicitation));
    // Whoever is behind a share must not be the one who approves its calls.
    this.elicit =
      showsForms && !this.share
        ? (request, signal) => peer.ask("elicitation/create", request, signal) as Promise<ElicitResult>
        : undefined;
  }

  leave(): void {
    this.departure.abort();
  }
}
