import type { Problem } from "../../common/problem.ts";
import { DeferredTasks } from "../ides/deferred-tasks.ts";
import type { DialogFinder, IdeFamily } from "../ides/family.ts";
import { Installations } from "../ides/installations.ts";
import { LaunchedIdes } from "../ides/launched.ts";
import { IdeLauncher } from "../ides/launcher.ts";
import { openProjectTool } from "../ides/open-project.ts";
import { PlanRunner } from "../ides/run-plan.ts";
import { TrustedFolders } from "../ides/trust.ts";
import { Turns } from "../ides/turns.ts";
import type { Launcher } from "../model/call.ts";
import type { Feature, Host, Trust } from "../model/host.ts";
import { windowTools } from "../screen/tools.ts";
import type { Part } from "./part.ts";

export interface IdesPart extends Part {
  readonly launcher: Launcher;
  readonly trust: Trust;
  readonly screen: Feature;
}

export function wireIdes(host: Omit<Host, "trust">, families: readonly IdeFamily[]): IdesPart {
  const findDialog: DialogFinder = async (launch) => (await import("../screen/finder.ts")).findDialog(launch);
  const installations = new Installations(host.settings, families);
  const trust = new TrustedFolders(families, host.settings);
  const launched = new LaunchedIdes(host.log);
  const turns = new Turns();
  const tasks = new DeferredTasks(host, installations, new PlanRunner(host, trust, launched), turns);
  const launcher = new IdeLauncher({ host, launched, tasks, turns, findDialog }, installations, trust);
  const problems = (): Problem[] => [...launched.problems(), ...trust.problems()];
  return {
    features: [tasks, { tools: [openProjectTool(host, launcher)], problems }],
    services: async () => [
      (await import("../control/ides.ts")).ideService({ host, installations, launched, tasks, trust }),
    ],
    launcher,
    trust,
    screen: { tools: windowTools({ ...host, families, launching: (path) => launcher.launching(path) }) },
  };
}
