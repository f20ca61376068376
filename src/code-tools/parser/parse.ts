import { readFile } from "node:fs/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import type * as TreeSitter from "web-tree-sitter";
import { RigError } from "../../common/errors.ts";
import { inPackage, removedInstall } from "../../common/package.ts";

const SLICE_MS = 8;

let library: Promise<typeof TreeSitter> | undefined;
const grammars = new Map<string, Promise<TreeSitter.Language>>();

async function wasm(name: string): Promise<Buffer> {
  const removed = removedInstall();
  if (removed) throw new RigError("missing_dependency", removed.message, { next: removed.mend });
  return readFile(inPackage("dist", "grammars", `${name}.wasm`));
}

async function loadLibrary(): Promise<typeof TreeSitter> {
  // Its ES module asks for its own address, which a bundle lacks.
  const loaded = require("web-tree-sitter") as typeof TreeSitter;
  await loaded.Parser.init({ wasmBinary: await wasm("web-tree-sitter") });
  return loaded;
}

/** Parses a text, letting other calls in meanwhile. The tree lives outside the heap, and is freed once `read` is done. */
export async function withTree<Value>(
  grammar: string,
  text: string,
  read: (tree: TreeSitter.Tree) => Promise<Value>,
): Promise<Value> {
  library ??= loadLibrary();
  const { Language, Parser } = await library;
  const language = grammars.get(grammar) ?? wasm(`tree-sitter-${grammar}`).then(Language.load);
  grammars.set(grammar, language);
  const parser = new Parser();
  let tree: TreeSitter.Tree | null = null;
  try {
    parser.setLanguage(await language);
    // A parse that is stopped goes on where it was when it is asked again.
    for (;;) {
      const until = performance.now() + SLICE_MS;
      tree = parser.parse(text, null, { progressCallback: () => performance.now() > until });
      if (tree) return await read(tree);
      await nextTurn();
    }
  } finally {
    tree?.delete();
    parser.delete();
  }
}
