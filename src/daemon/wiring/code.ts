import { removedInstall } from "../../common/package.ts";
import { editsFolder, rescuedFiles } from "../../common/user-files/folders.ts";
import { headlessBackend } from "../backends/headless/backend.ts";
import type { Feature, Host } from "../model/host.ts";
import { namesIn } from "../system/foreign-files.ts";
import { codeTools } from "../tools/code-tools.ts";
import type { CodeEngine } from "./code-engine.ts";
import type { Part } from "./part.ts";

export function wireCode(host: Host): Part {
  let loading: Promise<CodeEngine> | undefined;
  let loaded: CodeEngine | undefined;
  const engine = (): Promise<CodeEngine> => {
    loading ??= import("./code-engine.ts").then(({ wireCodeEngine }) => {
      loaded = wireCodeEngine(host);
      return loaded;
    });
    return loading;
  };
  host.registry.put(headlessBackend);
  // At once, since a build or an IDE may look at a half-edited project before any code tool does.
  const recovered = namesIn(editsFolder()).length > 0 ? engine().then(({ writer }) => writer.recover()) : undefined;
  const feature: Feature = {
    tools: codeTools(async () => (await engine()).runner),
    scan: async () => recovered,
    problems: () => [...(loaded?.writer.notices.problems() ?? []), ...rescuedFiles(), removedInstall() ?? []].flat(),
    close: async () => void (await (await loading)?.close()),
  };
  return {
    features: [feature],
    async services() {
      const { languageService } = await import("../control/languages.ts");
      return [languageService(async (root, searchPath) => (await engine()).survey(root, searchPath))];
    },
  };
}
