import { matchesWildcard } from "../../common/wildcard.ts";
import type { Entry } from "../catalog/entries.ts";

// A share offers a tool only if it is named here, or by the user. What an unknown tool's arguments reach is unknown.

const OWN = new Set([
  ...["list_projects", "open_project", "search_ide_tools", "call_ide_tool", "wait_for_job", "cancel_job"],
  ...["find_definition", "find_references", "find_implementations", "describe_symbol", "call_hierarchy"],
  ...["find_symbol", "outline", "diagnostics", "list_code_actions", "rename_symbol", "apply_code_action"],
  "format_file",
]);

/**
 * IDEs' tools that take no file and show none. Nothing keeps an IDE from following an import out of the share, or a
 * link that the agent makes after rig has checked the path.
 */
const STAY_INSIDE = new Set([
  ...["get_project_modules", "get_project_dependencies", "get_run_configurations"],
  ...["vscode_list_commands", "vscode_recipes"],
]);

/** IDEs' tools that run code on the host. A build is one, since the agent can write the build script. */
export const RUN_CODE = new Set([
  ...["build_project", "execute_run_configuration", "execute_terminal_command", "execute_tool"],
  ...["steroid_execute_code", "vscode_execute_code", "vscode_run_command"],
]);

/** No pattern of the user's admits a tool that is about windows or about other projects. */
const NEVER = /window|screenshot|(^|_)input$|(list|open|close)_project|project_status/;

export function isOffered({ definition: { name }, own, sources }: Entry, patterns: readonly string[] = []): boolean {
  if (own) return OWN.has(name);
  if (!sources.some(({ kind, toolPrefix }) => kind !== "remote" && !toolPrefix) || NEVER.test(name)) return false;
  if (sources.some(({ toolPrefix }) => toolPrefix)) return false;
  return STAY_INSIDE.has(name) || RUN_CODE.has(name) || patterns.some((pattern) => matchesWildcard(pattern, name));
}
