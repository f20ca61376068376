import type { Argument, Command, Option } from "commander";
import { within } from "../../common/async.ts";
import { visibleLine } from "../../common/visible.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import { EndpointService } from "../../gen/rig/v1/endpoints_pb.ts";
import { IdeService } from "../../gen/rig/v1/ides_pb.ts";
import { listTools } from "../call/tools.ts";
import type { DaemonConnection } from "../connection.ts";
import { caller, reachIfRunning } from "../daemon.ts";
import { summary } from "../render/tools.ts";

const DAEMON_MS = 3000;
/** Names come from IDEs and servers, and bash would put any other on the command line unquoted. */
const PLAIN_WORD = /^[\p{L}\p{N}_.,:@/=+-][\p{L}\p{N}_.,:@/=+~-]*$/u;

type Candidate = readonly [word: string, description: string];

/** What may stand at the end of a command line that is being typed, as `word<tab>description`. */
export async function completions(program: Command, line: string): Promise<string[]> {
  const words = line.match(/(?:"[^"]*"?|'[^']*'?|\\.?|[^\s"'\\])+/g)?.slice(1) ?? [];
  const typed = /\s$/.test(line) ? "" : (words.pop() ?? "");
  const candidates = await candidatesAfter(program, words, typed);
  return candidates
    .filter(([word]) => word.startsWith(typed) && PLAIN_WORD.test(word))
    .map(([word, description]) => `${word}\t${visibleLine(summary(description))}`);
}

async function candidatesAfter(program: Command, words: readonly string[], typed: string): Promise<Candidate[]> {
  let current = program;
  let awaited: Option | undefined;
  const given: string[] = [];
  for (const word of words) {
    const subcommand = current.commands.find((each) => each.name() === word);
    if (awaited) awaited = undefined;
    else if (word.startsWith("-"))
      awaited = current.options.find((it) => it.required && [it.long, it.short].includes(word));
    else if (subcommand) current = subcommand;
    else given.push(word);
  }
  const help = current.createHelp();
  if (awaited) return valuesOf(awaited, current, given);
  if (typed.startsWith("-")) return help.visibleOptions(current).map((it) => [it.long ?? "", it.description]);
  const { registeredArguments: slots } = current;
  const slot = slots[given.length] ?? slots.find(({ variadic }) => variadic);
  const subcommands = given.length === 0 ? help.visibleCommands(current) : [];
  return [
    ...subcommands.map((each): Candidate => [each.name(), each.description()]),
    ...(slot ? await valuesOf(slot, current, given) : []),
  ];
}

async function valuesOf(slot: Argument | Option, command: Command, given: readonly string[]): Promise<Candidate[]> {
  if (slot.argChoices) return slot.argChoices.map((choice) => [choice, ""]);
  const kind = slot.name();
  if (kind === "agents") return (await import("../setup/agents.ts")).knownAgents().map(({ id, name }) => [id, name]);
  if (kind === "tool" || command.name() === "tools") return fromDaemon(tools);
  if (kind === "key=value") return fromDaemon((daemon) => argumentsOf(daemon, given[0]));
  if (kind === "project") return fromDaemon(projects);
  if (kind === "ide") return fromDaemon(ides);
  const isEndpoint = kind === "id" && command.parent?.name() === "endpoint" && command.name() !== "add";
  return isEndpoint ? fromDaemon(endpoints) : [];
}

/** A press of Tab starts no daemon, and does not wait long for one. */
async function fromDaemon(ask: (daemon: DaemonConnection) => Promise<Candidate[]>): Promise<Candidate[]> {
  const answer = reachIfRunning().then((reached) => reached && ask(reached.daemon));
  return (await within(DAEMON_MS, answer).catch(() => undefined)) ?? [];
}

async function tools(daemon: DaemonConnection): Promise<Candidate[]> {
  return (await listTools(daemon)).map(({ name, description }) => [name, description]);
}

async function argumentsOf(daemon: DaemonConnection, tool: string | undefined): Promise<Candidate[]> {
  const [found] = await listTools(daemon, tool);
  const properties = Object.entries(found?.inputSchema.properties ?? {});
  return properties.map(([key, { description }]) => [`${key}=`, String(description ?? "")]);
}

async function projects(daemon: DaemonConnection): Promise<Candidate[]> {
  const response = await daemon.call(DaemonService.method.listProjects, { caller: caller() });
  return response.projects.map(({ projectName, path }) => [projectName, path]);
}

async function ides(daemon: DaemonConnection): Promise<Candidate[]> {
  const { installations } = await daemon.call(IdeService.method.listInstallations, { caller: caller() });
  return installations.filter(({ shadowed }) => !shadowed).map(({ id, product }) => [id, product]);
}

async function endpoints(daemon: DaemonConnection): Promise<Candidate[]> {
  return (await daemon.call(EndpointService.method.listEndpoints, {})).endpoints.map(({ id, state }) => [id, state]);
}
