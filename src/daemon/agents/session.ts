import type { Duplex } from "node:stream";
import type { Dispose } from "../../common/async.ts";
import { messageOf, outcomeUnknown } from "../../common/errors.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import { LIMITS } from "../../common/limits.ts";
import { errorResult } from "../../common/results.ts";
import { VERSION } from "../../common/version.ts";
import {
  errorLine,
  type Incoming,
  LATEST_PROTOCOL,
  messageLine,
  PROTOCOLS,
  type RequestId,
  RPC_ERROR,
} from "../../common/wire/rpc.ts";
import { CLOSING, type Closing, HELLO, REMEMBER, RESUME, TAKE_OVER } from "../../common/wire/shim-protocol.ts";
import { encodeReply, tooLarge } from "../calls/results.ts";
import { RpcError } from "../link/errors.ts";
import type { Notification, Progress } from "../model/backend.ts";
import type { Gateway, Ticket } from "../model/gateway.ts";
import type { Origin } from "../model/keeper.ts";
import { ConnectedAgent, type ParsedHello, parseHeldJob, parseHello } from "./agent.ts";
import { INSTRUCTIONS } from "./instructions.ts";
import { ShimKeeper } from "./keeper.ts";
import { Peer } from "./peer.ts";

const TOOLS_CHANGED = "notifications/tools/list_changed";
/** Gathers a burst of list changes into one notification. */
const ANNOUNCE_AFTER_MS = 25;
/** An agent that is not reading gets any larger result as a file. */
const BACKLOGGED_RESULT_BYTES = 64 * 1024;

const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
};

export interface SessionOptions {
  readonly gateway: Gateway;
  /** The name of the share that this socket belongs to. */
  readonly share?: string;
  /** Sees each hello first, and may replace what it claims. */
  greet(hello: ParsedHello): ParsedHello;
  /** Answers a daemon that asks this one to make way. */
  takeOver?(version: string): JsonObject;
}

/** MCP towards one agent. */
export class Session {
  private readonly peer: Peer;
  private readonly unanswered = new Map<RequestId, { isCall: boolean; cancel(): void }>();
  private readonly cleanups: Dispose[] = [];
  private readonly unannounced = new Set<string>();
  private joined: ConnectedAgent | undefined;
  /** Set while a job is being taken in, since the next message may ask for it. */
  private resuming: Promise<void> | undefined;
  private initialized = false;
  private deaf = false;
  private toolsSent: string | undefined;
  private readsSent: string | undefined;
  private ownProjectSent: string | undefined;

  constructor(
    private readonly socket: Duplex,
    private readonly options: SessionOptions,
  ) {
    this.peer = new Peer(socket, (message) => this.receive(message));
    socket.on("close", () => {
      this.joined?.leave();
      for (const cleanup of this.cleanups) cleanup();
    });
  }

  /** Takes no more requests. The shim sends them to the next daemon, along with the calls in review. */
  stopListening(): void {
    this.deaf = true;
    for (const id of this.joined?.keeper?.handOver() ?? []) this.unanswered.delete(id);
  }

  /** Resolves when the agent has been sent everything. */
  close(closing: Closing): Promise<void> {
    // The shim takes the goodbye to mean that whatever is unanswered did not run.
    const unsure = JSON.stringify(errorResult(outcomeUnknown("rig's daemon stopped while this call was in flight.")));
    for (const [id, { isCall }] of this.unanswered) if (isCall) this.peer.answer(id, unsure);
    return new Promise((resolve) => this.socket.end(messageLine(CLOSING, closing), resolve));
  }

  private receive(message: Incoming & { method: string }): void {
    if (this.deaf || this.joined?.left.aborted) return;
    if (this.resuming) {
      this.resuming.then(() => this.receive(message));
      return;
    }
    const { id, method, params } = message;
    const given = params ?? {};
    if (method === TAKE_OVER && this.options.takeOver && id !== undefined) {
      this.peer.answer(id, JSON.stringify(this.options.takeOver(String(given.version))));
      return;
    }
    const agent = this.joined ?? this.join(method === HELLO ? given : {});
    if (id === undefined) {
      if (method === RESUME) this.resume(agent, given);
      if (method !== "notifications/cancelled") return;
      this.unanswered.get(given.requestId as RequestId)?.cancel();
      this.unanswered.delete(given.requestId as RequestId);
    } else if (this.unanswered.size >= LIMITS.requestsPerAgent) {
      const message = `Invalid request: ${LIMITS.requestsPerAgent} others are still unanswered.`;
      this.peer.write(errorLine(id, RPC_ERROR.invalidRequest, message));
    } else if (method === "tools/call") {
      this.callTool(agent, id, given);
    } else {
      this.request(agent, id, method, given);
    }
  }

  private join(params: JsonObject): ConnectedAgent {
    const { gateway, greet, share } = this.options;
    const hello = greet(parseHello(params));
    const agent = new ConnectedAgent(hello, share);
    if (params.keepsCalls === true) agent.keeper = new ShimKeeper(this.peer, agent.left);
    this.joined = agent;
    this.cleanups.push(
      gateway.join(agent),
      gateway.notified.on((notification) => this.announce(notification)),
    );
    this.sendReads();
    if (hello.initialize) {
      this.initialize(agent, hello.initialize);
      this.announce({ method: TOOLS_CHANGED });
    }
    return agent;
  }

  private initialize(agent: ConnectedAgent, params: JsonObject): JsonObject {
    agent.introduce(params, this.peer);
    this.initialized = true;
    return {
      protocolVersion: PROTOCOLS.find((version) => version === params.protocolVersion) ?? LATEST_PROTOCOL,
      capabilities: CAPABILITIES,
      serverInfo: { name: "rig", version: VERSION },
      instructions: INSTRUCTIONS,
    };
  }

