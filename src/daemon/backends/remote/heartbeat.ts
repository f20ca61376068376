import { within } from "../../../common/async.ts";
import type { Link } from "../../link/link.ts";

/** Closes a link that has gone silent, which a dropped network or a sleeping machine leaves open. */
export class Heartbeat {
  /** By the wall clock, which alone goes on while this machine sleeps. */
  private heardAt = Date.now();
  private beating: Promise<void> | undefined;
  /** Whether this is what closed the link. */
  timedOut = false;

  constructor(
    private readonly link: Link,
    private readonly everyMs: number,
  ) {
    const timer = setInterval(() => this.beat(), everyMs);
    link.closed.then(() => clearInterval(timer));
  }

  /** Resolves once the link has proved alive or been closed, if there is reason to doubt it. */
  settleDoubt(): Promise<void> | undefined {
    return Date.now() - this.heardAt > this.everyMs * 1.5 ? this.beat() : undefined;
  }

  private beat(): Promise<void> {
    this.beating ??= this.ping().finally(() => {
      this.beating = undefined;
    });
    return this.beating;
  }

  private async ping(): Promise<void> {
    // An error is an answer too.
    if (await within(this.everyMs * 2, Promise.allSettled([this.link.request("ping", {})]))) {
      this.heardAt = Date.now();
      return;
    }
    this.timedOut = true;
    this.link.close();
  }
}
