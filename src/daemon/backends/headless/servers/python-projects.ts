import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { SourceText } from "../../../../code-tools/text.ts";
import { eachPaced, mapPaced } from "../../../../code-tools/tree/pace.ts";
import { isObject, type JsonObject } from "../../../../common/json.ts";
import { isInside, selfAndAncestors } from "../../../../common/paths.ts";
import type { ServerContext } from "../server-spec.ts";
import { environmentOf, isEnvironment, USUAL_ENVIRONMENTS } from "./python-environments.ts";

const MARKERS = /^(pyrightconfig\.json|pyproject\.toml|setup\.(py|cfg)|Pipfile|requirements\.txt|environment\.ya?ml)$/;

/** A folder from which imports start. A repository may have many. */
export interface PythonProject {
  readonly folder: string;
  /** Its own, if it has one. */
  readonly environment: string | undefined;
  /** The name under which it is installed. */
  readonly name: string | undefined;
  /** The names that its manifest has in quotes or as keys, among them those of its dependencies. */
  readonly mentions: ReadonlySet<string>;
  /** What it asks of pyright, and where. */
  readonly config: { readonly file: string; readonly settings: JsonObject; readonly isBased?: boolean } | undefined;
}

/** The root, and each project under it. The innermost come first. */
export async function projectsOf(context: ServerContext): Promise<PythonProject[]> {
  const { root, files } = context;
  const [folders, visited] = [new Set([root]), new Set<string>()];
  await eachPaced(files, (file) => {
    // A package may have a module named setup.
    if (MARKERS.test(basename(file)) && !existsSync(join(dirname(file), "__init__.py"))) folders.add(dirname(file));
    for (const folder of file.endsWith(".py") ? selfAndAncestors(dirname(file)) : []) {
      if (visited.has(folder) || !isInside(folder, root)) break;
      visited.add(folder);
      if (USUAL_ENVIRONMENTS.some((name) => isEnvironment(join(folder, name)))) folders.add(folder);
    }
  });
  return mapPaced([...folders].sort().reverse(), (folder) => projectAt(folder, context));
}

function projectAt(folder: string, context: ServerContext): PythonProject {
  const [json, toml] = [join(folder, "pyrightconfig.json"), join(folder, "pyproject.toml")];
  const text = SourceText.of(toml, context.read)?.text ?? "";
  const manifest = tomlOf(text);
  const tools = tableOf(manifest.tool);
  const configs = [
    { file: json, settings: parseJsonc(SourceText.of(json, context.read)?.text ?? "") },
    { file: toml, settings: tools.basedpyright, isBased: true },
    { file: toml, settings: tools.pyright },
  ];
  const name = tableOf(manifest.project).name ?? tableOf(tools.poetry).name;
  return {
    folder,
    environment: environmentOf(folder, context),
    name: typeof name === "string" ? normalized(name) : undefined,
    mentions: new Set(text.match(/(?<=^|["'])[\w.-]+/gm)?.map(normalized)),
    config: configs.flatMap(({ settings, ...rest }) => (isObject(settings) ? { ...rest, settings } : []))[0],
  };
}

const normalized = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");
const tableOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

function tomlOf(text: string): JsonObject {
  try {
    return parseToml(text);
  } catch {
    // A manifest that is being written asks for nothing.
    return {};
  }
}
