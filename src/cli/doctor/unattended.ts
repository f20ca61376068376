import { currentFolder } from "../../common/paths.ts";
import type { Problem } from "../../common/problem.ts";
import { readConfig } from "../../config/file.ts";
import { IdeService } from "../../gen/rig/v1/ides_pb.ts";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import type { Connection } from "../connection.ts";
import { counted, shortPath } from "../output.ts";
import { asProblemsIf, type Finding } from "./finding.ts";
import { listInstallations } from "./ides.ts";

const ALLOW = "For one night, run `rigctl allow '*' --project NAME --for 10h`.";

/** What would make an agent in this folder wait for a person. That is the default, and so a problem only on request. */
export async function checkUnattended(daemon: Connection, isWanted: boolean): Promise<Finding> {
  const { policy } = readConfig();
  const folder = currentFolder();
  const [{ installations, paused, autoLaunch }, { trusted }, { allowances }, waiting] = await Promise.all([
    listInstallations(daemon),
    daemon.call(IdeService.method.listTrusted, { path: folder }),
    daemon.call(OversightService.method.listAllowances, {}),
    waitingReviews(daemon),
  ]);
  const stalls: Problem[] = [];
  const stall = (applies: boolean, code: string, message: string, mend: string): void => {
    if (applies) stalls.push({ code, message, mend });
  };
  const hasIde = installations.length > 0;
  const presetAsks = policy.preset === "always_ask" || (policy.preset === "trusted" && !trusted);
  const asking = policy.rules.flatMap(({ action }, index) => (action === "ask" ? [index + 1] : []));
  stall(waiting > 0, "review_waiting", `Waiting for your review: ${counted(waiting, "call")}.`, "Run `rigctl review`.");
  stall(
    allowances.length === 0 && presetAsks,
    "policy_asks",
    `With the preset ${policy.preset}, scripts and commands wait for your review.`,
    ALLOW,
  );
  stall(
    allowances.length === 0 && asking.length > 0,
    "policy_asks",
    `Calls that match policy rule ${asking.join(" or ")} wait for your review.`,
    ALLOW,
  );
  stall(
    hasIde && !trusted,
    "untrusted",
    `${shortPath(folder)} is not trusted, so an IDE that opens it stops at a dialog.`,
    "In the project's folder, run `rigctl trust .`.",
  );
  stall(paused, "launches_paused", "Launches are paused, so a crashed IDE stays down.", "Run `rigctl resume`.");
  stall(
    hasIde && !autoLaunch,
    "launches_off",
    "rig launches no IDE by itself, so a crashed one stays down.",
    "Set ides.autoLaunch to true in config.json.",
  );
  const summary = stalls.length === 0 ? "nothing would wait for you" : "an agent may have to wait for you";
  const covered = allowances.map(({ scope, expiresAt }) => ({
    code: "allowance",
    message: `Only calls of ${scope?.tool || "*"} in ${scope?.project || "*"} skip review, until ${expiresAt}.`,
    mend: "Check that this covers the run.",
  }));
  const { problems, notes = [] } = asProblemsIf(isWanted, stalls);
  return { summary, problems, notes: [...notes, ...covered] };
}

async function waitingReviews(daemon: Connection): Promise<number> {
  let count = 0;
  for await (const { event } of daemon.stream(OversightService.method.watchReviews, {})) {
    if (event.case === "synced") break;
    if (event.case === "added") count++;
  }
  return count;
}
