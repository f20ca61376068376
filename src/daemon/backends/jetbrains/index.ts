// JetBrains IDEs: all that the daemon imports of this folder. All that is heavy loads on first use.
import type { IdeFamily } from "../../ides/family.ts";
import type { IdeTraits } from "../../model/ide-traits.ts";
import { Discovery } from "./discovery/discovery.ts";
import type { JetBrainsInstallation } from "./install/installation.ts";
import { UserChoices } from "./install/trusted-paths.ts";

const traits: IdeTraits = {
  projectMarkers: [".idea"],
  settingsFolders: [".idea"],
  shareableTools: ["get_project_modules", "get_project_dependencies", "get_run_configurations"],
  codeRunningTools: [
    ...["build_project", "execute_run_configuration", "execute_terminal_command", "execute_tool"],
    "steroid_execute_code",
  ],
  routers: [
    {
      name: "execute_tool",
      // It takes one shell-like line, `<tool> --name value ...`.
      targetOf: ({ command }) => /[\w-]+/.exec(String(command ?? "").replace(/["'\\]/g, ""))?.[0] ?? "",
    },
  ],
  // The built-in server's, MCP Steroid's and the index plugins'.
  projectListings: [/Currently open projects/, /Available project/, /available_projects/],
};

export function jetBrainsFamily(): IdeFamily {
  const choices = new UserChoices();
  return {
    traits,
    windowsAdvice: { needs: "MCP Steroid in a JetBrains IDE" },
    discovery: (host) => new Discovery(host),
    choicesOn: (folder) => choices.on(folder),
    refusals: () => choices.refusals(),
    async installations(search) {
      const { findLocations } = await import("./install/locations.ts");
      const { JetBrainsInstallation } = await import("./install/installation.ts");
      const all: JetBrainsInstallation[] = [];
      for (const location of findLocations(search)) all.push(new JetBrainsInstallation(location, search.env, all));
      return Promise.all(all.map((installation) => installation.inspect()));
    },
  };
}
