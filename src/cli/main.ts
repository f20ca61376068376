import { CommanderError } from "commander";
import { errnoOf, messageOf, RigError } from "../common/errors.ts";
import { EXIT, UsageError } from "./command.ts";
import { note } from "./output.ts";
import { createProgram } from "./program.ts";

function report(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  if (error instanceof RigError) {
    note(`Error [${error.code}]: ${error.message}\n${error.next}`);
    return error.code === "daemon_unavailable" ? EXIT.daemonDown : EXIT.failed;
  }
  note(`error: ${messageOf(error)}`);
  return error instanceof UsageError ? EXIT.usage : EXIT.failed;
}

async function main(): Promise<void> {
  // The reader of a pipe, such as head, has seen enough.
  process.stdout.on("error", (error) => process.exit(errnoOf(error) === "EPIPE" ? EXIT.done : EXIT.failed));
  try {
    await createProgram().parseAsync();
  } catch (error) {
    process.exitCode = report(error);
  }
  process.stdout.write("", () => process.stderr.write("", () => process.exit()));
}

main();
