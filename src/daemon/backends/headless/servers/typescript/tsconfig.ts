import { dirname, isAbsolute, join, resolve } from "node:path";
import type { JsonObject } from "../../../../../common/json.ts";
import { realPath } from "../../../../../common/paths.ts";
import { entriesOf } from "./exports.ts";
import { objectIn, type ProjectFiles, stringsIn } from "./project-files.ts";

const FOLDER_OPTIONS = ["baseUrl", "rootDir", "outDir", "declarationDir"];

/** A config with what it extends. */
export interface TsConfig {
  readonly file: string;
  /** The file's own content. */
  readonly json: JsonObject;
  /** Its folders are absolute. */
  readonly options: JsonObject;
  /** Its `extends` as files, for a compiler that cannot find them by name. */
  readonly bases: string[];
}

function baseOf(project: ProjectFiles, specifier: string, folder: string): string | undefined {
  const existing = (paths: string[]): string | undefined =>
    paths
      .flatMap((path) => [path, `${path}.json`, join(path, "tsconfig.json")])
      .find((path) => path.endsWith(".json") && project.json(path));
  if (specifier.startsWith(".") || isAbsolute(specifier)) return existing([resolve(folder, specifier)]);
  const [, name = "", subpath = ""] = /^((?:@[^/]+\/)?[^/]+)(.*)$/.exec(specifier) ?? [];
  const home = project.installed(name, folder);
  if (!home) return undefined;
  const manifest = project.manifest(home);
  const named = subpath ? [] : stringsIn(manifest.tsconfig).map((path) => join(home, path));
  const found = existing([...(entriesOf(home, manifest)[`.${subpath}`] ?? []), ...named, join(home, subpath)]);
  return found && realPath(found);
}

export function readConfig(project: ProjectFiles, file: string, extenders: readonly string[] = []): TsConfig {
  const json = project.json(file) ?? {};
  const folder = dirname(file);
  const bases = stringsIn(json.extends)
    .flatMap((specifier) => baseOf(project, specifier, folder) ?? [])
    .filter((base) => !extenders.includes(base));
  const own = { ...objectIn(json.compilerOptions) };
  for (const option of FOLDER_OPTIONS)
    for (const path of stringsIn(own[option])) own[option] = absolute(path, folder, extenders[0] ?? file);
  const inherited = bases.map((base) => readConfig(project, base, [...extenders, file]).options);
  return { file, json, bases, options: Object.assign({}, ...inherited, own) };
}

export const absolute = (path: string, folder: string, config: string): string =>
  resolve(folder, path.replace(/^\$\{configDir\}/, dirname(config)));

/** The configs that a server can load: those that it finds by name, and those that they refer to. */
export function loadableConfigs(project: ProjectFiles): TsConfig[] {
  const files = new Set(project.named(/^[jt]sconfig\.json$/));
  const configs: TsConfig[] = [];
  for (const file of files) {
    const config = readConfig(project, file);
    configs.push(config);
    for (const path of [config.json.references].flat().flatMap((each) => stringsIn(objectIn(each).path))) {
      const referred = resolve(dirname(file), path, path.endsWith(".json") ? "" : "tsconfig.json");
      if (project.json(referred)) files.add(referred);
    }
  }
  return configs;
}
