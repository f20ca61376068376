import type { InitializeResult, Tool } from "@modelcontextprotocol/sdk/types.js";
import { deferred, Emitter } from "../../common/async.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import { VERSION } from "../../common/version.ts";
import { sizeOf } from "../../common/wire/lines.ts";
import { LATEST_PROTOCOL, RPC_ERROR } from "../../common/wire/rpc.ts";
import type { Notification, Progress, RequestContext } from "../model/backend.ts";
import { parsed, RawJson, type Reply } from "../model/reply.ts";
import { LinkError, OversizeError, RpcError } from "./errors.ts";
import { type Delivery, type Message, NO_ANSWER, type Transport, type TransportEvents } from "./transport.ts";

/** JetBrains IDEs announce each tool on its own, in a burst. */
const TOOLS_SETTLE_MS = 50;
const MAX_PAGES = 100;

export type RequestOptions = Partial<RequestContext> & { meta?: JsonObject };

interface Pending {
  delivery: Delivery;
  options: RequestOptions;
  settle(error: unknown, result?: JsonObject | RawJson): void;
}

/**
 * An MCP session with one server, shared by all agents. It never sends a request twice and never
 * reconnects: its owner makes a new one after `closed`. Requests reject with `LinkError`, `RpcError`
 * or their signal's reason.
 */
export class Link {
  /** The server's answer to `initialize`. */
  server!: InitializeResult;
  readonly toolsChanged = new Emitter();
  /** Every notification but progress and tool changes. */
  readonly notified = new Emitter<Notification>();
  private readonly closing = deferred<LinkError>();
  /** Resolves with the reason, whichever side ends the link. */
  readonly closed = this.closing.promise;
  private readonly transport: Transport;
  private readonly pending = new Map<string | number, Pending>();
  private closeReason: LinkError | undefined;
  private toolsTimer: NodeJS.Timeout | undefined;
  private lastId = 0;

  constructor(open: (events: TransportEvents) => Transport) {
    this.transport = open({ message: (message) => this.receive(message), closed: (reason) => this.end(reason) });
  }

  get isOpen(): boolean {
    return this.closeReason === undefined;
  }

  /** Declares no capabilities: some JetBrains versions would let roots override the project that we name. */
  async initialize(signal: AbortSignal): Promise<void> {
    const hello = { protocolVersion: LATEST_PROTOCOL, capabilities: {}, clientInfo: { name: "rig", version: VERSION } };
    const answer = await this.request("initialize", hello, { signal });
    if (!isObject(answer.serverInfo) || typeof answer.serverInfo.name !== "string") {
      throw new LinkError("the server does not speak MCP", { delivered: true });
    }
    this.server = { capabilities: {}, ...answer } as InitializeResult;
    this.transport.opened?.(/^[\w.-]+$/.exec(String(answer.protocolVersion))?.[0] ?? LATEST_PROTOCOL);
    this.notify("notifications/initialized");
  }

  async request(method: string, params: JsonObject, options: RequestOptions = {}): Promise<JsonObject> {
    const answer = await this.exchange(method, params, options);
    const size = answer instanceof RawJson ? sizeOf(answer.parts) : 0;
    if (size > (options.maxBytes ?? size)) {
      throw new RpcError(RPC_ERROR.internal, `The answer has ${size} bytes, and is too large for clients to read.`);
    }
    return parsed(answer);
  }

  callTool(name: string, input: JsonObject, options: RequestOptions = {}): Promise<Reply> {
    return this.exchange("tools/call", { name, arguments: input }, options) as Promise<Reply>;
  }

  /** Every page of the tool list, less entries that have no name. */
  async listTools(signal: AbortSignal): Promise<Tool[]> {
    const tools = await allPages((params) => this.request("tools/list", params, { signal }), "tools");
    return tools.filter((tool) => typeof tool.name === "string") as Tool[];
  }

