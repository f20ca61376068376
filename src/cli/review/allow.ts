import { resolve } from "node:path";
import type { Command } from "commander";
import {
  type Allowance,
  AllowResponseSchema,
  ListAllowancesResponseSchema,
  OversightService,
  RevokeAllowancesResponseSchema,
} from "../../gen/rig/v1/oversight_pb.ts";
import { command, type JsonOption, jsonOption, UsageError } from "../command.ts";
import { connect } from "../daemon.ts";
import { counted, presentMessage, table } from "../output.ts";
import { requireTerminal } from "../terminal.ts";
import { localTime, parseDuration } from "../time.ts";

const { method } = OversightService;

interface AllowOptions extends JsonOption {
  project?: string;
  agent?: string;
  share?: string;
  for?: string;
  list?: boolean;
  revoke?: string;
}

export function addAllowCommand(program: Command): void {
  command(program, "allow [tool]", "let calls run without review for a time; needs a terminal", [
    "rigctl allow steroid_execute_code --project 'shop@*' --for 10h",
    "rigctl allow --list",
    "rigctl allow --revoke 7c01be",
  ])
    .option("-p, --project <pattern>", "only in these projects, by name or path; * matches any run of characters")
    .option("--agent <pattern>", "only for clients that give this name")
    .option("--share <pattern>", "for the agents of the shares that match now, whose execute calls nothing else covers")
    .option("--for <time>", "how long, such as 30m, 10h or 2d (default: 1h)")
    .option("--list", "list the allowances")
    .option("--revoke <id>", 'end an allowance, or "all"')
    .addOption(jsonOption())
    .action(async (tool: string | undefined, options: AllowOptions) => {
      const { project, agent, share, list, revoke } = options;
      const granting = [tool, project, agent, share, options.for].some((given) => given !== undefined);
      if (granting && (list || revoke !== undefined)) throw new UsageError("--list and --revoke stand alone");
      if (granting) return grant(tool, options);
      const daemon = await connect();
      if (revoke === undefined) {
        const response = await daemon.call(method.listAllowances, {});
        return presentMessage(options, ListAllowancesResponseSchema, response, ({ allowances }) => render(allowances));
      }
      const response = await daemon.call(method.revokeAllowances, { id: revoke === "all" ? undefined : revoke });
      presentMessage(
        options,
        RevokeAllowancesResponseSchema,
        response,
        ({ revoked }) => `Revoked ${counted(revoked.length, "allowance")}.`,
      );
    });
}

async function grant(tool: string | undefined, options: AllowOptions): Promise<void> {
  const { project, agent, share } = options;
  if (!tool) throw new UsageError("name the tool to allow, or '*' for all");
  // An unset shell variable must not widen the allowance to everything.
  if ([project, agent, share].includes("")) throw new UsageError("a pattern cannot be empty; '*' matches all");
  const forMs = parseDuration(options.for ?? "1h");
  if (!forMs) throw new UsageError("--for takes a time such as 30m, 10h or 2d");
  requireTerminal("allow");
  const scope = { tool, project: project && /^\.\.?(\/|$)/.test(project) ? resolve(project) : project, agent, share };
  const response = await (await connect()).call(method.allow, { scope, forMs });
  presentMessage(options, AllowResponseSchema, response, ({ allowance }) => render(allowance ? [allowance] : []));
}

function render(allowances: readonly Allowance[]): string {
  const rows = allowances.map(({ id, scope, expiresAt }) => [
    id,
    scope?.tool ?? "",
    scope?.project || "*",
    scope?.agent || "*",
    scope?.share ?? "",
    localTime(expiresAt),
  ]);
  return rows.length === 0 ? "No allowances." : table(["ID", "TOOL", "PROJECT", "AGENT", "SHARE", "UNTIL"], rows);
}
