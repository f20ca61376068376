import { resolve } from "node:path";
import type { Command } from "commander";
import { RigError } from "../../common/errors.ts";
import { visibleLine } from "../../common/visible.ts";
import {
  CloseIdesResponseSchema,
  IdeService,
  ListInstallationsResponseSchema,
  ListTrustedResponseSchema,
  ProvisionResponseSchema,
} from "../../gen/rig/v1/ides_pb.ts";
import { callTool, printResult } from "../call/run.ts";
import { collect, command, EXIT, type JsonOption, jsonOption, UsageError } from "../command.ts";
import { confirm } from "../confirm.ts";
import { caller, connect } from "../daemon.ts";
import { note, presentMessage, print } from "../output.ts";
import { AUTO_LAUNCH_OFF, renderInstallations, renderReports } from "../render/ides.ts";
import { atTerminal, requireTerminal } from "../terminal.ts";

const { method } = IdeService;

interface ProvisionOptions extends JsonOption {
  yes?: boolean;
  dryRun?: boolean;
  undo?: boolean;
  plugin?: string[];
}

interface TrustOptions extends JsonOption {
  revoke?: boolean;
  check?: boolean;
}

export function addIdeCommands(program: Command): void {
  command(program, "ides", "list the installed IDEs, and what each still needs", ["rigctl ides"])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const response = await (await connect()).call(method.listInstallations, { caller: caller() });
      presentMessage(options, ListInstallationsResponseSchema, response, renderInstallations);
    });

  command(program, "open [path]", "open a folder in an IDE, and wait until it answers (default: this folder)", [
    "rigctl open",
    "rigctl open ~/code/shop --ide goland",
  ])
    .option("--ide <id>", "an id from `rigctl ides` (default: rig chooses, and says why)")
    .addOption(jsonOption())
    .action(async (path: string | undefined, options: JsonOption & { ide?: string }) => {
      const input = { path: resolve(path ?? "."), ide: options.ide };
      printResult(await callTool(await connect(), "open_project", input), options);
    });

  command(program, "close [ide-or-project]", "stop the IDEs that rig launched; never one that you started", [
    "rigctl close",
    "rigctl close goland --force",
  ])
    .option("--force", "also if other projects are open in it, and kill it if it does not stop")
    .addOption(jsonOption())
    .action(close);

  command(program, "provision [ide]", "prepare IDEs for agents: MCP server, new windows, trusted folders", [
    "rigctl provision --dry-run",
    "rigctl provision goland --plugin com.jonnyzzz.mcp-steroid --yes",
    "rigctl provision --undo",
  ])
    .option("-y, --yes", "do not ask first")
    .option("--dry-run", "show the diffs and change nothing")
    .option("--undo", "take rig's changes back, and keep yours")
    .option("--plugin <id>", "also install this plugin; may be repeated", collect)
    .addOption(jsonOption())
    .action(provision);

  command(program, "trust [path]", "trust a folder's code, with its worktrees; without a path, list those trusted", [
    "rigctl trust ~/code/shop",
    "rigctl trust --revoke ~/code/shop",
  ])
    .option("--revoke", "stop trusting it, and take back the marks that rig made in IDEs")
    .option("--check", "say whether it is trusted, through rig or in an IDE; exits with 1 if not")
    .addOption(jsonOption())
    .action(trust);

  command(program, "pause", "hold all automatic launches of IDEs", ["rigctl pause"]).action(async () => {
    await (await connect()).call(method.setPaused, { paused: true });
    note("Automatic launches are paused until `rigctl resume`. `rigctl open` and open_project still launch.");
  });

  command(program, "resume", "allow automatic launches again", ["rigctl resume"]).action(async () => {
    const { autoLaunch } = await (await connect()).call(method.setPaused, { paused: false });
    note(autoLaunch ? "Automatic launches are on." : AUTO_LAUNCH_OFF);
  });
}

async function close(given: string | undefined, options: JsonOption & { force?: boolean }): Promise<void> {
  const target = given && /^\.\.?$|\//.test(given) ? resolve(given) : given;
  const response = await (await connect()).call(method.closeIdes, { target, force: options.force });
  presentMessage(options, CloseIdesResponseSchema, response, ({ ides }) => {
    const lines = ides.map(({ product, keptBecause }) =>
      keptBecause ? `Left ${product} running: ${keptBecause}.` : `Stopped ${product}.`,
    );
    return lines.map(visibleLine).join("\n") || "Nothing that rig launched is running.";
  });
  if (response.ides.some(({ keptBecause }) => keptBecause)) process.exitCode = EXIT.failed;
}

async function provision(ide: string | undefined, options: ProvisionOptions): Promise<void> {
  if (options.plugin && (!ide || options.undo)) throw new UsageError("--plugin needs an IDE's id, and no --undo.");
  const daemon = await connect();
  const run = (dryRun: boolean) =>
    daemon.call(method.provision, { ide, dryRun, undo: options.undo, plugins: options.plugin });
  if (!options.dryRun && !options.yes) {
    const { reports } = await run(true);
    if (reports.some(({ steps }) => steps.some(({ state }) => state !== "failed"))) {
      process.stderr.write(`${renderReports(reports, true)}\n`);
      if (!atTerminal() || !(await confirm("Go ahead?"))) {
        throw new RigError("cancelled", "Nothing was changed.", { next: "Add --yes to go ahead without a question." });
      }
    }
  }
  const dryRun = options.dryRun === true;
  const response = await run(dryRun);
  presentMessage(options, ProvisionResponseSchema, response, ({ reports }) => renderReports(reports, dryRun));
  if (response.reports.some(({ failure }) => failure)) process.exitCode = EXIT.failed;
}

async function trust(given: string | undefined, options: TrustOptions): Promise<void> {
  if (options.revoke && options.check) throw new UsageError("Give either --revoke or --check.");
  if (given === "" || (!given && (options.revoke || options.check))) throw new UsageError("Name the folder.");
  const path = given && resolve(given);
  if (!path || options.check) {
    const response = await (await connect()).call(method.listTrusted, { path });
    presentMessage(options, ListTrustedResponseSchema, response, ({ folders, trusted }) =>
      path ? (trusted ? "trusted" : "not trusted") : folders.map(visibleLine).join("\n"),
    );
    if (path && !response.trusted) process.exitCode = EXIT.failed;
    if (!path && response.folders.length === 0)
      note("No folder is trusted through rig. Your choices in IDEs count too.");
  } else if (options.revoke) {
    const response = await (await connect()).call(method.revokeTrust, { path });
    const { reports, stillTrusted } = response;
    note(
      `Revoked ${response.path}.${stillTrusted ? " A folder around it, or your choice in an IDE, still covers it." : ""}`,
    );
    if (reports.length > 0) print(renderReports(reports, false));
    if (reports.some(({ failure }) => failure)) process.exitCode = EXIT.failed;
  } else {
    requireTerminal("trust");
    const granted = await (await connect()).call(method.grantTrust, { path });
    note(
      `Trusted ${granted.path}, with all that is in it and its worktrees. IDEs and language servers may run its code.`,
    );
  }
}
