import { Command } from "commander";
import { VERSION } from "../common/version.ts";
import { addCallCommands } from "./commands/call.ts";
import { addDaemonCommands } from "./commands/daemon.ts";
import { addEndpointCommands } from "./commands/endpoint.ts";
import { addIdeCommands } from "./commands/ides.ts";
import { addLookCommands } from "./commands/look.ts";
import { addOversightCommands } from "./commands/oversight.ts";
import { addRemoteCommands } from "./commands/remote.ts";
import { addSetupCommands } from "./commands/setup.ts";

const GROUPS: [heading: string, add: (program: Command) => void][] = [
  ["Look:", addLookCommands],
  ["Use tools:", addCallCommands],
  ["Set up:", addSetupCommands],
  ["IDEs:", addIdeCommands],
  ["Review:", addOversightCommands],
  ["Other servers and machines:", addEndpointCommands],
  ["Other servers and machines:", addRemoteCommands],
  ["The daemon:", addDaemonCommands],
];

/** Every command. An action imports anything heavy itself, so that no command pays for another. */
export function createProgram(): Command {
  const program = new Command("rigctl")
    .description("Administer rig, which gives every coding agent every IDE on this machine.")
    .version(VERSION)
    .helpCommand(false)
    .exitOverride()
    .showHelpAfterError("Add --help for usage and an example.")
    .addHelpText("after", "\nExample:\n  rigctl call find_references symbol=parseConfig");
  for (const [heading, add] of GROUPS) add(program.commandsGroup(heading));
  return program;
}
