import type { IdeFamily } from "../family.ts";
import type { JetBrainsInstallation } from "./installation.ts";
import { UserChoices } from "./trusted-paths.ts";

export function jetBrainsFamily(): IdeFamily {
  const choices = new UserChoices();
  return {
    choicesOn: (folder) => choices.on(folder),
    refusals: () => choices.refusals(),
    async installations(search) {
      const { findLocations } = await import("./locations.ts");
      const { JetBrainsInstallation } = await import("./installation.ts");
      const all: JetBrainsInstallation[] = [];
      for (const location of findLocations(search)) all.push(new JetBrainsInstallation(location, search.env, all));
      return Promise.all(all.map((installation) => installation.inspect()));
    },
  };
}
