import { type Command, Option } from "commander";
import { DECISIONS } from "../../common/review/call-log/format.ts";
import { command, jsonOption } from "../command.ts";
import type { LogOptions } from "./run.ts";

export function addLogCommand(program: Command): void {
  command(program, "log [id]", "list the latest calls, or show one in full", [
    "rigctl log --project 'shop*' --class execute --since 10h",
    "rigctl log --follow",
    "rigctl log 3fa9c21",
  ])
    .option("-n, --limit <count>", "how many of the latest matching calls", "50")
    .option("-f, --follow", "go on printing calls as they end; with --json, one a line")
    .option("-p, --project <pattern>", "only this project; in all patterns * matches any run of characters")
    .option("--agent <pattern>", "only clients that gave this name")
    .option("--share <pattern>", "only the agents of this share")
    .option("--backend <pattern>", "only this backend")
    .option("--tool <pattern>", "only this tool")
    .addOption(new Option("--class <class>", "only tools of this class").choices(["read", "edit", "execute"]))
    .addOption(new Option("--decision <decision>", "only calls with this decision").choices(DECISIONS))
    .option("--outcome <pattern>", "only this outcome: ok, tool_error or an error code")
    .option("--failed", "only calls whose outcome is not ok")
    .option("--since <time>", "only calls that ended since then: 10h, 2027-01-31 or '2027-01-31 18:00'")
    .option("--out <folder>", "where to save one call's images (default: a new temporary folder)")
    .addOption(jsonOption())
    .action(async (id: string | undefined, options: LogOptions) => {
      const { listCalls, showCall } = await import("./run.ts");
      await (id === undefined ? listCalls(options) : showCall(id, options));
    });
}
