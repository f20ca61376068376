import { setTimeout as sleep } from "node:timers/promises";
import { Emitter } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import type { WaitingCall } from "../../common/waiting-call.ts";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import type { Connection } from "../connection.ts";
import { reachIfRunning } from "../daemon.ts";
import { waitingCall } from "./waiting.ts";

const RECONNECT_MS = 500;

/** A live copy of the review queue. It outlasts restarts of the daemon, and never starts one. */
export class QueueWatch {
  /** Oldest first. A call that comes again is a new object. */
  readonly calls = new Map<string, WaitingCall>();
  readonly changed = new Emitter();
  private connection: Connection | undefined;

  get daemon(): Connection {
    if (this.connection) return this.connection;
    throw new RigError("daemon_unavailable", "rig's daemon is not running.", { next: "Run `rigctl start`." });
  }

  /** Resolves at the next change; the first is when the copy is complete. `signal` gives up waiting. */
  nextChange(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const stop = this.changed.on(() => {
        stop();
        resolve();
      });
      signal?.addEventListener("abort", stop);
    });
  }

  /** Ends only by failing. */
  async run(first: Connection): Promise<never> {
    for (let daemon: Connection | undefined = first; ; ) {
      if (daemon) await this.mirror(daemon);
      await sleep(RECONNECT_MS);
      daemon = (await reachIfRunning().catch(() => undefined))?.daemon;
    }
  }

  private async mirror(daemon: Connection): Promise<void> {
    try {
      for await (const { event } of daemon.stream(OversightService.method.watchReviews, {})) {
        if (event.case === "added") this.calls.set(event.value.id, waitingCall(event.value));
        else if (event.case === "removed") this.calls.delete(event.value);
        else this.connection = daemon;
        if (this.connection) this.changed.emit();
      }
    } catch (error) {
      if (!(error instanceof RigError && error.code === "daemon_unavailable")) throw error;
    }
    daemon.close();
    this.connection = undefined;
    this.calls.clear();
    this.changed.emit();
  }
}
