import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { extensionOf } from "../../../../../code-tools/languages/index.ts";
import { messageOf } from "../../../../../common/errors.ts";
import { pack } from "../packing.ts";
import type { ThreadMessage } from "../thread.ts";
import type { Generate, Translation, TranslationRequest } from "../translation.ts";
import { modulePath } from "./project.ts";

const GENERATORS: Record<string, () => Promise<{ generate: Generate }>> = {
  ".vue": () => import("./vue.ts"),
  ".svelte": () => import("./svelte.ts"),
  ".astro": () => import("./astro.ts"),
};

const port = parentPort as MessagePort;
const answered: Int32Array = workerData;
const post = (message: ThreadMessage): void => port.postMessage(message);

/** The daemon reads, since it knows what a share may see. */
function read(wanted: string): string | undefined {
  Atomics.store(answered, 0, 0);
  post({ wanted });
  Atomics.wait(answered, 0, 0);
  return receiveMessageOnPort(port)?.message;
}

/** A component that cannot be parsed can still be imported. Svelte's errors say where they are. */
function unparsed({ file }: TranslationRequest, error: unknown): Translation {
  const { position } = error as { position?: [number, number] };
  const message = messageOf(error).split("\n")[0] ?? "";
  return {
    modules: [{ path: modulePath(file, "ts", read), text: "export default {} as any;", mappings: [], links: [] }],
    helpers: [],
    scripts: [],
    shorthands: [],
    syntaxErrors: position ? [{ span: position, message }] : [],
    whyUnchecked: position ? undefined : `It could not be parsed: ${message}`,
  };
}

function answer(translation: Translation): void {
  const modules = translation.modules.map((module) => ({ ...module, mappings: pack(module.mappings) }));
  post({ translation: { ...translation, modules } });
}

port.on("message", async (request: TranslationRequest) => {
  const generator = await GENERATORS[extensionOf(request.file)]?.();
  try {
    answer((generator as { generate: Generate }).generate(request, read));
  } catch (error) {
    answer(unparsed(request, error));
  }
});
