import { isObject } from "../../common/json.ts";
import { knownAgents } from "./agents.ts";
import { setupJournal } from "./changes.ts";
import { placeOfEntry, startsLauncher } from "./entry.ts";
import { carryOut, entryChange, launcherStep, type SetupStep } from "./plan.ts";
import type { SetupReport } from "./report.ts";

/**
 * Mends what an earlier setup wrote that would break an agent once rig has gone: the launcher, and each entry
 * without which its agent does not start. Nobody is asked, so every other entry waits for `rigctl setup`.
 */
export function renewSetup(): SetupReport {
  const entrySteps = knownAgents().flatMap((known) =>
    // The journal has the files, since the daemon lacks the variables that move them.
    setupJournal()
      .files(({ kind, subject }) => kind === "entry" && subject === known.name)
      .map(
        (file): SetupStep =>
          () => {
            const agent = { ...known, files: [file] as const, defaults: {} };
            const { entry } = placeOfEntry(agent);
            return isObject(entry) && entry.required === true && startsLauncher(entry) ? entryChange(agent) : [];
          },
      ),
  );
  return carryOut([...entrySteps, launcherStep]);
}
