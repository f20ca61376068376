import { readdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { inPackage } from "../../common/package.ts";
import { ListSharesResponseSchema, type Share, ShareSchema, ShareService } from "../../gen/rig/v1/remotes_pb.ts";
import { collect, command, type JsonOption, jsonOption, UsageError } from "../command.ts";
import { caller, connect } from "../daemon.ts";
import { note, presentMessage, shortPath, stateCell, table } from "../output.ts";
import { commandEntry } from "../remote/command-entry.ts";

const { method } = ShareService;

interface ShareOptions extends JsonOption {
  as?: string;
  socket?: string;
  name?: string;
  readOnly?: boolean;
  tool?: string[];
  command?: boolean;
}

const EXAMPLES: [string, ...string[]] = [
  "rigctl share shop --as /workspace --socket ~/sockets/shop/rig.sock",
  "rigctl share . --as /workspace --command -- docker exec -i dev node /opt/rig-mcp.cjs --listen /tmp/rig.sock",
];

export function addShareCommands(program: Command): void {
  const group = command(program, "share", "give a container or another machine one project", EXAMPLES);
  group.addHelpText("after", "\nFor --as, --socket and the other options, run `rigctl share add --help`.");

  command(group, "add <project> [command...]", 'share a project, by name or folder; "add" may be left out', EXAMPLES, {
    isDefault: true,
  })
    .option("--as <path>", "the project's folder as the agent there knows it (default: the same path)")
    .option("--socket <path>", "where to listen (default: in a folder of its own in rig's home)")
    .option("--command", "in place of a socket, run what follows --; it must lead to `rig-mcp --listen PATH`")
    .option("--name <name>", "the share's name (default: the folder's)")
    .option("--read-only", "refuse every tool that edits or executes")
    .option("--tool <pattern>", "also offer IDE tools that rig cannot vouch for; may be repeated", collect)
    .addOption(jsonOption())
    .action(add);

  command(group, "list", "list the shares and their state", ["rigctl share list"])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const response = await (await connect()).call(method.listShares, {});
      presentMessage(options, ListSharesResponseSchema, response, ({ shares }) => renderShares(shares));
    });

  command(group, "remove <name>", "end a share, and cut off its agents", ["rigctl share remove shop"]).action(
    async (name: string) => {
      await (await connect()).call(method.removeShare, { name });
      note(`Removed ${name}.`);
    },
  );
}

async function add(given: string, [first, ...rest]: string[], options: ShareOptions): Promise<void> {
  if (Boolean(options.command) !== (first !== undefined)) {
    throw new UsageError("Give one project. A command goes last, as in --command -- docker exec -i ...");
  }
  const { name, as, socket, readOnly, tool: tools } = options;
  const way = first === undefined ? {} : commandEntry([first, ...rest]);
  const shareJson = JSON.stringify({ name, as, socket: socket && resolve(socket), ...way, readOnly, tools });
  const project = /^\.\.?$|\//.test(given) ? resolve(given) : given;
  const { share } = await (await connect()).call(method.addShare, { caller: caller(), project, shareJson });
  if (!share) return;
  presentMessage(options, ShareSchema, share, () => renderShares([share]));
  const shim = `The shim is one file that needs only Node: ${inPackage("dist", "rig-mcp.cjs")}`;
  const reach = share.socket ? howToReach(dirname(share.socket)) : "rig runs the command again whenever it ends.";
  note(`${reach}\nThere, the agent's MCP server is \`rig-mcp --socket PATH\`. ${shim}`);
}

function howToReach(folder: string): string {
  return readdirSync(folder).length === 1
    ? `Mount ${folder} (the folder, since the socket is made anew at each start), or forward the socket with ssh -R.`
    : `Forward the socket with ssh -R. Do not mount ${folder}, which holds more; for a container, share without --socket.`;
}

function renderShares(shares: readonly Share[]): string {
  const rows = shares.map((share) => [
    share.readOnly ? `${share.name} (read-only)` : share.name,
    ...[shortPath(share.path), share.as, share.command || shortPath(share.socket)],
    ...[stateCell(share.state), share.agents, share.failure],
  ]);
  return rows.length === 0
    ? "No shares."
    : table(["NAME", "PATH", "AS", "THROUGH", "STATE", "AGENTS", "FAILURE"], rows);
}
