import { matchesWildcard } from "../../common/wildcard.ts";
import type { CatalogEntry } from "../catalog/entries.ts";
import type { IdeTraits } from "../model/ide-traits.ts";

// A share offers a tool only if it is named here, by its IDE's family, or by the user. Nothing keeps an IDE from
// following an import out of the share, or a link that the agent makes after rig has checked the path.

const OWN = new Set([
  ...["list_projects", "open_project", "search_ide_tools", "call_ide_tool", "wait_for_job", "cancel_job"],
  ...["find_definition", "find_references", "find_implementations", "describe_symbol", "call_hierarchy"],
  ...["find_symbol", "outline", "diagnostics", "list_code_actions", "rename_symbol", "apply_code_action"],
  "format_file",
]);

/** No pattern of the user's admits a tool that is about windows or about other projects. */
const NEVER = /window|screenshot|(^|_)input$|(list|open|close)_project|project_status/;

export function isOffered(
  { definition: { name }, own, sources }: CatalogEntry,
  traits: IdeTraits,
  patterns: readonly string[] = [],
): boolean {
  if (own) return OWN.has(name);
  if (!sources.some(({ kind, toolPrefix }) => kind !== "remote" && !toolPrefix) || NEVER.test(name)) return false;
  if (sources.some(({ toolPrefix }) => toolPrefix)) return false;
  return (
    traits.shareableTools.includes(name) ||
    traits.codeRunningTools.includes(name) ||
    patterns.some((pattern) => matchesWildcard(pattern, name))
  );
}
