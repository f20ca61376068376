import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import type { Dispose, Emitter } from "../../common/async.ts";
import type { RigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import type { Agent } from "./agent.ts";
import type { Notification, Progress, RequestContext } from "./backend.ts";
import type { Origin } from "./keeper.ts";
import type { Reply } from "./reply.ts";

/** One request's claim on a call. */
export interface Ticket {
  /** Never rejects: a failure is an error result. */
  readonly reply: Promise<Reply>;
  cancel(): void;
}

/** All that an agent can do. The front doors only translate to and from this. */
export interface Gateway {
  /** Notifications for every agent: list changes. */
  readonly notified: Emitter<Notification>;
  /** Counts the agent as present until disposed. */
  join(agent: Agent): Dispose;
  tools(agent: Agent): Promise<Tool[]>;
  /** The names of the tools that only read, listed or not. */
  reads(): string[];
  /** Without `origin`, a call that waits for review ends with the daemon. */
  call(agent: Agent, tool: string, input: JsonObject, onProgress?: (update: Progress) => void, origin?: Origin): Ticket;
  /** Logs a call that a front door turned away, and gives its result. */
  refuse(agent: Agent, tool: string, input: JsonObject, error: RigError): Reply;
  /** A request about resources, prompts or completion. Throws `RpcError`, also for a method that rig lacks. */
  relay(agent: Agent, method: string, params: JsonObject, context: RelayContext): Promise<JsonObject>;
}

export interface RelayContext extends RequestContext {
  /** Sends this agent a notification, for as long as it stays. */
  notify(notification: Notification): void;
}
