import { isObject, type JsonObject, parseJson } from "../../../../common/json.ts";
import type { ToolResult } from "../../../../common/results.ts";
import { isFullPath, textIn } from "../install/markers.ts";
import type { OpenProject } from "../servers/server-type.ts";

// From 0.102 the keys are in snake case.
const NAME_KEYS = ["project_name", "projectName"];
const PATH_KEYS = ["project_path", "projectPath"];

export interface SteroidProject extends OpenProject {
  readonly name: string;
  /** Whether the name holds a hash of the path. Otherwise it is the IDE's plain name, which two can share. */
  readonly isUnique: boolean;
}

const listIn = (value: unknown, key: string): JsonObject[] | undefined =>
  isObject(value) && Array.isArray(value[key]) ? value[key].filter(isObject) : undefined;

const firstOf = (entry: JsonObject, keys: string[]): string | undefined =>
  keys.map((key) => textIn(entry, key)).find(Boolean);

export function projectsIn(text: string): SteroidProject[] | undefined {
  return listIn(parseJson(text), "projects")?.flatMap((entry) => {
    const name = firstOf(entry, ["project_name", "name"]);
    return name && isFullPath(entry.path) ? { path: entry.path, name, isUnique: name !== entry.name } : [];
  });
}

/** The projects that are not ready, by their paths, from the answer of `steroid_list_windows`. */
export function statesIn(text: string): Map<string | undefined, OpenProject["state"]> {
  const states = new Map<string | undefined, OpenProject["state"]>();
  for (const window of listIn(parseJson(text), "windows") ?? []) {
    if (window.projectInitialized === false) states.set(firstOf(window, PATH_KEYS), "starting");
    else if (window.indexingInProgress === true) states.set(firstOf(window, PATH_KEYS), "indexing");
  }
  return states;
}

/** Puts rig's names for projects into a list of windows, so that an agent can pass on what it reads. */
export function withOurNames(
  result: ToolResult,
  projects: readonly SteroidProject[],
  nameOf: (path: string) => string,
): ToolResult {
  const rename = (entry: JsonObject): JsonObject => {
    const { backend_name: _theirs, ...rest } = entry;
    const key = NAME_KEYS.find((each) => each in entry);
    const namesakes = projects.filter(({ name }) => name === firstOf(entry, NAME_KEYS));
    const path = firstOf(entry, PATH_KEYS) ?? (namesakes.length === 1 ? namesakes[0]?.path : undefined);
    return key ? { ...rest, [key]: isFullPath(path) ? nameOf(path) : undefined } : rest;
  };
  const content = result.content.map((item) => {
    const body = item.type === "text" ? parseJson(item.text) : undefined;
    if (!isObject(body)) return item;
    const [windows, backgroundTasks] = ["windows", "backgroundTasks"].map((key) => listIn(body, key)?.map(rename));
    return { ...item, text: JSON.stringify({ ...body, windows, backgroundTasks, backends: undefined }) };
  });
  return { content, isError: result.isError };
}
