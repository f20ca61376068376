import { once } from "node:events";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { ListRemotesResponseSchema, RemoteService } from "../../gen/rig/v1/remotes_pb.ts";
import { collect, command, type JsonOption, jsonOption, UsageError } from "../command.ts";
import { caller, connect } from "../daemon.ts";
import { counted, note, present, presentMessage, stateCell, table } from "../output.ts";
import { commandEntry } from "../remote/command-entry.ts";
import { addShareCommands } from "./share.ts";

const { method } = RemoteService;

interface RemoteOptions {
  command?: boolean;
  bin?: string;
  map?: string[];
  check: boolean;
}

interface AdvertiseOptions {
  name?: string;
  sshPort: number;
  untilInputEnds?: boolean;
}

export function addRemoteCommands(program: Command): void {
  const group = command(program, "remote", "use the projects and IDEs of other machines", [
    "rigctl remote add box me@build.example.com",
  ]);

  command(group, "add <name> <ssh-destination...>", "check the link to another machine's rig, and add it", [
    "rigctl remote add box me@build.example.com",
    "rigctl remote add box build --bin /home/me/.nvm/versions/node/v22.11.0/bin",
    "rigctl remote add dev --map ~/shop=/workspace --command -- docker exec -i dev rig-mcp --link",
  ])
    .option("--bin <folders>", "where rig-mcp and node are on the remote, if not on the PATH of an ssh command")
    .option("--map <local=remote>", "a folder that both machines see, under different paths; may be repeated", collect)
    .option("--command", "what follows -- is a command to run in place of ssh")
    .option("--no-check", "add it even if it cannot be reached now")
    .action(add);

  command(group, "list", "list the remotes and their state", ["rigctl remote list"])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const response = await (await connect()).call(method.listRemotes, { caller: caller() });
      presentMessage(options, ListRemotesResponseSchema, response, ({ remotes }) => {
        const rows = remotes.map((each) => [
          ...[each.name, each.address, stateCell(each.state)],
          ...[each.version, each.projects, each.failure],
        ]);
        const header = ["NAME", "ADDRESS", "STATE", "VERSION", "PROJECTS", "FAILURE"];
        return rows.length === 0 ? "No remotes." : table(header, rows);
      });
    });

  command(group, "remove <name>", "remove a remote", ["rigctl remote remove box"]).action(async (name: string) => {
    await (await connect()).call(method.removeRemote, { name });
    note(`Removed ${name}.`);
  });

  command(group, "discover", "list the rigs that advertise on the local network; connects to none", [
    "rigctl remote discover",
  ])
    .option("--seconds <n>", "how long to listen", wholeNumberUpTo(600), 3)
    .addOption(jsonOption())
    .action(async (options: JsonOption & { seconds: number }) => {
      const rigs = await (await import("../remote/mdns.ts")).discover(options.seconds * 1000);
      const rows = rigs.map(({ name, address, command: line }) => [name, address, line]);
      present(options, { rigs }, () => (rows.length === 0 ? "" : table(["NAME", "ADDRESS", "TO ADD IT"], rows)));
      note(
        rows.length === 0
          ? 'Heard no rig. A rig advertises only with "mdns": {"advertise": true} in its config, and only to its own network.'
          : "Anyone on the network can claim a name. Compare the host key when ssh first shows it.",
      );
    });

  command(group, "advertise", "tell the local network, until interrupted, that this rig is reachable by ssh", [
    "rigctl remote advertise --ssh-port 2222",
  ])
    .option("--name <name>", "the name to advertise (default: the host's)")
    .option("--ssh-port <port>", "the port of this machine's sshd", wholeNumberUpTo(65_535), 22)
    .addOption(new Option("--until-input-ends").hideHelp())
    .action(async ({ name, sshPort, untilInputEnds }: AdvertiseOptions) => {
      const ends = [once(process, "SIGINT"), once(process, "SIGTERM")];
      // The daemon runs this, and its death ends our input.
      if (untilInputEnds) ends.push(once(process.stdin.resume(), "end"));
      else note("Advertising. Press Ctrl-C to stop.");
      await (await import("../remote/mdns.ts")).advertise(name, sshPort, Promise.race(ends));
    });

  addShareCommands(program);
}

async function add(name: string, target: [string, ...string[]], options: RemoteOptions): Promise<void> {
  if (!options.command && target.length > 1) {
    throw new UsageError("Give one destination. Options for ssh belong in ~/.ssh/config; a command needs --command.");
  }
  const way = options.command ? commandEntry(target) : { ssh: target[0] };
  const remoteJson = JSON.stringify({ name, ...way, bin: options.bin, paths: options.map?.map(pathPair) });
  const request = { caller: caller(), remoteJson, skipCheck: !options.check };
  const { remote } = await (await connect()).call(method.addRemote, request);
  note(
    remote?.state === "ready"
      ? `Added ${name}: rig ${remote.version}, with ${counted(remote.projects, "project")}. Pass ${name}/PROJECT or ${name}//PATH as project_name.`
      : `Added ${name}. \`rigctl remote list\` shows whether it answers.`,
  );
}

function pathPair(text: string): { local: string; remote: string } {
  const [, local, remote] = /^(.+?)=(\/.*)$/s.exec(text) ?? [];
  if (!local || !remote) throw new UsageError("Write it as --map LOCAL=REMOTE, with an absolute path as REMOTE.");
  return { local: resolve(local), remote };
}

function wholeNumberUpTo(max: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${max}.`);
  };
}
