import type { Command } from "commander";
import { command } from "../command.ts";
import { type Reached, reach } from "../daemon.ts";
import { note } from "../output.ts";
import { restart, stop } from "../stop.ts";

export function addDaemonCommands(program: Command): void {
  const running = ({ info }: Reached): void => note(`rigd ${info.version} is running (pid ${info.pid}).`);

  command(program, "start", "start the daemon, unless it runs", ["rigctl start"]).action(async () =>
    running(await reach()),
  );

  command(program, "stop", "stop the daemon, even one that hangs; running agents do not start it again", [
    "rigctl stop",
  ]).action(async () => note((await stop()) ? "rigd has stopped." : "rigd was not running."));

  command(program, "restart", "restart the daemon, even one that hangs; agents stay connected", [
    "rigctl restart",
  ]).action(async () => running(await restart()));
}
