import type { Problem } from "../../common/problem.ts";
import { jetBrainsFamily } from "../backends/jetbrains/index.ts";
import { Provisioning } from "../ides/deferred-tasks.ts";
import type { DialogFinder, IdeFamily, Launching } from "../ides/family.ts";
import { Installations } from "../ides/installations.ts";
import { Launched } from "../ides/launched.ts";
import { IdeLauncher } from "../ides/launcher.ts";
import { openProjectTool } from "../ides/open-project.ts";
import { Provisioner } from "../ides/run-plan.ts";
import { TrustedFolders } from "../ides/trust.ts";
import { Turns } from "../ides/turns.ts";
import type { Launcher } from "../model/call.ts";
import type { Host, Trust } from "../model/host.ts";
import type { Part } from "./part.ts";

export interface IdesPart extends Part {
  readonly launcher: Launcher;
  readonly trust: Trust;
  addFamily(family: IdeFamily): void;
  addDialogFinder(finder: DialogFinder): void;
  launching(path: string): Promise<Launching | undefined>;
}

export function wireIdes(host: Omit<Host, "trust">): IdesPart {
  const families: IdeFamily[] = [jetBrainsFamily()];
  const dialogFinders: DialogFinder[] = [];
  const installations = new Installations(host.settings, families);
  const trust = new TrustedFolders(families, host.settings);
  const launched = new Launched(host.log);
  const turns = new Turns();
  const provisioning = new Provisioning(host, installations, new Provisioner(host, trust, launched), turns);
  const launcher = new IdeLauncher({ host, launched, provisioning, turns, dialogFinders }, installations, trust);
  const problems = (): Problem[] => [...launched.problems(), ...trust.problems()];
  return {
    features: [provisioning, { tools: [openProjectTool(host, launcher)], problems }],
    services: async () => [
      (await import("../control/ides.ts")).ideService({ host, installations, launched, provisioning, trust }),
    ],
    launcher,
    trust,
    launching: (path) => launcher.launching(path),
    addFamily: (family) => families.push(family),
    addDialogFinder: (finder) => dialogFinders.push(finder),
  };
}
