import { LanguageServers } from "../backends/headless/index.ts";
import type { Host } from "../model/host.ts";
import { CodeFeature } from "../tools/code-feature.ts";
import type { Part } from "./part.ts";

export function wireCode(host: Host): Part {
  const servers = new LanguageServers(host);
  const code = new CodeFeature(host, servers.languages);
  host.registry.put(servers);
  return {
    features: [code, { close: () => servers.close() }],
    services: async () => [(await import("../control/languages.ts")).languageService(code, servers)],
  };
}
