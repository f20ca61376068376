export interface Options {
  readOnly: boolean;
  tools?: string[];
  socket?: string;
  listen?: string;
  link: boolean;
}

export const USAGE = `Usage: rig-mcp [options]

The MCP server that an agent spawns. It speaks on stdin and stdout, and starts rig's daemon if none runs.

Options:
  --read-only      refuse every tool that edits or executes
  --tools NAMES    list only these tools; comma-separated, * matches anything
  --socket PATH    use this socket, such as a share's, and never start a daemon
  --listen PATH    offer a share on this socket; the command of \`rigctl share\` passes this
  --link           serve another rig; \`rigctl remote add\` passes this
  --version        print the version
  --help           print this text

Example:
  claude mcp add --scope user rig -- rig-mcp --tools 'find_*,diagnostics'
`;

/** Throws for wrong usage. */
export function parseOptions(args: string[]): Options | "help" | "version" {
  // The usual start has no arguments, and should not pay for loading the parser.
  if (args.length === 0) return { readOnly: false, link: false };
  const { values } = process.getBuiltinModule("node:util").parseArgs({
    args,
    options: {
      "read-only": { type: "boolean" },
      tools: { type: "string" },
      socket: { type: "string" },
      listen: { type: "string" },
      link: { type: "boolean" },
      version: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return "help";
  if (values.version) return "version";
  // An unset variable in `--socket "$S"` must not get the agent a whole daemon in place of a share.
  if (values.socket === "" || values.listen === "") throw new Error("the socket's path is empty");
  if (values.listen && Object.keys(values).length > 1) throw new Error("--listen takes no other option");
  return {
    readOnly: values["read-only"] === true,
    tools: values.tools?.split(",").map((pattern) => pattern.trim()),
    socket: values.socket,
    listen: values.listen,
    link: values.link === true,
  };
}
