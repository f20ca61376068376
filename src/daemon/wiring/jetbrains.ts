import { Discovery } from "../backends/jetbrains/discovery/discovery.ts";
import { discoveryFolders } from "../backends/jetbrains/install/directories.ts";
import { markersFolder, steroidLeads } from "../backends/jetbrains/steroid/markers.ts";
import type { Adopter } from "../link/adopter.ts";
import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireJetBrains(host: Host): Part & { adopt: Adopter } {
  const discovery = new Discovery(host, {
    leads: steroidLeads,
    folders: () => [...discoveryFolders(), markersFolder()],
    async types() {
      const { builtInServer } = await import("../backends/jetbrains/servers/built-in.ts");
      const { indexServer, debuggerServer } = await import("../backends/jetbrains/servers/plugins.ts");
      const { steroidServer } = await import("../backends/jetbrains/steroid/steroid.ts");
      return [builtInServer, steroidServer, indexServer, debuggerServer];
    },
  });
  return { features: [discovery], adopt: discovery.adopt };
}
