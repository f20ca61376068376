import { didYouMean } from "../../common/suggest.ts";
import { EXIT, type JsonOption, UsageError } from "../command.ts";
import { confirm } from "../confirm.ts";
import { connect } from "../daemon.ts";
import { counted, jsonText, note, print } from "../output.ts";
import { problemOf } from "../problems.ts";
import {
  describeService,
  installService,
  serviceChanges,
  serviceManager,
  serviceStatus,
  uninstallService,
} from "../service/service.ts";
import { atTerminal } from "../terminal.ts";
import { type AgentClient, isPresent, knownAgents } from "./agents.ts";
import { portableSettings } from "./entry.ts";
import { type FirstCall, firstCall } from "./first-call.ts";
import { provisionIdes } from "./ides.ts";
import { agentSteps, carryOut, launcherStep, plan, undoSteps, unrecordedEntrySteps } from "./plan.ts";
import { renewSetup } from "./renew.ts";
import { joined, NOTHING, renderChanges, renderTroubles, type SetupReport } from "./report.ts";

export interface SetupOptions extends JsonOption {
  yes?: boolean;
  dryRun?: boolean;
  undo?: boolean;
  renew?: boolean;
  ides: boolean;
  service?: boolean;
}

export async function setUp(ids: readonly string[], options: SetupOptions): Promise<void> {
  const agents = chosenAgents(ids);
  const names = agents.map(({ name }) => name);
  // Nothing is written for a rig that cannot run.
  (await connect()).close();
  note(agents.length > 0 ? `Agents: ${names.join(", ")}.` : "Found none of the agents that setup knows.");
  const planned = joined(
    plan([launcherStep, ...agentSteps(agents)]),
    await provisionIdes({ ...options, dryRun: true }),
    plannedService(options),
  );
  if (!(await agreed(planned, options))) return;

  const launcher = carryOut([launcherStep]);
  if (launcher.problems.length > 0) return finish(launcher, options);
  const done = joined(
    launcher,
    carryOut(agentSteps(agents)),
    await provisionIdes(options),
    await offerService(options),
  );
  let answer: FirstCall | undefined;
  const called = await attempted(async () => {
    answer = await firstCall();
  });
  finish(joined(done, called), options, { agents: names, otherClients: portableSettings(), answer });
  if (options.json) return;
  note("\nFor DevoxxGenie (MCP settings, Import from JSON) or any other client:");
  print(JSON.stringify(portableSettings()));
  if (!answer) return;
  note(`\nrig answers, with ${counted(answer.tools, "tool")} and ${counted(answer.projects, "project")}.`);
  if (done.changes.length > 0) note("Restart any agent that is running. `rigctl setup --undo` takes all of this back.");
}

export function renew(options: SetupOptions): void {
  finish(renewSetup(), { ...options, json: true });
}

export async function undoSetup(options: SetupOptions): Promise<void> {
  const unrecorded = unrecordedEntrySteps();
  const planned = plan([...unrecorded, ...undoSteps("entry", "skill", "service", "launcher")]);
  if (!(await agreed(joined(planned, await provisionIdes({ ...options, dryRun: true })), options))) return;

  const files = carryOut([...undoSteps("entry", "skill"), ...unrecorded]);
  const ides = await provisionIdes(options);
  const serviceSteps = undoSteps("service");
  const removeService = (): Promise<void> => uninstallService(serviceManager());
  const service = serviceSteps.length > 0 ? await attempted(removeService, plan(serviceSteps)) : NOTHING;
  // An entry that could not be taken out still needs its launcher.
  const launcher = files.problems.length === 0 ? carryOut(undoSteps("launcher")) : NOTHING;
  const done = joined(files, ides, service, launcher);
  finish(done, options);
  if (done.changes.length > 0 && done.problems.length + done.remarks.length === 0) note("Setup is undone.");
}

function chosenAgents(ids: readonly string[]): AgentClient[] {
  const agents = knownAgents();
  const known = agents.map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined) {
    throw new UsageError(`Unknown agent "${unknown}".${didYouMean(unknown, known)} Setup knows: ${known.join(", ")}.`);
  }
  return agents.filter(ids.length > 0 ? ({ id }) => ids.includes(id) : isPresent);
}

/** Shows the plan, and says whether to go on with it. */
async function agreed(planned: SetupReport, options: SetupOptions): Promise<boolean> {
  if (!options.json) print(renderChanges(planned, options.dryRun === true));
  if (options.dryRun) {
    finish(planned, options);
    return false;
  }
  if (options.yes || planned.changes.length === 0) return true;
  if (!atTerminal()) throw new UsageError("There is no terminal to ask at, so nothing was changed. Add --yes.");
  if (await confirm("Make these changes?")) return true;
  note("Nothing was changed.");
  process.exitCode = EXIT.failed;
  return false;
}

function plannedService({ service }: SetupOptions): SetupReport {
  return service ? plan([() => serviceChanges(serviceManager())]) : NOTHING;
}

/** The service is optional, so `--yes` alone does not install it. */
async function offerService(options: SetupOptions): Promise<SetupReport> {
  const manager = serviceManager();
  const install = async (): Promise<void> => note(describeService(await installService(manager)));
  if (options.service) return attempted(install, plannedService(options));
  if ((await serviceStatus(manager)).state !== "not_installed" || !(await manager.isRunning())) return NOTHING;
  const offer = `Agents start rig when they need it; a ${manager.name} service keeps it running from login.`;
  if (options.yes || !atTerminal())
    return { ...NOTHING, remarks: [`${offer} Add one with \`rigctl service install\`.`] };
  return (await confirm(`${offer} Install it?`)) ? attempted(install) : NOTHING;
}

async function attempted(action: () => Promise<void>, onSuccess = NOTHING): Promise<SetupReport> {
  try {
    await action();
    return onSuccess;
  } catch (error) {
    return { changes: [], problems: [problemOf(error)] };
  }
}

function finish(report: SetupReport, { json }: SetupOptions, more: object = {}): void {
  if (report.problems.length > 0) process.exitCode = EXIT.failed;
  const troubles = renderTroubles(report);
  if (json) print(jsonText({ ...report, ...more }));
  else if (troubles) print(`\n${troubles}`);
}
