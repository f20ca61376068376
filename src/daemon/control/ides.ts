import { isAbsolute } from "node:path";
import { RigError } from "../../common/errors.ts";
import { realPath } from "../../common/paths.ts";
import { diffOf } from "../../common/user-files/journal.ts";
import { IdeService } from "../../gen/rig/v1/ides_pb.ts";
import { closeIdes } from "../ides/close.ts";
import { type DeferredTasks, needsOf } from "../ides/deferred-tasks.ts";
import type { Installation } from "../ides/family.ts";
import { type Installations, isRunning, notInstalled, onePerId } from "../ides/installations.ts";
import type { LaunchedIdes } from "../ides/launched.ts";
import type { ProvisionReport, Task } from "../ides/run-plan.ts";
import type { TrustedFolders } from "../ides/trust.ts";
import type { Host } from "../model/host.ts";
import { desktopEnvironment, hasDisplay } from "../system/session.ts";
import { agentOf, type ControlService, implement } from "./service.ts";

/** No option and no address of another plugin repository can pass for one of these. */
const PLUGIN_ID = /^\w[\w .-]{0,200}$/;

export interface IdeParts {
  readonly host: Omit<Host, "trust">;
  readonly installations: Installations;
  readonly launched: LaunchedIdes;
  readonly tasks: DeferredTasks;
  readonly trust: TrustedFolders;
}

export function ideService({ host, installations, launched, tasks, trust }: IdeParts): ControlService {
  const autoLaunch = (): boolean => host.settings.current.ides.autoLaunch;
  const reportsOf = (chosen: readonly Installation[], task: Task, dryRun: boolean) =>
    Promise.all(
      chosen.map(async (each) =>
        described(each, await (dryRun ? tasks.preview(each, task) : tasks.request(each, task))),
      ),
    );

  return implement(IdeService, {
    async listInstallations({ caller }, context) {
      const all = await installations.search();
      const used = await onePerId(all);
      const problems = installations.strayPaths(all);
      const listed = [];
      for (const each of all) {
        const { id, product, location, source } = each;
        const report = await tasks.preview(each);
        const shadowed = !used.includes(each);
        const launchedByRig = launched.of(each) !== undefined;
        const running = await isRunning(each);
        listed.push({ id, product, location, source, running, launchedByRig, needs: needsOf(report), shadowed });
        if (shadowed) continue;
        const mend = `Mend that, then run \`rigctl provision ${id}\`.`;
        const faults = [...report.obstacles, ...report.failures];
        problems.push(
          ...tasks.unprovisioned(each, report),
          ...faults.map((message) => ({ code: "ide_obstacle", message, mend })),
        );
      }
      const display = hasDisplay(await desktopEnvironment([agentOf(caller, context)]));
      return { installations: listed, paused: launched.paused, autoLaunch: autoLaunch(), display, problems };
    },

    async provision({ ide, dryRun, undo, plugins }) {
      checkPlugins(plugins, ide !== "" && !undo);
      const all = await installations.search();
      const chosen = all.filter(({ id }) => ide === "" || id === ide);
      if (ide !== "" && chosen.length === 0) throw notInstalled(ide, all);
      return { reports: await reportsOf(chosen, { kind: undo ? "undo" : "provision", plugins }, dryRun) };
    },

    closeIdes: async (request) => ({ ides: await closeIdes(host, launched, await installations.search(), request) }),

    setPaused({ paused }) {
      launched.setPaused(paused);
      return { autoLaunch: autoLaunch() };
    },

    listTrusted({ path }) {
      const folders = [...trust.granted()];
      trust.checkUndamaged();
      return { folders, trusted: path !== "" && trust.isTrusted(real(path)) };
    },

    grantTrust({ path }) {
      trust.grant(real(path));
      return { path: real(path) };
    },

    async revokeTrust({ path: given }) {
      // The folder may have been replaced by a link since it was trusted.
      const path = trust.granted().has(given) ? given : real(given);
      trust.revoke(path);
      const reports = await reportsOf(await installations.search(), { kind: "untrust", plugins: [] }, false);
      const touched = reports.filter(({ steps, failure }) => steps.length > 0 || failure);
      return { path, stillTrusted: trust.isTrusted(path), reports: touched };
    },
  });
}

async function described({ id, product }: Installation, { steps, obstacles, failures }: ProvisionReport) {
  const withDiffs = steps.map(async ({ description, state, until, change }) => ({
    description,
    state,
    until,
    diff: change && (await diffOf(change)),
  }));
  return { ide: id, product, steps: await Promise.all(withDiffs), obstacles, failure: failures.join(" ") };
}

function checkPlugins(plugins: readonly string[], allowed: boolean): void {
  if (plugins.length > 0 && !allowed) {
    throw new RigError("invalid_arguments", "A plugin is installed into one IDE, and not by an undo.", {
      next: "Name the IDE.",
    });
  }
  const wrong = plugins.find((id) => !PLUGIN_ID.test(id));
  if (wrong === undefined) return;
  throw new RigError("invalid_arguments", `"${wrong.slice(0, 200)}" is not a plugin's id.`, {
    next: "Give the id from the plugin's page, such as com.jonnyzzz.mcp-steroid.",
  });
}

function real(path: string): string {
  if (isAbsolute(path) && !path.includes("\0")) return realPath(path);
  throw new RigError("invalid_arguments", "The path is not absolute.", { next: "Give an absolute path." });
}
