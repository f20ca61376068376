import { isObject, parseJson } from "../../../../common/json.ts";
import { isFullPath } from "../install/markers.ts";

// No server has a tool that lists its projects, but each names them when it refuses a call for another.

/** A path that no project has. The refusal comes before the tool runs. */
export const NOWHERE = "/rig-asks-which-projects-are-open";
export const NO_PROJECT = "No project opened";

export const isBuiltInMiss = (text: string): boolean =>
  text.startsWith(NO_PROJECT) || /^`projectPath`=`.*` doesn't correspond to any open project/.test(text);

export function projectsInBuiltInRefusal(text: string): string[] | undefined {
  if (text.startsWith(NO_PROJECT)) return [];
  const list = parseJson(/^ ?Currently open projects: (.*)$/m.exec(text)?.[1] ?? "");
  return isObject(list) ? pathsIn(list.projects) : undefined;
}

export const isPluginMiss = (text: string): boolean => /^\W*error\W+(project_not_found|no_project_open)\b/.test(text);

export function projectsInPluginRefusal(text: string): string[] | undefined {
  if (/^\W*error\W+no_project_open\b/.test(text)) return [];
  return pathsIn(pluginEntries(text));
}

/** The roots of the open projects' modules, which may lie anywhere. */
export const modulesInPluginRefusal = (text: string): string[] => pathsIn(pluginEntries(text), true) ?? [];

function pluginEntries(text: string): unknown {
  const body = parseJson(text);
  return isObject(body) ? body.available_projects : toonRows(text);
}

/** An entry with a `workspace` is a module of another. */
function pathsIn(entries: unknown, ofModules = false): string[] | undefined {
  if (!Array.isArray(entries)) return undefined;
  return entries.flatMap((entry) =>
    isObject(entry) && Boolean(entry.workspace) === ofModules && isFullPath(entry.path) ? entry.path : [],
  );
}

/** The index plugin can answer in TOON, which writes a list as a table, or else as items of `key: value` lines. */
function toonRows(text: string): object[] | undefined {
  const [, columns, body] = /^available_projects\[\d+\](?:\{(.*)\})?:((?:\n +.*)*)/m.exec(text) ?? [];
  const value = (cell: string): unknown => (cell.startsWith('"') ? parseJson(cell) : cell);
  if (columns === undefined) {
    const fields = (item: string): unknown[][] =>
      [...item.matchAll(/^ *(\w+): (.*)$/gm)].map(([, key, cell]) => [key, value(cell as string)]);
    return body?.split(/\n +- /).map((item) => Object.fromEntries(fields(item)));
  }
  return body?.split("\n").map((row) => {
    const cells = row.trim().match(/"(?:[^"\\]|\\.)*"|[^,]+/g) ?? [];
    return Object.fromEntries(columns.split(",").map((key, at) => [key, value(cells[at] ?? "")]));
  });
}