  notify(method: string, params?: JsonObject): void {
    this.post({ method, params });
  }

  close(): void {
    this.end(new LinkError("rig closed the connection", { delivered: true }));
  }

  private exchange(method: string, params: JsonObject, options: RequestOptions): Promise<JsonObject | RawJson> {
    return new Promise((resolve, reject) => {
      const { signal, meta } = options;
      signal?.throwIfAborted();
      if (this.closeReason) throw undelivered(this.closeReason);
      const id = ++this.lastId;
      const settle: Pending["settle"] = (error, result) => {
        if (!this.pending.delete(id)) return;
        signal?.removeEventListener("abort", cancel);
        if (result) resolve(result);
        else reject(error);
      };
      const cancel = (): void => {
        if (delivery.delivered && method !== "initialize") this.notify("notifications/cancelled", { requestId: id });
        delivery.abandon();
        settle(signal?.reason);
      };
      const _meta = options.progress ? { ...meta, progressToken: id } : meta;
      const delivery = this.transport.send(
        JSON.stringify({ jsonrpc: "2.0", id, method, params: { ...params, _meta } }),
        {
          failed: settle,
          ended: () => {
            if (this.pending.has(id)) settle(new LinkError("the server sent no answer", { delivered: true }));
          },
        },
      );
      this.pending.set(id, { delivery, options, settle });
      signal?.addEventListener("abort", cancel);
    });
  }

  private post(message: Message): void {
    if (this.isOpen) this.transport.send(JSON.stringify({ jsonrpc: "2.0", ...message }), NO_ANSWER);
  }

  private receive({ id, method, params, result, error }: Message): void {
    if (result instanceof OversizeError) {
      if (method === undefined) this.pending.get(id ?? "")?.settle(result);
    } else if (method === undefined) {
      const failure = isObject(result)
        ? undefined
        : new RpcError(
            error?.code ?? RPC_ERROR.internal,
            typeof error?.message === "string" ? error.message : "malformed answer",
            error?.data,
          );
      this.pending.get(id ?? "")?.settle(failure, failure ? undefined : result);
    } else if (id !== undefined) {
      const unknown = { code: RPC_ERROR.methodNotFound, message: `rig does not offer ${method}` };
      this.post(method === "ping" ? { id, result: {} } : { id, error: unknown });
    } else if (method === "notifications/progress") {
      this.pending.get(params?.progressToken as number)?.options.progress?.(params as Progress);
    } else if (method === "notifications/tools/list_changed") {
      this.toolsTimer ??= setTimeout(() => {
        this.toolsTimer = undefined;
        this.toolsChanged.emit();
      }, TOOLS_SETTLE_MS);
    } else {
      this.notified.emit({ method, params });
    }
  }

  private end(reason: LinkError): void {
    if (this.closeReason) return;
    this.closeReason = reason;
    clearTimeout(this.toolsTimer);
    // Owners hear first, so that a backend is marked lost before its calls are tried again.
    this.closing.resolve(reason);
    for (const { delivery, settle } of [...this.pending.values()]) {
      const { delivered } = delivery;
      delivery.abandon();
      settle(new LinkError(reason.message, { delivered, status: reason.status, cause: reason }));
    }
    this.transport.close();
  }
}

/** The items under `key` from every page of an MCP list. */
export async function allPages(page: (params: JsonObject) => Promise<JsonObject>, key: string): Promise<JsonObject[]> {
  const items: JsonObject[][] = [];
  let cursor: unknown;
  do {
    const answer = await page(cursor ? { cursor } : {});
    const found = answer[key];
    items.push(Array.isArray(found) ? found.filter(isObject) : []);
    cursor = answer.nextCursor;
  } while (cursor && items.length < MAX_PAGES);
  return items.flat();
}

function undelivered(reason: LinkError): LinkError {
  return new LinkError(reason.message, { delivered: false, status: reason.status, cause: reason });
}
