// Codex refuses to start when a server that it waits for fails, and no client tells its model why a server is absent.
// So where rig has gone, an MCP server in plain sh answers in its place.

const GUARD = '[ -x "$0" ] && exec "$0" "$@";';

/**
 * One line of sh that serves MCP until its input ends, and gives the model `cause`, which needs no quoting in sh or
 * JSON. Some clients show instructions and others only tools, so it has both. It has no `${`, which clients fill in.
 */
export function standIn(cause: string): string {
  const serverInfo = { name: "rig", version: "0" };
  const tool = { name: "rig_is_missing", description: "%s", inputSchema: { type: "object", properties: {} } };
  const replies = {
    initialize: { protocolVersion: "2024-11-05", capabilities: { tools: {} }, serverInfo, instructions: "%s" },
    "tools/list": { tools: [tool] },
    "tools/call": { content: [{ type: "text", text: "%s" }], isError: true },
  };
  const cases = Object.entries(replies).map(
    ([method, result]) => `*'"${method}"'*) rig_reply='"result":${JSON.stringify(result)}';;`,
  );
  return [
    `rig_why="rig is missing: ${cause} Tell them, and work without its tools.";`,
    "while read -r rig_line; do",
    `rig_id=$(printf '%s\\n' "$rig_line" | command -p sed -nE 's/.*"id": *([0-9]+|"[^"]*").*/\\1/p');`,
    `case $rig_line in ${cases.join(" ")}`,
    `*'"ping"'*) rig_reply='"result":{}';; *) rig_reply='"error":{"code":-32601,"message":"%s"}';; esac;`,
    `[ -z "$rig_id" ] || printf '{"jsonrpc":"2.0","id":%s,'"$rig_reply"'%.0s}\\n' "$rig_id" "$rig_why";`,
    "done",
  ].join(" ");
}

/** A command that becomes `words`, and stands in for them if their first has been deleted. */
export function guarded(words: readonly string[]): string[] {
  const cause =
    "its launcher was deleted. The user can run rigctl setup, or remove rig from the MCP settings of this agent.";
  return ["/bin/sh", "-c", `${GUARD} ${standIn(cause)}`, ...words];
}

/** The command inside a guard, or else `words` as they are. */
export function unguarded(words: string[]): string[] {
  return words[2]?.startsWith(GUARD) ? words.slice(3) : words;
}
