import { abortable, coalesced, Emitter } from "../../../common/async.ts";
import { RigError } from "../../../common/errors.ts";
import type { JsonObject } from "../../../common/json.ts";
import type { EndpointSettings } from "../../../config/sections/endpoints.ts";
import type { Adopter } from "../../link/adopter.ts";
import { LinkError } from "../../link/errors.ts";
import type { Link } from "../../link/link.ts";
import type { Agent } from "../../model/agent.ts";
import type {
  BackendCall,
  BackendState,
  BackendTool,
  EndpointBackend,
  Notification,
  RequestContext,
} from "../../model/backend.ts";
import type { Host } from "../../model/host.ts";
import type { Reply } from "../../model/reply.ts";
import { classOfUnknown } from "../../model/tool-class.ts";
import { Retry } from "../../system/retry.ts";
import { adviceFor, connectEndpoint, describeFailure, toolsOf } from "./connect.ts";

const LONGEST_RETRY_MS = 15_000;

/** One configured MCP server, kept connected while the daemon is in use. */
export class Endpoint implements EndpointBackend {
  readonly role = "endpoint";
  readonly kind = "endpoint";
  readonly projects = [];
  readonly notified = new Emitter<Notification>();
  readonly product: string;
  readonly toolPrefix: string;
  state: BackendState = "starting";
  tools: readonly BackendTool[] = [];
  /** Why it is not connected, without secrets. */
  failure: string | undefined;
  /** What to do about that, if its cause tells. */
  advice: string | undefined;
  /** Whether it is connected as an IDE, and so has no tools under its prefix. */
  adopted = false;
  private link: Link | undefined;
  private attempt: Promise<void> | undefined;
  private readonly retry = new Retry(LONGEST_RETRY_MS);
  private retrying = false;
  private closed = false;

  constructor(
    readonly name: string,
    readonly settings: EndpointSettings,
    private readonly host: Host,
    private readonly adopt: Adopter,
    readonly serves: (agent: Agent) => boolean,
  ) {
    this.product = `endpoint ${settings.id}`;
    this.toolPrefix = settings.id;
    host.registry.put(this);
  }

  /** Connects unless it is connected. Never rejects. */
  connect(): Promise<void> {
    if (this.link?.isOpen && !this.attempt) return Promise.resolve();
    this.attempt ??= this.tryToConnect().finally(() => {
      this.attempt = undefined;
    });
    return this.attempt;
  }

  /** Whether it reconnects by itself. It does not while nobody uses the daemon. */
  setRetrying(retrying: boolean): void {
    this.retrying = retrying;
    if (!retrying) this.retry.cancel();
  }

  async ready(signal: AbortSignal): Promise<void> {
    await abortable(this.connect(), signal);
    if (this.state === "ready") return;
    throw new RigError(
      "backend_unavailable",
      `The endpoint ${this.settings.id} is down: ${this.failure ?? "it was removed"}.`,
      {
        next: this.advice ?? `Start its server, or check it with \`rigctl endpoint test ${this.settings.id}\`.`,
      },
    );
  }

  call(call: BackendCall): Promise<Reply> {
    return this.openLink().callTool(call.tool, call.arguments, call).catch(this.explain);
  }

  async request(method: string, params: JsonObject, context: RequestContext): Promise<JsonObject> {
    return this.openLink().request(method, params, context).catch(this.explain);
  }

  close(): void {
    this.closed = true;
    this.setRetrying(false);
    this.link?.close();
    this.host.registry.remove(this);
  }

  /** A server may refuse or redirect a request on a link that it has accepted. */
  private readonly explain = (error: unknown): never => {
    if (!(error instanceof LinkError) || error.status === undefined) throw error;
    const { delivered, status } = error;
    const advice = adviceFor(error, this.settings);
    throw new LinkError(describeFailure(error, this.settings), { delivered, status, advice });
  };

  private openLink(): Link {
    if (!this.link) throw new LinkError("it is not connected", { delivered: false });
    return this.link;
  }

  private async tryToConnect(): Promise<void> {
    this.retry.cancel();
    if (this.closed) return;
    let link: Link | undefined;
    try {
      link = await connectEndpoint(this.settings);
      this.link = link;
      if (this.closed) link.close();
      else await this.use(link);
    } catch (error) {
      link?.close();
      this.lose(error);
    }
  }

  private async use(link: Link): Promise<void> {
    const disown = await this.adopt(link, this.settings);
    this.adopted = disown !== undefined;
    if (!disown) {
      const loadTools = coalesced(() => this.loadTools(link));
      link.toolsChanged.on(() => loadTools().catch(() => {}));
      link.notified.on((notification) => this.notified.emit(notification));
      await loadTools();
    }
    this.retry.succeeded();
    link.closed.then((reason) => {
      disown?.();
      if (this.link === link) this.lose(reason);
    });
    this.state = "ready";
    this.failure = undefined;
    this.advice = undefined;
    this.publish();
  }

  private async loadTools(link: Link): Promise<void> {
    const definitions = await toolsOf(link, this.settings);
    this.tools = definitions.map((definition) => ({ definition, class: classOfUnknown(definition) }));
    this.publish();
  }

  private lose(error: unknown): void {
    if (this.closed) return;
    const failure = describeFailure(error, this.settings);
    if (failure !== this.failure) this.host.log.warn({ endpoint: this.settings.id, failure }, "endpoint is down");
    this.failure = failure;
    this.advice = adviceFor(error, this.settings);
    this.state = "lost";
    this.publish();
    if (this.retrying) this.retry.schedule(() => this.connect());
  }

  private publish(): void {
    if (this.adopted) this.host.registry.remove(this);
    else if (!this.closed) this.host.registry.put(this);
  }
}
