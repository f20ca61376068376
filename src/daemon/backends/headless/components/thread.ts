import type { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { RigError } from "../../../../common/errors.ts";
import { inPackage } from "../../../../common/package.ts";
import type { PackedMappings } from "./packing.ts";
import type { ReadText, Translation, TranslationRequest } from "./translation.ts";

const IDLE_MS = 60_000;
const TIMEOUT_MS = 60_000;

/** The thread asks for files until it has the translation. */
export type ThreadMessage = { readonly wanted: string } | { readonly translation: Translation<PackedMappings> };

const oneAtATime = pLimit(1);
let running: { worker: Worker; answered: Int32Array } | undefined;
let timer: NodeJS.Timeout | undefined;

function stop(): void {
  running?.worker.terminate();
  running = undefined;
}

function stopIn(ms: number): void {
  clearTimeout(timer);
  timer = setTimeout(stop, ms).unref();
}

function start(): NonNullable<typeof running> {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(inPackage("dist", "components", "generators.cjs"), { workerData: answered });
  worker.unref();
  return { worker, answered };
}

/** Runs the generators in a thread, which exists only while components are being translated. */
export function translate(request: TranslationRequest, read: ReadText): Promise<Translation<PackedMappings>> {
  return oneAtATime(() => {
    running ??= start();
    const { worker, answered } = running;
    stopIn(TIMEOUT_MS);
    return new Promise<Translation<PackedMappings>>((resolve, reject) => {
      const fail = (cause: unknown): void => {
        if (running?.worker === worker) stop();
        const next = "Call again. If rig was upgraded or moved, run `rigctl restart`.";
        reject(new RigError("backend_error", `${request.file} could not be translated: ${cause}.`, { next, cause }));
      };
      worker.removeAllListeners("message").removeAllListeners("error").removeAllListeners("exit");
      worker.on("error", fail).on("exit", () => fail("its generator was stopped"));
      worker.on("message", (message: ThreadMessage) => {
        if ("translation" in message) return resolve(message.translation);
        worker.postMessage(read(message.wanted));
        Atomics.store(answered, 0, 1);
        Atomics.notify(answered, 0);
      });
      worker.postMessage(request);
    }).finally(() => stopIn(IDLE_MS));
  });
}
