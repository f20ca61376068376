import { setTimeout as sleep } from "node:timers/promises";
import { Emitter, within } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import { type BackendChange, OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import type { DaemonConnection } from "../connection.ts";
import { reachIfRunning } from "../daemon.ts";
import { type WatchedCall, waitingCall } from "./waiting.ts";

const RECONNECT_MS = 500;
const PULSE_MS = 1000;
const HUNG_AFTER_MS = 3000;

/** A live copy of the review queue. It outlasts restarts of the daemon, and never starts one. */
export class QueueWatch {
  /** Oldest first. A call that comes again is a new object. */
  readonly calls = new Map<string, WatchedCall>();
  readonly changed = new Emitter();
  private connection: DaemonConnection | undefined;
  private hung = false;

  get state(): "answering" | "hung" | "gone" {
    if (!this.connection) return "gone";
    return this.hung ? "hung" : "answering";
  }

  get daemon(): DaemonConnection {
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
  async run(first: DaemonConnection): Promise<never> {
    for (let daemon: DaemonConnection | undefined = first; ; ) {
      if (daemon) await this.mirror(daemon);
      await sleep(RECONNECT_MS);
      daemon = (await reachIfRunning().catch(() => undefined))?.daemon;
    }
  }

  private async mirror(daemon: DaemonConnection): Promise<void> {
    const ended = new AbortController();
    this.takePulse(daemon, ended.signal).catch(() => {});
    try {
      for await (const { event } of daemon.stream(OversightService.method.watchReviews, {})) {
        if (event.case === "added") this.calls.set(event.value.id, waitingCall(event.value));
        else if (event.case === "removed") this.calls.delete(event.value);
        else if (event.case === "backendChanged") this.noteBackend(event.value);
        else this.connection = daemon;
        if (this.connection) this.changed.emit();
      }
    } catch (error) {
      if (!(error instanceof RigError && error.code === "daemon_unavailable")) throw error;
    }
    ended.abort();
    daemon.close();
    this.hung = false;
    this.connection = undefined;
    this.calls.clear();
    this.changed.emit();
  }

  private noteBackend({ id, gone }: BackendChange): void {
    const call = this.calls.get(id);
    if (call) call.backendGone = gone;
  }

  /** A hung daemon keeps the stream open, and looks like one with nothing to say. */
  private async takePulse(daemon: DaemonConnection, signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(PULSE_MS, undefined, { signal });
      const answer = daemon.call(DaemonService.method.handshake, {});
      if (await within(HUNG_AFTER_MS, answer)) continue;
      this.setHung(true);
      await answer;
      this.setHung(false);
    }
  }

  private setHung(hung: boolean): void {
    this.hung = hung;
    this.changed.emit();
  }
}
