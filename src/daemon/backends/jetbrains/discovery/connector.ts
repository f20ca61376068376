import { setTimeout as sleep } from "node:timers/promises";
import { coalesced, within } from "../../../../common/async.ts";
import { messageOf } from "../../../../common/errors.ts";
import type { Problem } from "../../../../common/problem.ts";
import { connectSse, connectStreamable } from "../../../link/connect.ts";
import { LinkError } from "../../../link/errors.ts";
import type { Link } from "../../../link/link.ts";
import type { Registry } from "../../../model/host.ts";
import type { Departure } from "../../../model/project.ts";
import type { TcpListener } from "../../../system/listeners.ts";
import type { Instance } from "../install/instances.ts";
import type { Marker } from "../install/markers.ts";
import { IdeServer } from "../servers/server.ts";
import type { Address, Ide, ServerLocation, ServerType } from "../servers/server-type.ts";

const HANDSHAKE_MS = 8000;
/** The versions that have only SSE go on adding tools after the handshake. */
const SSE_TOOLS_MS = 60;
const SCAN_WAIT_MS = 2000;
/** A server that has stopped listening in an IDE that lives on is waited for this long. */
const RETURN_MS = 10_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 5 * 60_000;

export interface DiscoveredIde extends Ide {
  readonly instance: Instance;
  readonly markers: readonly Marker[];
  /** Undefined if they were read a short while ago and nothing is `urgent`. */
  listeners(urgent: boolean): Promise<readonly TcpListener[] | undefined>;
  /** `quit` once the IDE has begun a clean exit. */
  readonly leaving: Departure | undefined;
}

interface Backoff {
  /** The address with its token. Another token deserves another try. */
  readonly key: string;
  readonly pauseMs: number;
  readonly until: number;
}

/** Finds one type of server in one running IDE, and keeps it connected. */
export class Connector {
  server: IdeServer;
  port: number | undefined;
  private obstacle: Problem | undefined;
  private readonly backoffs = new Map<number, Backoff>();
  private thorough = false;
  /** Since when the server owes an answer. */
  private waitingSince: number | undefined;
  private silentSince: number | undefined;
  private closed = false;
  private readonly run = coalesced(() => this.step());

  constructor(
    private readonly type: ServerType,
    private readonly ide: DiscoveredIde,
    private readonly registry: Registry,
  ) {
    this.server = new IdeServer(type, ide, registry);
  }

  /** Calls wait for a thorough look, so it returns early for a server that hangs, and at once for one known to. */
  async look(thorough: boolean): Promise<void> {
    this.thorough ||= thorough;
    const work = this.run();
    if (!thorough) return work;
    const patienceMs = SCAN_WAIT_MS - (this.waitingSince === undefined ? 0 : performance.now() - this.waitingSince);
    await within(Math.max(0, patienceMs), work);
  }

  problems(): Problem[] {
    const { product, failure } = this.server;
    if (this.obstacle) return [this.obstacle];
    if (!failure) return this.server.problems();
    const message = `${product} does not answer: ${failure.replace(/\.$/, "")}.`;
    return [{ code: "ide_not_answering", message, mend: "See whether it is busy or frozen; if so, restart it." }];
  }

  close(departure?: Departure): void {
    this.closed = true;
    this.server.withdraw(departure);
    this.server.link?.close();
  }

  private async step(): Promise<void> {
    const { thorough } = this;
    this.thorough = false;
    const found = await this.type.locate(this.ide.instance, this.ide.markers);
    const place = found && "mayUse" in found ? found : undefined;
    const { link } = this.server;
    if (link && place && !place.mayUse(this.port as number)) {
      const listeners = (await this.ide.listeners(true)) ?? [];
      if (listeners.length > 0 && !listeners.some(({ port }) => port === this.port)) link.close();
    }
    if (link?.isOpen) await this.awaitAnswer(this.server.refresh(thorough));
    if (this.server.link || this.closed) return;
    if (place) return this.connectWithin(place, thorough);
    this.obstacle = found as Problem | undefined;
    this.backoffs.clear();
    this.startAfresh();
  }

