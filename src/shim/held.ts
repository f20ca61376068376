import { messageLine } from "../common/wire/rpc.ts";
import { type Held, type HeldJob, RESUME } from "../common/wire/shim-protocol.ts";
import type { Request } from "./in-flight.ts";

/** The calls that the daemon has promised not to run before it tells this shim. They are safe to send again. */
export class HeldCalls {
  private readonly calls = new Map<string, HeldJob | undefined>();

  get isEmpty(): boolean {
    return this.calls.size === 0;
  }

  covers({ heldAs }: Request): boolean {
    return heldAs !== undefined && this.calls.has(heldAs);
  }

  add({ call, requests, job }: Held, inFlight: ReadonlyMap<unknown, Request>): void {
    this.calls.set(call, job);
    for (const id of requests) {
      const request = inFlight.get(id);
      if (request) request.heldAs = call;
    }
  }

  release(call: string): void {
    this.calls.delete(call);
  }

  /** Forgets them all, since the next daemon has promised nothing yet. Returns the lines that give it the jobs. */
  take(): string {
    const lines = [...this.calls.values()].map((job) => (job ? messageLine(RESUME, job) : ""));
    this.calls.clear();
    return lines.join("");
  }
}
