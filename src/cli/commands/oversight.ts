import type { Command } from "commander";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import { command, type JsonOption, jsonOption } from "../command.ts";
import { reachIfRunning, reachRunning } from "../daemon.ts";
import { addLogCommand } from "../log/command.ts";
import { note, present } from "../output.ts";
import { addAllowCommand } from "../review/allow.ts";
import { backendGoneNotice, describeCall, renderWaiting } from "../review/render.ts";
import { listWaiting } from "../review/waiting.ts";
import { atTerminal, requireTerminal } from "../terminal.ts";
import type { PageOptions } from "../ui/run.ts";

const { method } = OversightService;

export function addOversightCommands(program: Command): void {
  command(program, "review", "approve, edit or reject the calls that wait for you", [
    "rigctl review",
    "rigctl review --json",
  ])
    .option("--once", "end when no call is left, instead of watching for more")
    .option("--list", "print what waits, and ask nothing; the default without a terminal")
    .addOption(jsonOption())
    .action(async (options: JsonOption & { once?: boolean; list?: boolean }) => {
      if (!options.json && !options.list && atTerminal() && process.stdout.isTTY) {
        return (await import("../review/session.ts")).reviewAtTerminal(options.once === true);
      }
      const running = await reachIfRunning();
      const reviews = running ? await listWaiting(running.daemon) : [];
      present(options, { reviews }, () => renderWaiting(reviews));
    });

  command(program, "approve <id>", "let a waiting call run; needs a terminal", ["rigctl approve 3fa9c21"]).action(
    async (id: string) => {
      requireTerminal("approve");
      const { review } = await (await reachRunning()).daemon.call(method.approve, { answer: { id } });
      if (review) note(`Approved ${describeCall(review)}.`);
      if (review?.backendGone) note(backendGoneNotice(review));
    },
  );

  command(program, "reject <id> [message...]", "refuse a waiting call, with a message for its agent", [
    "rigctl reject 3fa9c21 use the rename tool instead",
  ])
    .option("-m, --message <text>", "the message, as an option")
    .action(async (id: string, words: string[], options: { message?: string }) => {
      const request = {
        answer: { id, by: atTerminal() ? "terminal" : "command" },
        message: [options.message ?? [], words].flat().join(" "),
      };
      const { review } = await (await reachRunning()).daemon.call(method.reject, request);
      if (review) note(`Rejected ${describeCall(review)}.`);
    });

  addAllowCommand(program);
  addLogCommand(program);

  command(program, "ui", "serve a page with the review queue, the log, agents and IDEs", ["rigctl ui --open"])
    .option("--port <number>", "the port on 127.0.0.1 (default: any free one)")
    .option("--open", "open the page in your browser")
    .action(async (options: PageOptions) => (await import("../ui/run.ts")).servePage(options));
}
