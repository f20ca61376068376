import type { IdeFamily } from "../../ides/family.ts";
import type { JetBrainsInstallation } from "./install/installation.ts";
import { UserChoices } from "./install/trusted-paths.ts";

export function jetBrainsFamily(): IdeFamily {
  const choices = new UserChoices();
  return {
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
