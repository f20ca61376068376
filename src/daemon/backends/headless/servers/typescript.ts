import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { typescript as syntax } from "../../../../code-tools/languages/typescript.ts";
import { RigError } from "../../../../common/errors.ts";
import { inPackage, removedInstall } from "../../../../common/package.ts";
import { selfAndAncestors } from "../../../../common/paths.ts";
import { withComponents } from "../components/layer.ts";
import { fileOf } from "../convert.ts";
import type { ServerSpec } from "../server-spec.ts";
import { installationOf } from "../toolchain.ts";
import { configOf, helperScript, TypeScriptCompanion } from "./typescript/companion.ts";

/** The compiler itself. The package's own `tsc` is a Node script that would stay as a 40 MB parent. */
function nativeCompiler(): string[] {
  const removed = removedInstall();
  if (removed) throw new RigError("missing_dependency", removed.message, { next: removed.mend });
  try {
    const wrapper = createRequire(inPackage("package.json")).resolve("typescript/package.json");
    const native = createRequire(wrapper).resolve(
      `@typescript/typescript-${process.platform}-${process.arch}/package.json`,
    );
    return [join(dirname(native), "lib", "tsc")];
  } catch {
    return [];
  }
}

// Type acquisition would run npm and reach the network.
const preferences = {
  disableAutomaticTypeAcquisition: true,
  tsserver: { automaticTypeAcquisition: { enabled: false } },
};

export const typescript: ServerSpec = {
  syntax,
  documentIds: {
    ".tsx": "typescriptreact",
    ".jsx": "javascriptreact",
    ".js": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
  },
  commands: nativeCompiler,
  install: "npm install --global --include=optional rigd",
  launch: () => ({
    args: ["--lsp", "--stdio"],
    initializationOptions: { disablePushDiagnostics: true, userPreferences: preferences },
    settings: { "js/ts": preferences, typescript: preferences },
    libraries: [helperScript(), ...installationOf(process.execPath)],
  }),
  layer: withComponents,
  // A server from the config reads the project in its own way.
  companion: (server, child) =>
    nativeCompiler().includes(server.context.executable) ? new TypeScriptCompanion(server, child) : undefined,
  manifests:
    /^([jt]sconfig.*\.json|package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|deno\.jsonc?|\.pnp\.cjs|yarn\.lock|bun\.lock|node_modules)$/,
  alsoReads: /\.json$/,
  answersWhenReady: true,
  maxOpen: 5000,
  // A file for which it has no answer is opened.
  async projectOf(server, uri) {
    const config = await configOf(uri, server);
    // It names an outer project that has the file for as long as the file's own is not loaded.
    const nearest = [...selfAndAncestors(dirname(fileOf(uri)))].find((each) => existsSync(join(each, "tsconfig.json")));
    return config && `${config} ${nearest}`;
  },
  pullsDiagnostics: true,
};
