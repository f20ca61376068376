import { closeSync, rmSync } from "node:fs";
import { messageOf, RigError } from "../common/errors.ts";
import { daemonLogFile } from "../common/home.ts";
import { VERSION } from "../common/version.ts";
import { READY_FD, startClaim } from "../common/wire/start-daemon.ts";
import { claimSockets } from "./lifecycle/sockets.ts";
import { claimOrTakeOver } from "./lifecycle/take-over.ts";

/** EX_TEMPFAIL: tells a service manager to start the daemon again, which is then the upgraded one. */
const EXIT_RESTART = 75;

const USAGE = `Usage: rigd [--version] [--help]

Runs rig's daemon in the foreground, taking over from one that an agent started.
You need not run this: agents and rigctl start the daemon when they need it.

Example:
  RIG_HOME=/tmp/try-rig rigd
`;

async function run(autoStarted: boolean): Promise<number> {
  const sockets = await (autoStarted ? claimSockets() : claimOrTakeOver());
  if (!sockets) return 0;
  // Loaded only by the winner of a start race.
  const { serve } = await import("./wiring/serve.ts");
  process.chdir("/");
  const { stopped } = serve(sockets, autoStarted);
  rmSync(startClaim(), { force: true });
  if (autoStarted) closeSync(READY_FD);
  else process.stderr.write(`rigd ${VERSION} is running. Its log is ${daemonLogFile()}\n`);
  return (await stopped).again ? EXIT_RESTART : 0;
}

function fail(error: unknown): never {
  process.stderr.write(`rigd: ${messageOf(error)} ${error instanceof RigError ? error.next : ""}\n`);
  process.exit(1);
}

const option = process.argv.slice(2).join(" ");
if (option === "" || option === "--auto") run(option === "--auto").then(process.exit, fail);
else if (option === "--version") process.stdout.write(`${VERSION}\n`);
else if (option === "--help" || option === "-h") process.stdout.write(USAGE);
else {
  process.stderr.write(USAGE);
  process.exitCode = 2;
}
