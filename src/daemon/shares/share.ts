import type { Duplex } from "node:stream";
import type { Environment } from "../../common/environment.ts";
import { messageOf } from "../../common/errors.ts";
import { VERSION } from "../../common/version.ts";
import type { ShareSettings } from "../../config/sections/remotes.ts";
import type { ParsedHello } from "../agents/agent.ts";
import type { AgentDoor } from "../agents/door.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { BackendState } from "../model/backend.ts";
import type { Gateway } from "../model/gateway.ts";
import type { Host } from "../model/host.ts";
import { Retry } from "../system/retry.ts";
import { type Entrance, openCommand, openSocket } from "./entrances.ts";
import { checkShareable, ShareFence } from "./fence.ts";
import { ShareGateway } from "./gateway.ts";

const MAX_AGENTS = 64;
const LONGEST_RETRY_MS = 30_000;

export interface ShareParts {
  readonly host: Host;
  readonly gateway: Gateway;
  readonly door: AgentDoor;
  readonly catalog: Catalog;
  login(): Promise<Environment>;
}

/** One project, served to whoever can reach its entrance. */
export class Share {
  state: BackendState = "starting";
  failure: string | undefined;
  readonly connections = new Set<Duplex>();
  /** Resolves when the present try to open it has ended, either way. */
  tried: Promise<void>;
  private readonly fence: ShareFence;
  private readonly gateway: ShareGateway;
  private entrance: Entrance | undefined;
  private readonly retry = new Retry(LONGEST_RETRY_MS);
  private closed = false;

  constructor(
    readonly settings: ShareSettings,
    private readonly parts: ShareParts,
  ) {
    this.fence = new ShareFence(settings, parts.catalog, parts.host.ideTraits);
    this.gateway = new ShareGateway(parts.gateway, this.fence, parts.host);
    this.tried = this.open();
  }

  /** Makes the socket again if a cleaner of temporary files has taken it. */
  mend(): Promise<void> {
    if (this.state === "ready" && !this.closed && this.entrance?.hasVanished?.()) {
      this.state = "starting";
      this.tried = this.open();
    }
    return this.tried;
  }

  /** Lets nobody else in. Those who are in stay, to hear from a daemon that is stopping what ran. */
  close(): void {
    this.closed = true;
    this.retry.cancel();
    if (!this.settings.command) this.entrance?.close();
  }

  /** Also cuts off its agents, which drops their calls that have not begun. */
  revoke(): void {
    this.close();
    this.gateway.close();
    for (const connection of this.connections) connection.destroy();
    if (this.settings.command) this.entrance?.close();
  }

  private async open(): Promise<void> {
    const { command, args, env } = this.settings;
    const accept = (connection: Duplex): void => this.accept(connection);
    try {
      checkShareable(this.fence.root);
      this.entrance = await (command
        ? openCommand({ command, args, env: { ...(await this.parts.login()), ...env } }, accept)
        : openSocket(this.settings, accept));
    } catch (error) {
      return this.lose(messageOf(error));
    }
    if (this.closed) return this.entrance.close();
    this.retry.succeeded();
    this.state = "ready";
    this.failure = undefined;
    this.entrance.lost.then((cause) => this.lose(cause));
  }

  private lose(cause: string): void {
    if (this.closed) return;
    const failure = cause.replace(/\.$/, "");
    if (failure !== this.failure) this.parts.host.log.warn({ share: this.settings.name, failure }, "share is down");
    this.state = "lost";
    this.failure = failure;
    this.retry.schedule(() => this.open());
  }

  private accept(connection: Duplex): void {
    if (this.closed || this.connections.size >= MAX_AGENTS) {
      connection.destroy();
      return;
    }
    this.connections.add(connection.on("close", () => this.connections.delete(connection)));
    const greet = (hello: ParsedHello): ParsedHello => this.believed(hello);
    this.parts.door.serve(connection, { gateway: this.gateway, share: this.settings.name, greet });
  }

  /** Of all that a hello claims, only what narrows the agent's own rights is believed. */
  private believed({ readOnly, tools, initialize }: ParsedHello): ParsedHello {
    const { root } = this.fence;
    return {
      version: VERSION,
      agentId: crypto.randomUUID().slice(0, 8),
      pid: 0,
      cwd: root,
      ownProject: root,
      env: {},
      link: false,
      defaultEndpoint: undefined,
      readOnly: readOnly || this.settings.readOnly === true,
      tools,
      initialize,
    };
  }
}
