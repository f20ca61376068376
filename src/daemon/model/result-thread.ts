import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { messageOf, resultTooLarge } from "../../common/errors.ts";
import { LIMITS } from "../../common/limits.ts";
import { sizeOf } from "../../common/wire/lines.ts";
import { RawJson } from "./reply.ts";

/** The bundle of wiring/result-thread.ts. It is part of the daemon's own, so that an upgrade cannot swap it. */
declare const RESULT_THREAD_SOURCE: string;

const COPY_BYTES_PER_TURN = 4 * 1024 * 1024;

export interface TaskRequest {
  readonly name: string;
  readonly json: Uint8Array;
  readonly inputs: readonly unknown[];
}

export interface TaskAnswer {
  readonly value?: unknown;
  /** In place of a value that is a `RawJson`. */
  readonly raw?: { readonly json: Uint8Array; readonly heads: RawJson["heads"] };
}

export const asBuffer = ({ buffer, byteOffset, byteLength }: Uint8Array): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

/** A thread that does one task at a time. It starts when needed, and ends when idle, which frees its memory. */
class ResultThread {
  private worker: Worker | undefined;
  private queue: Promise<unknown> = Promise.resolve();
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly idleMs: number) {}

  run(name: string, { parts }: RawJson, inputs: readonly unknown[]): Promise<unknown> {
    const done = this.queue.then(async () => {
      clearTimeout(this.idleTimer);
      try {
        const { value, raw } = await this.ask({ name, json: await joined(parts), inputs });
        this.idleTimer = setTimeout(() => this.end(), this.idleMs).unref();
        return raw ? new RawJson([asBuffer(raw.json)], raw.heads) : value;
      } catch (error) {
        this.end();
        throw resultTooLarge(`The result has ${sizeOf(parts)} bytes, and could not be read: ${messageOf(error)}.`);
      }
    });
    // It must not keep the last value alive.
    this.queue = done.then(nothing, nothing);
    return done;
  }

  private async ask(request: TaskRequest): Promise<TaskAnswer> {
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    this.worker ??= new Worker(RESULT_THREAD_SOURCE, { eval: true });
    this.worker.postMessage(request, [request.json.buffer as ArrayBuffer]);
    return (await once(this.worker, "message"))[0];
  }

  private end(): void {
    this.worker?.terminate();
    this.worker = undefined;
  }
}

const nothing = (): void => {};

/** A copy of its own, which can be handed over whole. Even copying is too slow for one turn of the event loop. */
async function joined(parts: readonly Buffer[]): Promise<Buffer> {
  const whole = Buffer.allocUnsafeSlow(sizeOf(parts));
  let at = 0;
  let pauseAt = COPY_BYTES_PER_TURN;
  for (const part of parts) {
    for (let from = 0; from < part.length; from += COPY_BYTES_PER_TURN) {
      at += part.copy(whole, at, from, from + COPY_BYTES_PER_TURN);
      if (at < pauseAt) continue;
      pauseAt = at + COPY_BYTES_PER_TURN;
      await nextTurn();
    }
  }
  return whole;
}

// Two, so that a result of ordinary size never waits for seconds behind a huge one.
const ordinary = new ResultThread(30_000);
const huge = new ResultThread(0);

/** Runs the task of that name on a result. Rejects with `RigError`. */
export function inResultThread(name: string, reply: RawJson, inputs: readonly unknown[]): Promise<unknown> {
  return (sizeOf(reply.parts) > LIMITS.inlineResultBytes ? huge : ordinary).run(name, reply, inputs);
}
