import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { mapPaced } from "../../../../code-tools/tree/pace.ts";
import { isObject, type JsonObject } from "../../../../common/json.ts";
import { isInside } from "../../../../common/paths.ts";
import type { ServerContext } from "../server-spec.ts";
import { baseOf, searchPathsOf, versionOf } from "./python-environments.ts";
import type { PythonProject } from "./python-projects.ts";

const USUALLY_EXCLUDED = ["**/node_modules", "**/__pycache__", "**/.*"];
/** The settings that can differ from one execution environment to the next. */
const OF_ONE_FOLDER = /^(report[A-Z]|python(Version|Platform)$)/;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const pathsIn = (folder: string, list: unknown): string[] => listOf(list).map((path) => resolve(folder, String(path)));

/**
 * A pyrightconfig.json for the data folder, which extends the root's own. Only such a file can give each folder its
 * own packages in one server, and a server for each would not see the uses in the others.
 */
export async function pyrightConfig(projects: readonly PythonProject[], context: ServerContext): Promise<JsonObject> {
  const { root, dataFolder } = context;
  const local = (path: string): string => relative(dataFolder, path);
  const { config, environment } = projects.find(({ folder }) => folder === root) ?? {};
  const asked = config?.settings ?? {};
  const environments = projects.flatMap((project) => project.environment ?? []);
  // Only one environment's packages count as libraries, for which pyright has stubs. The others' count as source.
  const sole = environment ?? (environments.length === 1 ? environments[0] : undefined);
  const main = sole && !asked.venv && !baseOf(sole, context) ? sole : undefined;

  const executionEnvironment = (folder: string, own: JsonObject = {}): JsonObject => {
    const around = projects.filter((project) => isInside(folder, project.folder));
    const used = around.find((project) => project.environment)?.environment;
    const configured = around.find((project) => project.config);
    const settings = configured?.config?.settings ?? {};
    const siblings = projects.filter(({ name }) => name && around[0]?.mentions.has(name));
    const extraPaths = [
      ...pathsIn(root, own.extraPaths),
      ...pathsIn(configured?.folder ?? root, settings.extraPaths),
      // The sources come before what is installed, which may be a copy or another checkout.
      ...[...around, ...siblings].flatMap((project) => importRoots(project.folder)),
      ...(used && used !== main && !asked.venv ? searchPathsOf(used, context) : []),
    ];
    return {
      pythonVersion: used && versionOf(used),
      ...Object.fromEntries(Object.entries(settings).filter(([key]) => OF_ONE_FOLDER.test(key))),
      ...own,
      root: local(folder),
      extraPaths: [...new Set(extraPaths)].map(local),
    };
  };
  const listed = listOf(asked.executionEnvironments).filter(isObject);
  const strict = projects.filter((each) => each.folder !== root && each.config?.settings.typeCheckingMode === "strict");
  const defaults = {
    include: [local(root)],
    exclude: [...USUALLY_EXCLUDED.map((pattern) => join(root, pattern)), ...environments].map(local),
    stubPath: local(join(root, "typings")),
    strict: strict.map(({ folder }) => local(folder)),
    // basedpyright's own default faults most correct code, so a project must ask for it.
    ...(config?.isBased
      ? { baselineFile: local(join(root, ".basedpyright/baseline.json")) }
      : !asked.extends && { typeCheckingMode: "standard" }),
  };
  return {
    extends: config?.file,
    ...Object.fromEntries(Object.entries(defaults).filter(([key]) => !(key in asked))),
    ...(main && { venvPath: local(dirname(main)), venv: basename(main) }),
    executionEnvironments: [
      ...listed.map((each) => executionEnvironment(resolve(root, String(each.root ?? ".")), each)),
      ...(await mapPaced(projects, ({ folder }) => executionEnvironment(folder))),
    ],
  };
}

function importRoots(folder: string): string[] {
  const source = join(folder, "src");
  return existsSync(source) && !existsSync(join(source, "__init__.py")) ? [source, folder] : [folder];
}
