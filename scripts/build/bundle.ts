import { type BuildOptions, build } from "esbuild";

/** Bundles one entry point for Node, unless `options` say otherwise. Returns the files that went into it. */
export async function bundle(entry: string, outfile: string, options: BuildOptions = {}): Promise<string[]> {
  const { metafile } = await build({
    entryPoints: [entry],
    outfile,
    bundle: true,
    platform: "node",
    target: "node20.19",
    // CommonJS starts faster than ES modules, and a lazy import then stays inside the one file,
    // which an upgrade cannot swap under a running process.
    format: "cjs",
    // jsonc-parser's `main` build loads its parts in a way that no bundler can follow.
    mainFields: ["module", "main"],
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    legalComments: "none",
    logLevel: "warning",
    ...options,
    metafile: true,
  });
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}
