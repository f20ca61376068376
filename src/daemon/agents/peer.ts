import type { Duplex } from "node:stream";
import type { JsonObject } from "../../common/json.ts";
import { LIMITS } from "../../common/limits.ts";
import { joinParts, lineSplitter } from "../../common/wire/lines.ts";
import {
  type Incoming,
  messageLine,
  type RequestId,
  readIncoming,
  responseStart,
  tooLargeLine,
} from "../../common/wire/rpc.ts";

/** The JSON-RPC lines of one agent's socket, with a bound on what a slow reader can pile up. */
export class Peer {
  private readonly asked = new Map<RequestId, (result: JsonObject | undefined) => void>();

  constructor(
    private readonly socket: Duplex,
    onMessage: (message: Incoming & { method: string }) => void,
  ) {
    const onLine = (parts: Buffer[]): void => {
      const message = readIncoming(joinParts(parts));
      if (typeof message === "string") this.write(message);
      else if (message?.method !== undefined) onMessage(message as Incoming & { method: string });
      else if (message) this.asked.get(message.id ?? "")?.(message.result);
    };
    const onOverflow = (head: Buffer, tail: Buffer): void => this.write(tooLargeLine(head, tail));
    socket.on("data", lineSplitter(LIMITS.requestBytes, { onLine, onOverflow }));
    socket.on("drain", () => socket.resume());
    socket.on("error", () => socket.destroy());
  }

  get isBacklogged(): boolean {
    return this.socket.writableLength > LIMITS.agentBacklogBytes;
  }

  write(data: string | Buffer): void {
    if (this.socket.writable) this.socket.write(data);
    if (this.isBacklogged) this.socket.pause();
  }

  answer(id: RequestId, resultJson: string | Buffer[]): void {
    const start = `${responseStart(id)}"result":`;
    if (typeof resultJson === "string") {
      this.write(`${start}${resultJson}}\n`);
      return;
    }
    this.socket.cork();
    for (const part of [start, ...resultJson, "}\n"]) this.write(part);
    this.socket.uncork();
  }

  notify(method: string, params?: unknown): void {
    this.write(messageLine(method, params));
  }

  /** Sends the client a request. Rejects if it answers with an error, or when `signal` aborts. */
  ask(method: string, params: unknown, signal: AbortSignal): Promise<JsonObject> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      // Random, so that a late answer to an earlier daemon's question never passes for this one's.
      const id = `rig-${crypto.randomUUID()}`;
      const withdraw = (): void => {
        this.asked.delete(id);
        this.notify("notifications/cancelled", { requestId: id });
        reject(signal.reason);
      };
      this.asked.set(id, (result) => {
        this.asked.delete(id);
        signal.removeEventListener("abort", withdraw);
        if (result) resolve(result);
        else reject(new Error(`the client refused ${method}`));
      });
      signal.addEventListener("abort", withdraw, { once: true });
      this.write(messageLine(method, params, id));
    });
  }
}
