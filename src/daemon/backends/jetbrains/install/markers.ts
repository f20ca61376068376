import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { userHome } from "../../../../common/home.ts";
import { isObject, parseJson } from "../../../../common/json.ts";
import { namesIn, readForeignFile } from "../../../system/foreign-files.ts";
import { configFolders, discoveryFolders } from "./directories.ts";
import { movedConfigFolders } from "./properties.ts";

const SANDBOXES = ["build/idea-sandbox", ".intellijPlatform/sandbox"];

/** What one file says about a process. It may be stale or foreign, so nothing is believed until it is checked. */
export interface Claim {
  readonly pid: number;
  readonly config?: string;
  readonly installFolder?: string;
  readonly name?: string;
  readonly version?: string;
  /** With its product code: `IU-261.25134.95`. */
  readonly build?: string;
  /** As the IDE spells them. Only the instance file has these. */
  readonly projects?: readonly string[];
  /** Where its own MCP server listened when a plugin wrote its marker. */
  readonly builtInPort?: number;
}

export interface Marker extends Claim {
  readonly path: string;
  /** Epoch milliseconds. */
  readonly writtenAt: number;
}

export const textIn = (value: unknown, key: string): string | undefined =>
  isObject(value) && typeof value[key] === "string" && value[key] !== "" ? value[key] : undefined;

export const isPid = (value: unknown): value is number =>
  Number.isInteger(value) && (value as number) > 0 && (value as number) < 2 ** 31;

export const isFullPath = (value: unknown): value is string =>
  typeof value === "string" && isAbsolute(value) && !value.includes("\0");

export function parseLock(text: string): Claim | undefined {
  const pid = /^\s*\d+\s*$/.test(text) ? Number(text) : undefined;
  return isPid(pid) ? { pid } : undefined;
}

export function parseInstanceFile(text: string): Claim | undefined {
  const file = parseJson(text);
  if (!isObject(file) || !isPid(file.pid)) return undefined;
  const [config, installFolder] = ["config", "installDir"].map((key) => [textIn(file.paths, key)].find(isFullPath));
  const open = isObject(file.properties) ? file.properties.openProjectPaths : undefined;
  return {
    pid: file.pid,
    config,
    installFolder,
    name: textIn(file.ideInfo, "productName"),
    version: textIn(file.ideInfo, "fullVersion"),
    build: textIn(file.ideInfo, "buildNumber"),
    projects: Array.isArray(open) ? open.filter(isFullPath) : [],
  };
}

export function readMarker<Parsed extends Claim>(
  path: string,
  parse: (text: string) => Parsed | undefined,
): (Parsed & Marker) | undefined {
  const read = readForeignFile(path);
  const claim = read && parse(read.text);
  return claim && { ...claim, path, writtenAt: read.writtenAt };
}

export function readLock(config: string): Marker | undefined {
  const marker = readMarker(join(config, ".lock"), parseLock);
  return marker && { ...marker, config };
}

/** Every instance file and lock. */
export function findMarkers(): Marker[] {
  const instanceFiles = discoveryFolders().flatMap((folder) =>
    namesIn(folder).flatMap((name) =>
      name.endsWith("-ide-instance.json") ? (readMarker(join(folder, name), parseInstanceFile) ?? []) : [],
    ),
  );
  const configs = [
    ...configFolders().flatMap((folder) => [folder, ...movedConfigFolders(folder)]),
    ...movedConfigFolders(userHome(), ["idea.properties"]),
  ];
  return [...instanceFiles, ...configs.flatMap((config) => readLock(config) ?? [])];
}

/** The locks of the IDEs that a plugin's Gradle build starts from inside this project. */
export function sandboxMarkers(project: string): Marker[] {
  const locksIn = (folder: string, depth: number): Marker[] => {
    const lock = readLock(join(folder, "config"));
    if (lock || depth === 0) return lock ? [lock] : [];
    return namesIn(folder).flatMap((name) => locksIn(join(folder, name), depth - 1));
  };
  return SANDBOXES.flatMap((name) => (existsSync(join(project, name)) ? locksIn(join(project, name), 2) : []));
}

export function byPid(markers: readonly Marker[]): Map<number, Marker[]> {
  const groups = new Map<number, Marker[]>();
  for (const marker of markers) groups.set(marker.pid, [...(groups.get(marker.pid) ?? []), marker]);
  return groups;
}
