import type { Call } from "../model/call.ts";
import type { ToolClass } from "../model/tool.ts";
import type { Subject } from "./scope.ts";

/** JetBrains' router. It takes one shell-like line, `<tool> --name value ...`. */
const ROUTER = "execute_tool";
/** The router also reaches tools that the IDE does not list, and those could be either. */
const UNLISTED: readonly ToolClass[] = ["edit", "execute"];

export function isRouter(tool: string): boolean {
  return tool === ROUTER || tool.endsWith(`__${ROUTER}`);
}

/** The tool that a call of the router names, once for each class that it may have. */
export function routedSubjects({ tool, arguments: input, backend, project, agent }: Call): Subject[] {
  const [name = ""] = /[\w-]+/.exec(String(input.command ?? "").replace(/["'\\]/g, "")) ?? [];
  // Agents know an endpoint's tools by a prefix, and so any of an IDE's that has one of rig's own names.
  const prefix = tool.slice(0, -ROUTER.length) || `${backend?.kind}_`;
  const aliases = [name.toLowerCase(), prefix + name, prefix + name.toLowerCase()];
  const listed = backend?.tools.find(({ definition }) => definition.name === name);
  return (listed ? [listed.class] : UNLISTED).map((each) => ({ tool: name, aliases, class: each, project, agent }));
}
