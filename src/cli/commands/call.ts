import { resolve } from "node:path";
import type { Command } from "commander";
import { jsonArguments, pairArguments } from "../call/arguments.ts";
import { callTool, prepareOutFolder, printResult, type ResultOptions } from "../call/run.ts";
import { listTools } from "../call/tools.ts";
import { command, type JsonOption, jsonOption, UsageError } from "../command.ts";
import type { DaemonConnection } from "../connection.ts";
import { connect } from "../daemon.ts";
import { present } from "../output.ts";
import { renderTool, renderTools, type ToolView } from "../render/tools.ts";

interface CallFlags extends ResultOptions {
  project?: string;
  args?: string;
}

export function addCallCommands(program: Command): void {
  command(program, "tools [name]", "list the tools, or show one tool's arguments", [
    "rigctl tools",
    "rigctl tools rename_symbol",
  ])
    .addOption(jsonOption())
    .action(async (name: string | undefined, options: JsonOption) => {
      const tools = await listTools(await connect(), name);
      if (name) present(options, tools[0] as ToolView, renderTool);
      else present(options, { tools }, () => renderTools(tools));
    });

  command(program, "call <tool> [key=value...]", "call a tool as an agent would, and wait for its result", [
    "rigctl call find_references symbol=parseConfig",
    "rigctl call vscode_execute_code --project shop code=@script.ts reason='list open editors'",
  ])
    .option("-p, --project <name>", "a project's name or path (default: the one around this folder)")
    .option("--args <json>", "arguments as a JSON object, or @file; key=value pairs are added to them")
    .option("--out <folder>", "where to save images (default: a new temporary folder)")
    .addOption(jsonOption())
    .action(async (tool: string, pairs: string[], options: CallFlags) => {
      const input = jsonArguments(options.args);
      const daemon = await connect();
      if (pairs.length > 0)
        Object.assign(input, pairArguments(pairs, (await schemaOf(daemon, tool, options.project)).properties));
      // An unset shell variable must not send the call to the project around this folder.
      if (options.project === "") throw new UsageError("--project is empty.");
      if (options.project && "project_name" in input) throw new UsageError("Give --project or project_name, not both.");
      if (options.project)
        input.project_name = /^\.\.?(\/|$)/.test(options.project) ? resolve(options.project) : options.project;
      prepareOutFolder(options);
      printResult(await callTool(daemon, tool, input), options);
    });
}

async function schemaOf(daemon: DaemonConnection, tool: string, project?: string): Promise<ToolView["inputSchema"]> {
  return ((await listTools(daemon, tool, project))[0] as ToolView).inputSchema;
}
