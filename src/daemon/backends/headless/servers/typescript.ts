import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { EXTENSIONS } from "../../../../code-tools/file-types.ts";
import { RigError } from "../../../../common/errors.ts";
import { inPackage, removedInstall } from "../../../../common/install.ts";
import type { ServerSpec } from "../server-spec.ts";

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

/** Exports under another name, CommonJS's exports, and modules that are destructured. */
const HANDING_ON = [
  /\bexport\s+(?:type\s+)?\{(?=[^{}]*\sas\s)[^{}]*\}/,
  /\bexport default [\w$]+;?$/,
  /^([ \t]*)(?:exports = )?module\.exports\s*=\s*(?:[\w.]+\()?\{(?:[^{}]*\}|.*\}\)?;?$|(?:(?!module\.exports\s*=)[\s\S])*?^\1\})/,
  /\bexports(?:\.[\w$]+)?\s*=\s*[\w$.]+;?$/,
  /^(?:const|let|var) \{[^{}]*\} = [\w$]+;?$/,
  /\{[^{}]*\}\s*=\s*(?:await import|require)\(/,
  /\bimport\([^()]*\)\s*\.then\((?:async\s*)?\(\{[^{}]*\}/,
];

export const typescript: ServerSpec = {
  id: "typescript",
  title: "TypeScript and JavaScript",
  extensions: EXTENSIONS.typescript,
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
  }),
  manifests: /^([jt]sconfig.*\.json|package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lock|node_modules)$/,
  keywords: `
    await break case catch class const continue debugger default delete do else enum export extends false finally for
    function if implements import in instanceof interface let new null package private protected public return static
    super switch this throw true try typeof var void while with yield`,
  imports: /\b(?:import|export)\s[\w$\s,]{0,200}\{[^{}]*\}\s*from\s*["'](?<module>[^"'\n]*)/g,
  handsOn: new RegExp(HANDING_ON.map(({ source }) => source).join("|"), "gm"),
  alsoReads: /\.json$/,
  answersWhenReady: true,
  maxOpen: 5000,
  async projectOf(server, uri) {
    // A file for which it has no answer is opened.
    const info = server.request<{ configFilePath?: string } | null>("custom/projectInfo", { textDocument: { uri } });
    return (await info.catch(() => null))?.configFilePath || undefined;
  },
  pullsDiagnostics: true,
};
