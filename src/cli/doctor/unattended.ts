import type { Problem } from "../../common/problem.ts";
import { readConfig } from "../../config/file.ts";
import type { Config } from "../../config/schema.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import { IdeService } from "../../gen/rig/v1/ides_pb.ts";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import type { DaemonConnection } from "../connection.ts";
import { counted, shortPath } from "../output.ts";
import { asProblemsIf, type Finding } from "./finding.ts";
import { listInstallations } from "./ides.ts";
import { currentProject } from "./languages.ts";

/** What would make an agent in this folder wait for a person. That is the default, and so a problem only on request. */
export async function checkUnattended(daemon: DaemonConnection, isWanted: boolean): Promise<Finding> {
  const project = await currentProject(daemon);
  const [{ installations, paused, autoLaunch }, { trusted }, { allowances }, waiting, questions] = await Promise.all([
    listInstallations(daemon),
    daemon.call(IdeService.method.listTrusted, { path: project?.path }),
    daemon.call(OversightService.method.listAllowances, {}),
    waitingReviews(daemon),
    idesOwnQuestions(daemon),
  ]);
  const asking = askingParts(readConfig().policy, trusted);
  const hasIde = installations.length > 0;
  const stalls = [
    waiting > 0 && {
      code: "review_waiting",
      message: `Waiting for your review: ${counted(waiting, "call")}.`,
      mend: "Run `rigctl review`.",
    },
    asking !== "" &&
      allowances.length === 0 && {
        code: "policy_asks",
        message: `Some calls wait for your review, by the policy's ${asking}.`,
        mend: `For one night, run \`rigctl allow '*' --project '${project?.projectName ?? "NAME"}' --for 10h\`.`,
      },
    ...questions,
    hasIde &&
      project?.path &&
      !trusted && {
        code: "untrusted",
        message: `${shortPath(project.path)} is not trusted, so an IDE that opens it may stop at a dialog.`,
        mend: "Run `rigctl trust .` in that folder.",
      },
    hasIde &&
      (paused || !autoLaunch) && {
        code: "launches_held",
        message: "rig launches no IDE by itself now, so one that crashes stays down.",
        mend: autoLaunch ? "Run `rigctl resume`." : "Set ides.autoLaunch to true in config.json.",
      },
  ].filter((stall) => typeof stall === "object");
  const covered = allowances.map(({ scope, expiresAt }) => ({
    code: "allowance",
    message: `Calls of ${scope?.tool || "*"} in ${scope?.project || "*"} skip review until ${expiresAt}.`,
    mend: "Check that this covers the run.",
  }));
  const { problems, notes = [] } = asProblemsIf(isWanted, stalls);
  const summary = stalls.length === 0 ? "found nothing that would wait for you" : "an agent may have to wait for you";
  return { summary, problems, notes: [...notes, ...covered] };
}

/** Such as "rule 2 and preset always_ask". Empty if nothing asks. */
function askingParts({ preset, rules }: Config["policy"], trusted: boolean): string {
  const presetAsks = preset === "always_ask" || (preset === "trusted" && !trusted);
  const asking = rules.flatMap(({ action }, index) => (action === "ask" ? [`rule ${index + 1}`] : []));
  return [...asking, ...(presetAsks ? [`preset ${preset}`] : [])].join(" and ");
}

async function waitingReviews(daemon: DaemonConnection): Promise<number> {
  let count = 0;
  for await (const { event } of daemon.stream(OversightService.method.watchReviews, {})) {
    if (event.case === "synced") break;
    if (event.case === "added") count++;
  }
  return count;
}

async function idesOwnQuestions(daemon: DaemonConnection): Promise<Problem[]> {
  const { backends } = await daemon.call(DaemonService.method.status, {});
  const questions: Problem[] = [];
  for (const { name, product } of backends.filter(({ kind }) => kind === "jetbrains")) {
    const { tools } = await daemon.call(OversightService.method.listBackendTools, { backend: name });
    const asking = tools.filter(({ asksItself }) => asksItself).map((tool) => tool.name);
    if (asking.length === 0) continue;
    questions.push({
      code: "ide_asks",
      message: `${product} opens a dialog, with no time limit, before ${asking.join(" and ")}.`,
      mend: "To run those unasked, switch brave mode on in the IDE's MCP Server settings. rig never does.",
    });
  }
  return questions;
}
