import type { Logger } from "pino";
import { deferred } from "../../common/async.ts";
import type { JsonObject } from "../../common/json.ts";
import { isNewer, VERSION } from "../../common/version.ts";
import type { Closing } from "../../common/wire/shim-protocol.ts";
import type { Settings } from "../model/host.ts";
import type { LivePresence } from "./presence.ts";

const DRAIN_POLL_MS = 20;

/** Decides when the daemon ends, and why. */
export class Lifecycle {
  readonly startedAt = Date.now();
  private readonly end = deferred<Closing>();
  /** Resolves when the daemon should shut down. */
  readonly ending = this.end.promise;
  /** By `rigctl restart`. A service manager has to be told, or it leaves the daemon down. */
  restartAsked = false;
  private idleTimer: NodeJS.Timeout | undefined;
  private retiring: Closing | undefined;

  constructor(
    readonly autoStarted: boolean,
    { presence, settings, log }: { presence: LivePresence; settings: Settings; log: Logger },
    private readonly isBusy: () => boolean,
    isNeeded: () => boolean,
  ) {
    const setUsed = (used: boolean): void => {
      clearTimeout(this.idleTimer);
      if (used || !autoStarted) return;
      this.idleTimer = setTimeout(
        () => (isBusy() || isNeeded() ? setUsed(false) : this.stop({ reason: "exit" })),
        settings.current.idleExitMs,
      );
    };
    presence.used.on(setUsed);
    setUsed(false);
    this.ending.then((closing) => log.info(closing, "stopping"));
  }

  stop(closing: Closing): void {
    this.end.resolve(closing);
  }

  restart(): void {
    this.restartAsked = true;
    this.stop({ reason: "replaced" });
  }

  /** Only a newer client replaces the daemon; otherwise two versions would evict each other for ever. */
  meetClient(version: string): void {
    if (isNewer(version, this.retiring?.successor ?? VERSION)) this.retire({ reason: "replaced", successor: version });
  }

  takeOver(version: string): JsonObject {
    const makingWay = isNewer(version, VERSION) || (this.autoStarted && !isNewer(VERSION, version));
    if (makingWay) this.retire({ reason: "replaced" });
    return { makingWay, version: VERSION, pid: process.pid };
  }

  /** Goes on serving everyone until a moment comes when no call and no result would be lost. */
  private retire(closing: Closing): void {
    const first = this.retiring === undefined;
    this.retiring = closing;
    const check = (): void => {
      if (this.isBusy()) setTimeout(check, DRAIN_POLL_MS);
      else this.stop(this.retiring ?? closing);
    };
    if (first) setImmediate(check);
  }
}
