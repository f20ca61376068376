import { Discovery } from "../backends/shared/discovery.ts";
import { markersFolder, steroidLeads } from "../backends/steroid/markers.ts";
import { discoveryFolders } from "../ides/jetbrains/directories.ts";
import type { Adopter } from "../link/adopter.ts";
import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireJetBrains(host: Host): Part & { adopt: Adopter } {
  const discovery = new Discovery(host, {
    leads: steroidLeads,
    folders: () => [...discoveryFolders(), markersFolder()],
    async types() {
      const { builtInServer } = await import("../backends/jetbrains/built-in.ts");
      const { indexServer, debuggerServer } = await import("../backends/jetbrains/plugins.ts");
      const { steroidServer } = await import("../backends/steroid/steroid.ts");
      return [builtInServer, steroidServer, indexServer, debuggerServer];
    },
  });
  return { features: [discovery], adopt: discovery.adopt };
}