  /** The job is a call like any other, and is judged afresh: a shim's word approves nothing. */
  private resume(agent: ConnectedAgent, params: JsonObject): void {
    const job = parseHeldJob(params);
    this.resuming = (job && this.start(agent, { params: job.params, job }))?.reply.then(() => {
      this.resuming = undefined;
    });
  }

  /** Undefined if the params are not those of a call. */
  private start(agent: ConnectedAgent, origin: Origin): Ticket | undefined {
    const { params } = origin;
    const input = params.arguments ?? {};
    if (typeof params.name !== "string" || !isObject(input)) return undefined;
    return this.options.gateway.call(agent, params.name, input, this.progressSender(params), origin);
  }

  private callTool(agent: ConnectedAgent, id: RequestId, params: JsonObject): void {
    const ticket = this.start(agent, { params, request: id });
    if (!ticket) {
      this.peer.write(
        errorLine(id, RPC_ERROR.invalidParams, 'tools/call needs a "name", and an object as "arguments".'),
      );
      return;
    }
    this.unanswered.set(id, { isCall: true, cancel: ticket.cancel });
    ticket.reply.then(async (reply) => {
      if (agent.ownProject !== this.ownProjectSent && !agent.share) {
        this.ownProjectSent = agent.ownProject;
        this.peer.notify(REMEMBER, { ownProject: agent.ownProject });
      }
      if (!this.unanswered.has(id)) return;
      // Another rig makes the file itself, on the machine where its agent can read it.
      const usual = agent.fromRemote ? LIMITS.backendMessageBytes : LIMITS.inlineResultBytes;
      const maxBytes = this.peer.isBacklogged && !agent.fromRemote ? BACKLOGGED_RESULT_BYTES : usual;
      // An agent behind a share could not read a file of this machine.
      const encoding = encodeReply(reply, maxBytes, agent.share ? tooLarge : undefined);
      const json = encoding instanceof Promise ? await encoding : encoding;
      // Only now, or a goodbye during the wait would have the shim send the call again.
      if (this.unanswered.delete(id)) this.peer.answer(id, json);
    });
  }

  private async request(agent: ConnectedAgent, id: RequestId, method: string, params: JsonObject): Promise<void> {
    const cancelled = new AbortController();
    const cancel = (): void => cancelled.abort();
    this.unanswered.set(id, { isCall: false, cancel });
    agent.left.addEventListener("abort", cancel);
    try {
      const json = await this.resultOf(agent, method, params, cancelled.signal);
      if (this.unanswered.delete(id)) this.peer.answer(id, json);
    } catch (error) {
      const { code, data } = error instanceof RpcError ? error : { code: RPC_ERROR.internal, data: undefined };
      if (this.unanswered.delete(id)) this.peer.write(errorLine(id, code, messageOf(error), data));
    } finally {
      agent.left.removeEventListener("abort", cancel);
    }
  }

  private async resultOf(
    agent: ConnectedAgent,
    method: string,
    params: JsonObject,
    signal: AbortSignal,
  ): Promise<string> {
    const { gateway } = this.options;
    if (method === "initialize") return JSON.stringify(this.initialize(agent, params));
    if (method === "ping") return "{}";
    if (method === "tools/list") {
      this.toolsSent = JSON.stringify({ tools: await gateway.tools(agent) });
      return this.toolsSent;
    }
    const progress = this.progressSender(params) ?? (() => {});
    const notify = (notification: Notification): void => this.announceNow(notification);
    const maxBytes = LIMITS.inlineResultBytes;
    const json = JSON.stringify(await gateway.relay(agent, method, params, { signal, progress, notify, maxBytes }));
    if (Buffer.byteLength(json) > maxBytes) throw new Error("The answer is too large for clients to read.");
    return json;
  }

  /** Undefined unless the agent gave a token. MCP wants the numbers to rise, and JetBrains IDEs' do not. */
  private progressSender({ _meta }: JsonObject): ((update: Progress) => void) | undefined {
    const progressToken = isObject(_meta) ? _meta.progressToken : undefined;
    if (typeof progressToken !== "string" && typeof progressToken !== "number") return undefined;
    let last = -0.001;
    return ({ progress, total, message }) => {
      last = typeof progress === "number" && progress > last ? progress : last + 0.001;
      const params = {
        progressToken,
        progress: last,
        total: typeof total === "number" ? Math.max(total, last) : undefined,
        message: typeof message === "string" ? message : undefined,
      };
      this.announceNow({ method: "notifications/progress", params });
    };
  }

  private announceNow({ method, params }: Notification): void {
    if (!this.peer.isBacklogged) this.peer.notify(method, params);
  }

  private announce({ method }: Notification): void {
    if (method === TOOLS_CHANGED) this.sendReads();
    if (!this.initialized) return;
    if (this.unannounced.size === 0) setTimeout(() => this.flushAnnouncements(), ANNOUNCE_AFTER_MS);
    this.unannounced.add(method);
  }

  private async flushAnnouncements(): Promise<void> {
    const methods = [...this.unannounced];
    this.unannounced.clear();
    for (const method of methods) {
      const tools = method === TOOLS_CHANGED && this.joined && (await this.options.gateway.tools(this.joined));
      if (!tools || JSON.stringify({ tools }) !== this.toolsSent) this.announceNow({ method });
    }
  }

  private sendReads(): void {
    const reads = this.options.gateway.reads();
    if (reads.join() === this.readsSent) return;
    this.readsSent = reads.join();
    this.peer.notify(REMEMBER, { reads });
  }
}
