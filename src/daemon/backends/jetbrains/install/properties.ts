import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { userHome } from "../../../../common/home.ts";
import { namesIn, readForeignFile } from "../../../system/foreign-files.ts";
import { environmentOf, type ProcessInfo } from "../../../system/processes.ts";
import { directoriesOf } from "./directories.ts";
import type { ProductInfo } from "./product-info.ts";

/** Java system properties, such as `idea.config.path`. */
export type Properties = ReadonlyMap<string, string>;

type Entries = [string, string][];

const linesOf = (file: string | undefined): string[] => (file && readForeignFile(file)?.text.split(/[\r\n]/)) || [];

function matching(lines: readonly string[], pattern: RegExp): Entries {
  return lines.flatMap((line): Entries => {
    const [, key, value] = pattern.exec(line.trim()) ?? [];
    return key ? [[key, value ?? ""]] : [];
  });
}

const inOptions = (options: readonly string[]): Entries => matching(options, /^-D([\w.]+)=(.*)$/);
const inPropertiesFile = (file: string | undefined): Entries => matching(linesOf(file), /^([\w.]+)\s*[=:]\s*(.*)$/);

/** What a running IDE was started with. The native launcher shows none of it in its command line. */
export async function propertiesOf(process: ProcessInfo, info: ProductInfo | undefined): Promise<Properties> {
  const env = await environmentOf(process.pid);
  const words = (env.IJ_JAVA_OPTIONS?.match(/(?:[^\s"']|"[^"]*"|'[^']*')+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"),
  );
  const direct = inOptions([...words, ...process.command]);
  if (!info) return new Map(direct);
  const { config } = directoriesOf(info.productVendor, info.dataDirectoryName, env);
  const installed = join(info.folder, info.launch[0]?.vmOptionsFilePath ?? "");
  const root = basename(info.folder) === "Resources" ? dirname(dirname(info.folder)) : info.folder;
  const userFiles = [env[`${info.envVarBaseName}_VM_OPTIONS`], `${root}.vmoptions`, join(config, basename(installed))];
  const propertyFiles = [dirname(installed), userHome(), config].map((folder) => join(folder, "idea.properties"));
  // Weakest first.
  return new Map([
    ...[...propertyFiles, env[`${info.envVarBaseName}_PROPERTIES`]].flatMap(inPropertiesFile),
    ...inOptions([...linesOf(installed), ...(userFiles.map(linesOf).find((lines) => lines.length > 0) ?? [])]),
    ...direct,
  ]);
}

export function configPathIn(properties: Properties): string | undefined {
  const path = properties
    .get("idea.config.path")
    ?.replace(/^"(.*)"$/, "$1")
    .replace(/^(\$\{user\.home\}|~)/, userHome);
  return path && isAbsolute(path) ? resolve(path) : undefined;
}

/** Where the files in a usual config folder, or in the home folder, say that the config really is. */
export function movedConfigFolders(folder: string, names: readonly string[] = namesIn(folder)): string[] {
  return names.flatMap((name) => {
    const file = join(folder, name);
    if (name === "idea.properties") return configPathIn(new Map(inPropertiesFile(file))) ?? [];
    return name.endsWith(".vmoptions") ? (configPathIn(new Map(inOptions(linesOf(file)))) ?? []) : [];
  });
}
