import { type Deferred, deferred } from "../../../common/async.ts";
import type { Environment } from "../../../common/environment.ts";
import { messageOf } from "../../../common/errors.ts";
import type { RemoteSettings } from "../../../config/sections/remotes.ts";
import type { Link } from "../../link/link.ts";
import { Retry } from "../../system/retry.ts";
import { connectRemote } from "./connect.ts";
import { Heartbeat } from "./heartbeat.ts";
import { changedOverview, currentOverview, type Digested, type Overview } from "./overview.ts";
import { diagnose, type Failure } from "./ssh.ts";

const DEFAULT_HEARTBEAT_MS = 15_000;
/** A call does not wait for this: it tries at once. */
const LONGEST_RETRY_MS = 5 * 60_000;

export interface ConnectionEvents {
  overview(overview: Overview): void;
  lost(failure: Failure): void;
  /** Whether to try again unasked. */
  isWanted(): boolean;
  login(): Promise<Environment>;
}

/** The link to one remote, made again whenever it fails while it is wanted. */
export class RemoteConnection {
  live: { readonly link: Link; readonly heartbeat: Heartbeat } | undefined;
  /** There while the link is being made or followed. Resolves with the next answer or failure. */
  private attempt: Deferred<void> | undefined;
  private waitingForChange: AbortController | undefined;
  private readonly retry = new Retry(LONGEST_RETRY_MS);
  private ended = false;

  constructor(
    private readonly settings: RemoteSettings,
    private readonly events: ConnectionEvents,
  ) {}

  get isDialling(): boolean {
    return this.attempt !== undefined && !this.live?.link.isOpen;
  }

  /** Resolves when the remote has answered or this try has failed. Never rejects. */
  open(): Promise<void> {
    if (!this.attempt && !this.ended) {
      this.attempt = deferred();
      this.follow();
    }
    return this.attempt?.promise ?? Promise.resolve();
  }

  /** As `open`, with an overview that is no older than this call. */
  refresh(): Promise<void> {
    if (this.waitingForChange) this.attempt = deferred();
    this.waitingForChange?.abort();
    this.waitingForChange = undefined;
    return this.open();
  }

  /** As `open`, unless a failure has set the time of the next try. */
  openInTurn(): void {
    if (!this.retry.isPending) this.open();
  }

  /** Until the next `open`. */
  hangUp(): void {
    this.retry.cancel();
    const { live } = this;
    this.live = undefined;
    live?.link.close();
  }

  end(): void {
    this.ended = true;
    this.hangUp();
  }

  private async follow(): Promise<void> {
    this.retry.cancel();
    let live: RemoteConnection["live"];
    try {
      // A link whose daemon was stopped is kept, since a new one would start that daemon again.
      live = this.live?.link.isOpen ? this.live : await this.dial();
      this.live = live;
      this.retry.succeeded();
      if (this.ended) this.hangUp();
      for (let overview = await currentOverview(live.link); ; overview = await this.next(live.link, overview.digest)) {
        this.events.overview(overview);
        this.attempt?.resolve();
      }
    } catch (error) {
      this.attempt?.resolve();
      this.attempt = undefined;
      if (this.ended || (live && live !== this.live)) return;
      this.fail(live?.heartbeat.timedOut ? "It stopped answering" : messageOf(error));
    }
  }

  private async next(link: Link, since: string): Promise<Digested> {
    this.waitingForChange = new AbortController();
    const { signal } = this.waitingForChange;
    try {
      return await changedOverview(link, since, signal);
    } catch (error) {
      if (signal.aborted) return currentOverview(link);
      throw error;
    } finally {
      this.waitingForChange = undefined;
    }
  }

  private async dial(): Promise<NonNullable<RemoteConnection["live"]>> {
    const link = await connectRemote(this.settings, await this.events.login());
    return { link, heartbeat: new Heartbeat(link, this.settings.heartbeatMs ?? DEFAULT_HEARTBEAT_MS) };
  }

  private fail(said: string): void {
    const failure = diagnose(this.settings, said);
    this.events.lost(failure);
    this.retry.schedule(() => this.events.isWanted() && this.open(), failure.lasting);
  }
}
