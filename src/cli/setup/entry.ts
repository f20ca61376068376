import { existsSync } from "node:fs";
import { basename } from "node:path";
import { isObject, type JsonObject } from "../../common/json.ts";
import { readUserText } from "../../common/user-files/jsonc.ts";
import { isShim, launchWords } from "../../config/server-entry.ts";
import type { AgentClient } from "./agents.ts";
import { launcherPath, movedHome } from "./launcher.ts";
import { SettingsFile } from "./settings-file.ts";
import { guarded, unguarded } from "./stand-in.ts";

const ENTRY_NAME = "rig";

/** Where an agent has rig's entry, or would get it. */
export interface EntryPlace {
  readonly settings: SettingsFile;
  readonly name: string;
  /** What stands there now. It may be another server that is also called rig. */
  readonly entry: unknown;
}

/** Throws `invalid_file`. */
export function settingsOf({ files, serversKey }: AgentClient): [SettingsFile, ...SettingsFile[]] {
  const [first = files[0], ...others] = files.filter((file) => existsSync(file));
  const open = (file: string): SettingsFile => new SettingsFile(file, readUserText(file) ?? "", serversKey);
  return [open(first), ...others.map(open)];
}

/** The user may have added rig by hand under another name. A second entry would list every tool twice. */
export function placeOfEntry(agent: AgentClient): EntryPlace {
  const files = settingsOf(agent);
  const places = files.flatMap((settings) =>
    Object.entries(settings.servers).map(([name, entry]) => ({ settings, name, entry })),
  );
  const named = places.find(({ name }) => name === ENTRY_NAME);
  const own = [named, ...places].find((place) => shimArguments(place?.entry)?.includes("--socket") === false);
  return own ?? named ?? { settings: files[0], name: ENTRY_NAME, entry: undefined };
}

/** The command that an entry starts, less the guard around it. */
export const commandOf = (entry: unknown): string[] => unguarded(launchWords(entry));

export const startsLauncher = (entry: unknown): boolean => commandOf(entry)[0] === launcherPath("rig-mcp");

/** The shim's own arguments, if the entry starts it on this machine: directly, or through node or npx. */
export function shimArguments(entry: unknown): string[] | undefined {
  const words = commandOf(entry);
  const at = words.findIndex(isShim);
  const isLocal = at === 0 || (at > 0 && ["node", "npx"].includes(basename(words[0] as string)));
  return isLocal ? words.slice(at + 1) : undefined;
}

type Shape = Pick<AgentClient, "defaults" | "commandAsList" | "takesGuard">;

const variablesKey = ({ commandAsList }: Shape): string => (commandAsList ? "environment" : "env");

export function variablesOf(shape: Shape, entry: JsonObject): JsonObject {
  const variables = entry[variablesKey(shape)];
  return isObject(variables) ? variables : {};
}

/** rig's entry. Of an earlier one it keeps what the user chose, such as `--read-only`. */
export function wantedEntry(shape: Shape, earlier: JsonObject = {}): JsonObject {
  const words = [launcherPath("rig-mcp"), ...(shimArguments(earlier) ?? [])];
  const [command, ...args] = shape.takesGuard ? guarded(words) : words;
  const launch = shape.commandAsList ? { command: [command, ...args] } : { command, args };
  const { RIG_HOME: earlierHome, ...own } = variablesOf(shape, earlier);
  const variables = { ...own, ...movedHome() };
  const entry: JsonObject = { ...launch, ...shape.defaults, ...earlier, ...launch };
  if (Object.keys(variables).length > 0) entry[variablesKey(shape)] = variables;
  else if (earlierHome !== undefined) delete entry[variablesKey(shape)];
  return entry;
}

/** For DevoxxGenie, and any other client that takes the usual JSON. */
export function portableSettings(): JsonObject {
  return { mcpServers: { [ENTRY_NAME]: wantedEntry({ defaults: {}, commandAsList: false, takesGuard: false }) } };
}
