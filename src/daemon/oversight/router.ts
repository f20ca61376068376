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

/** The tools that a call of the router names, under every name that a rule could know them by. */
export function routedSubjects({ tool, arguments: input, backend, project, agent }: Call): Subject[] {
  const line = String(input.command ?? "").replace(/["'\\]/g, "");
  const [first = ""] = /[\w-]+/.exec(line) ?? [];
  // A line for the router can hold another, so then any word may be a tool.
  const words = first.toLowerCase() === ROUTER ? (line.match(/(?<![\w-])\w[\w-]*/g) ?? []) : [first];
  const prefix = tool.slice(0, -ROUTER.length) || `${backend?.kind ?? "jetbrains"}_`;
  const listed = new Map(backend?.tools.map((each) => [each.definition.name, each.class]));
  return [...new Set(words.flatMap((word) => [word, word.toLowerCase()]))].flatMap((name) => {
    const known = listed.get(name);
    // Before the backend is chosen only the name is certain; the call is judged again once it is.
    const classes = known ? [known] : backend ? UNLISTED : [undefined];
    return classes.flatMap((each) =>
      [name, prefix + name].map((alias) => ({ tool: alias, class: each, project, agent })),
    );
  });
}
