import type { ChildProcess } from "node:child_process";
import { joinParts, lineSplitter } from "../src/common/wire/lines.ts";

const INITIALIZE = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } };

/** Gives each answer as bytes, so that the clock stops before the client's own parsing, which no relay can change. */
export class WireClient {
  private readonly waiting = new Map<number, (line: Buffer[]) => void>();
  private lastId = 0;

  constructor(readonly child: ChildProcess) {
    child.stdout?.on(
      "data",
      lineSplitter(Number.POSITIVE_INFINITY, { onLine: (parts) => this.receive(parts), onOverflow() {} }),
    );
    child.stderr?.resume();
  }

  request(method: string, params: object = {}): Promise<Buffer[]> {
    const id = ++this.lastId;
    this.child.stdin?.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  /** The handshake and the tool list, as every client begins. */
  async begin(): Promise<Buffer[]> {
    await this.request("initialize", INITIALIZE);
    this.child.stdin?.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
    return this.request("tools/list");
  }

  private receive(parts: Buffer[]): void {
    const ends = `${parts[0]?.toString("latin1", 0, 40)} ${joinParts(parts.slice(-2)).subarray(-40).toString("latin1")}`;
    const id = Number(/"id":(\d+)/.exec(ends)?.[1]);
    this.waiting.get(id)?.(parts);
    this.waiting.delete(id);
  }
}

export const resultOf = (line: Buffer[]) => JSON.parse(joinParts(line).toString()).result;
