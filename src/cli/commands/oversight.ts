import type { Command } from "commander";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import { command, type JsonOption, jsonOption } from "../command.ts";
import { reachIfRunning, reachRunning } from "../daemon.ts";
import { note, present } from "../output.ts";
import { addAllowCommand } from "../review/allow.ts";
import { describeCall, renderWaiting } from "../review/render.ts";
import { listWaiting } from "../review/waiting.ts";
import { requireTerminal } from "../terminal.ts";

const { method } = OversightService;

export function addOversightCommands(program: Command): void {
  command(program, "review", "approve, edit or reject the calls that wait for you", [
    "rigctl review",
    "rigctl review --json",
  ])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const running = await reachIfRunning();
      const reviews = running ? await listWaiting(running.daemon) : [];
      present(options, { reviews }, () => renderWaiting(reviews));
    });

  command(program, "approve <id>", "let a waiting call run; needs a terminal", ["rigctl approve 3fa9c21"]).action(
    async (id: string) => {
      requireTerminal("approve");
      const { review } = await (await reachRunning()).daemon.call(method.approve, { answer: { id } });
      if (review) note(`Approved ${describeCall(review)}.`);
    },
  );

  command(program, "reject <id> [message...]", "refuse a waiting call, with a message for its agent", [
    "rigctl reject 3fa9c21 use the rename tool instead",
  ])
    .option("-m, --message <text>", "the message, as an option")
    .action(async (id: string, words: string[], options: { message?: string }) => {
      const request = { answer: { id }, message: [options.message ?? [], words].flat().join(" ") };
      const { review } = await (await reachRunning()).daemon.call(method.reject, request);
      if (review) note(`Rejected ${describeCall(review)}.`);
    });

  addAllowCommand(program);
}
