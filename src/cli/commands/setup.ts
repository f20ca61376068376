import { Argument, type Command, Option } from "commander";
import { command, EXIT, type JsonOption, jsonOption, UsageError } from "../command.ts";
import { SCRIPTS, type Shell } from "../completion/scripts.ts";
import type { DoctorOptions } from "../doctor/doctor.ts";
import { note, present, print } from "../output.ts";
import type { SetupOptions } from "../setup/run.ts";

export function addSetupCommands(program: Command): void {
  command(program, "setup [agents...]", "register rig with your agents, install its skill and prepare your IDEs", [
    "rigctl setup",
    "rigctl setup claude codex --dry-run",
    "rigctl setup --undo --yes",
  ])
    .option("-y, --yes", "make the changes without asking")
    .option("--dry-run", "show the changes, with each entry's keys, and make none")
    .option("--undo", "take back all that setup, provision and service install did")
    .addOption(new Option("--service", "also install the service").conflicts("undo"))
    .addOption(new Option("--renew", "the daemon runs this after an upgrade").conflicts(["undo", "dryRun"]).hideHelp())
    .option("--no-ides", "leave the IDEs' settings alone")
    .addOption(jsonOption())
    .action(async (agents: string[], options: SetupOptions) => {
      if (options.undo && agents.length > 0) throw new UsageError("--undo covers every agent, and takes no names.");
      if (options.json && !options.yes && !options.dryRun) throw new UsageError("--json needs --yes or --dry-run.");
      const { renew, setUp, undoSetup } = await import("../setup/run.ts");
      if (options.renew) return renew(options);
      await (options.undo ? undoSetup(options) : setUp(agents, options));
    });

  command(program, "doctor", "name each problem with its mend; exits with 1 if there is one", [
    "rigctl doctor",
    "rigctl doctor --unattended",
  ])
    .option("--unattended", "count whatever would make an agent wait for you as a problem")
    .addOption(jsonOption())
    .action(async (options: DoctorOptions & JsonOption) => {
      const { examine, renderExamination } = await import("../doctor/doctor.ts");
      const examination = await examine(options);
      present(options, examination, renderExamination);
      if (examination.checks.some(({ problems }) => problems.length > 0)) process.exitCode = EXIT.failed;
    });

  addServiceCommands(
    command(program, "service", "keep the daemon running under systemd or launchd", ["rigctl service install"]),
  );

  command(program, "completion", "print the script that completes rigctl in a shell", [
    "source <(rigctl completion bash)",
    "rigctl completion fish > ~/.config/fish/completions/rigctl.fish",
  ])
    .addArgument(new Argument("<shell>", "the shell to complete in").choices(Object.keys(SCRIPTS)))
    .addOption(new Option("--line <text>", "print what may follow this command line").hideHelp())
    .action(async (shell: Shell, { line }: { line?: string }) => {
      if (line === undefined) return print(SCRIPTS[shell]);
      const { completions } = await import("../completion/complete.ts");
      print((await completions(program, line)).join("\n"));
    });
}

function addServiceCommands(group: Command): void {
  const load = () => import("../service/service.ts");

  command(group, "install", "start the daemon now and at each login; agents stay connected", [
    "rigctl service install",
  ]).action(async () => {
    const { describeService, installService, serviceManager } = await load();
    note(describeService(await installService(serviceManager())));
  });

  command(group, "uninstall", "stop and remove the service; IDEs keep running", ["rigctl service uninstall"]).action(
    async () => {
      const { describeService, serviceManager, serviceStatus, uninstallService } = await load();
      await uninstallService(serviceManager());
      const status = await serviceStatus(serviceManager());
      const leftOver = `The service is stopped. rig did not write ${status.file}, and has left it.`;
      note(status.state === "not_installed" ? describeService(status) : leftOver);
    },
  );

  command(group, "status", "say whether the service runs; exits with 1 if not", ["rigctl service status"])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const { describeService, serviceManager, serviceStatus } = await load();
      const status = await serviceStatus(serviceManager());
      present(options, status, describeService);
      if (!status.pid) process.exitCode = EXIT.failed;
    });
}
