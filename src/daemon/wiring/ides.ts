import { RigError } from "../../common/errors.ts";
import type { DialogFinder, IdeFamily } from "../ides/family.ts";
import type { Launcher } from "../model/call.ts";
import type { Host, Trust } from "../model/host.ts";
import type { Part } from "./part.ts";

export interface IdesPart extends Part {
  readonly launcher: Launcher;
  readonly trust: Trust;
  addFamily(family: IdeFamily): void;
  addDialogFinder(finder: DialogFinder): void;
}

export function wireIdes(_host: Omit<Host, "trust">): IdesPart {
  const launcher: Launcher = {
    async launchFor({ project }) {
      throw new RigError("project_not_open", `${project.name} is not open in any IDE.`, { next: "Open it." });
    },
    launchable: async () => [],
  };
  return { features: [], launcher, trust: { isTrusted: () => false }, addFamily() {}, addDialogFinder() {} };
}
