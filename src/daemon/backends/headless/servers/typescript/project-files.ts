import { dirname, join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import type * as Yaml from "yaml";
import { readSource } from "../../../../../code-tools/text.ts";
import { statOf } from "../../../../../common/disk.ts";
import { isObject, type JsonObject } from "../../../../../common/json.ts";
import { isInside, selfAndAncestors } from "../../../../../common/paths.ts";

const DEPENDENCY_FIELDS = ["optionalDependencies", "peerDependencies", "dependencies", "devDependencies"];

export const objectIn = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const stringsIn = (value: unknown): string[] => [value].flat().filter((each) => typeof each === "string");

export const dependenciesOf = (manifest: JsonObject): JsonObject =>
  Object.assign({}, ...DEPENDENCY_FIELDS.map((field) => objectIn(manifest[field])));

/** A project's files, read as data. It keeps a list of all that it was asked about. */
export class ProjectFiles {
  readonly consulted = new Set<string>();
  /** Where a package lies that belongs at `FOLDER/node_modules/NAME` and is not there. */
  readonly elsewhere = new Map<string, string>();
  private readonly tracked: ReadonlySet<string>;
  private readonly parsed = new Map<string, JsonObject | undefined>();

  private readonly byName = new Map<string, string[]>();
  /** The files whose paths start alike. */
  private readonly below = new Map<string, string[]>();
  /** Whether each `node_modules` exists. */
  private readonly modules = new Map<string, boolean>();

  constructor(
    readonly root: string,
    private readonly files: readonly string[],
  ) {
    this.tracked = new Set(files);
    for (const file of files) {
      const name = file.slice(file.lastIndexOf("/") + 1);
      if (!this.byName.get(name)?.push(file)) this.byName.set(name, [file]);
    }
  }

  named(pattern: RegExp): string[] {
    return [...this.byName].flatMap(([name, files]) => (pattern.test(name) ? files : []));
  }

  /** Whether a file is the project's own, as opposed to ignored or missing. A `*` stands for anything. */
  has(path: string): boolean {
    this.consulted.add(path);
    const [before = "", after] = path.split("*");
    if (after === undefined) return this.tracked.has(path);
    return this.startingWith(before).some((file) => file.endsWith(after));
  }

  private startingWith(prefix: string): readonly string[] {
    if (prefix.length <= this.root.length) return this.files;
    const found =
      this.below.get(prefix) ?? this.startingWith(dirname(prefix)).filter((file) => file.startsWith(prefix));
    this.below.set(prefix, found);
    return found;
  }

  /** A file that cannot be parsed is as good as empty, so that one broken fixture stops nothing. */
  json(file: string, parse: (text: string) => unknown = parseJsonc): JsonObject | undefined {
    if (this.parsed.has(file)) return this.parsed.get(file);
    this.consulted.add(file);
    const text = readSource(file)
      ?.toString()
      .replace(/^\uFEFF/, "");
    try {
      this.parsed.set(file, text === undefined ? undefined : objectIn(parse(text)));
    } catch {
      this.parsed.set(file, {});
    }
    return this.parsed.get(file);
  }

  pnpmWorkspace(folder: string): JsonObject {
    const parse = (text: string): unknown => (require("yaml") as typeof Yaml).parseDocument(text).toJS();
    return this.json(join(folder, "pnpm-workspace.yaml"), parse) ?? {};
  }

  manifest(folder: string): JsonObject {
    return this.json(join(folder, "package.json")) ?? {};
  }

  /** The folders that have a package.json. */
  get packages(): string[] {
    return this.named(/^package\.json$/).map(dirname);
  }

  packageAround(folder: string): string {
    return this.upFrom(folder).find((each) => this.has(join(each, "package.json"))) ?? folder;
  }

  /** A folder and those above it, up to the root. */
  upFrom(folder: string): string[] {
    return [...selfAndAncestors(folder)].filter((each) => isInside(each, this.root));
  }

  /** The folder of a package, as an import in `from` finds it. That may be above the root. */
  installed(name: string, from: string): string | undefined {
    for (const folder of selfAndAncestors(from)) {
      const modules = `${folder}/node_modules`;
      const path = `${modules}/${name}`;
      if (this.elsewhere.has(path)) return this.elsewhere.get(path);
      if (!this.modules.has(modules)) this.modules.set(modules, Boolean(statOf(modules)));
      if (this.modules.get(modules) && statOf(`${path}/package.json`)) return path;
    }
    return undefined;
  }
}