  private async connectWithin(place: ServerLocation, thorough: boolean): Promise<void> {
    const listeners = await this.ide.listeners(thorough || place.isExpected || this.port !== undefined);
    if (!listeners) return;
    const candidates = listeners.filter(({ port }) => place.mayUse(port));
    for (const port of this.backoffs.keys())
      if (!candidates.some((each) => each.port === port)) this.backoffs.delete(port);
    if (this.backoffs.size === 0) this.obstacle = undefined;
    // On its welcome screen an IDE has no server yet.
    const isMissed = place.isExpected && Boolean((this.ide.claimed ?? this.ide.reported())?.length);
    const isSilent = candidates.length === 0 && (isMissed || this.server.failure !== undefined);
    this.silentSince = isSilent ? (this.silentSince ?? performance.now()) : undefined;
    if (this.silentSince !== undefined && performance.now() - this.silentSince > RETURN_MS) {
      this.startAfresh();
      if (isMissed) this.obstacle = this.notListening();
    }
    for (const { host, port } of candidates) {
      const address = place.addressAt(`http://${host}:${port}`);
      const backoff = this.backoffs.get(port);
      const isShunned = backoff?.key === JSON.stringify(address) && backoff.until > performance.now();
      // What refused our token was the server, so the ports above it are something else.
      if (isShunned && this.obstacle) return;
      if (!isShunned) return this.awaitAnswer(this.connect(port, address, place.isExpected));
    }
  }

  private async connect(port: number, address: Address, isExpected: boolean): Promise<void> {
    const { server } = this;
    let link: Link | undefined;
    if (isExpected && this.ide.claimed) server.announce(this.ide.claimed);
    try {
      link = await handshake(address, () => this.ide.checkRunning());
      if (!this.type.recognises(link.server)) throw new Error(`port ${port} has some other server`);
      await server.attach(link, address.bridge);
      this.port = port;
      this.obstacle = undefined;
      this.backoffs.delete(port);
      if (this.closed) link.close();
    } catch (error) {
      link?.close();
      if (isExpected) server.failure = messageOf(error);
      this.backoff(port, address, error);
    }
  }

  private backoff(port: number, address: Address, error: unknown): void {
    const failure = error instanceof LinkError ? error : undefined;
    if (failure && !failure.delivered && failure.status === undefined) return;
    // The IDE tells its user of each request that it turns away, so there is no second try.
    const isRefused = failure?.status === 401 || failure?.status === 403;
    const longer = Math.min(LONGEST_RETRY_MS, 2 * (this.backoffs.get(port)?.pauseMs ?? FIRST_RETRY_MS / 2));
    const pauseMs = isRefused ? Number.POSITIVE_INFINITY : longer;
    this.backoffs.set(port, { key: JSON.stringify(address), pauseMs, until: performance.now() + pauseMs });
    if (!isRefused) return;
    this.startAfresh();
    this.obstacle = {
      code: "mcp_server_refused",
      message: `${this.server.product} refuses rig's connection: ${failure.message}.`,
      mend: "Check that Settings | Tools | MCP Server allows access, and restart the IDE.",
    };
  }

  private async awaitAnswer(work: Promise<void>): Promise<void> {
    this.waitingSince ??= performance.now();
    await work;
    if (this.server.isAnswering) this.waitingSince = undefined;
  }

  /** Takes the server out of the registry, while its IDE lives on. */
  private startAfresh(): void {
    this.port = undefined;
    this.waitingSince = undefined;
    if (this.closed) return;
    this.server.withdraw(this.ide.leaving);
    this.server = new IdeServer(this.type, this.ide, this.registry);
  }

  private notListening(): Problem {
    return {
      code: "mcp_server_not_found",
      message: `${this.server.product} should have an MCP server, but does not listen where its files say.`,
      mend: "Look at Settings | Tools | MCP Server, then restart the IDE.",
    };
  }
}

async function handshake({ url, sseUrl, headers }: Address, isThere: () => boolean): Promise<Link> {
  const target = { url, headers, isThere };
  try {
    return await connectStreamable(target, HANDSHAKE_MS);
  } catch (error) {
    if (!sseUrl || !(error instanceof LinkError) || (error.status !== 404 && error.status !== 405)) throw error;
    const link = await connectSse({ ...target, url: sseUrl }, HANDSHAKE_MS);
    await sleep(SSE_TOOLS_MS);
    return link;
  }
}
