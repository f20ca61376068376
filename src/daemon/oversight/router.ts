import type { Call } from "../model/call.ts";
import type { RouterTool } from "../model/ide-traits.ts";
import type { ToolClass } from "../model/tool.ts";
import type { Subject } from "./scope.ts";

/** A router also reaches tools that the IDE does not list, and those could be either. */
const UNLISTED: readonly ToolClass[] = ["edit", "execute"];

/** Also behind an endpoint's prefix. */
export function routerNamed(routers: readonly RouterTool[], tool: string): RouterTool | undefined {
  return routers.find(({ name }) => tool === name || tool.endsWith(`__${name}`));
}

/** The tool that a call of a router names, once for each class that it may have. */
export function routedSubjects(
  router: RouterTool,
  { tool, arguments: input, backend, project, agent }: Call,
): Subject[] {
  const name = router.targetOf(input);
  // Agents know an endpoint's tools by a prefix, and so any of an IDE's that has one of rig's own names.
  const prefix = tool.slice(0, -router.name.length) || `${backend?.kind}_`;
  const aliases = [name.toLowerCase(), prefix + name, prefix + name.toLowerCase()];
  const listed = backend?.tools.find(({ definition }) => definition.name === name);
  return (listed ? [listed.class] : UNLISTED).map((each) => ({ tool: name, aliases, class: each, project, agent }));
}
