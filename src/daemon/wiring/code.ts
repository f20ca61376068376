import { headlessBackend } from "../backends/headless/backend.ts";
import type { Host } from "../model/host.ts";
import { codeTools } from "../tools/code-tools.ts";
import type { CodeEngine } from "./code-engine.ts";
import type { Part } from "./part.ts";

export function wireCode(host: Host): Part {
  let loading: Promise<CodeEngine> | undefined;
  const engine = (): Promise<CodeEngine> => {
    loading ??= import("./code-engine.ts").then(({ wireCodeEngine }) => wireCodeEngine(host));
    return loading;
  };
  host.registry.put(headlessBackend);
  return {
    features: [{ tools: codeTools(async () => (await engine()).runner), close: async () => (await loading)?.close() }],
    async services() {
      const { languageService } = await import("../control/languages.ts");
      return [languageService(async (root, searchPath) => (await engine()).survey(root, searchPath))];
    },
  };
}
