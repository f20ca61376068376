import { basename, dirname, join } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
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
export class Checkout {
  readonly consulted = new Set<string>();
  /** Where a package lies that belongs at `FOLDER/node_modules/NAME` and is not there. */
  readonly elsewhere = new Map<string, string>();
  private readonly tracked: ReadonlySet<string>;
  private readonly parsed = new Map<string, JsonObject | undefined>();

  constructor(
    readonly root: string,
    private readonly files: readonly string[],
  ) {
    this.tracked = new Set(files);
  }

  named(pattern: RegExp): string[] {
    return this.files.filter((file) => pattern.test(basename(file)));
  }

  /** Whether a file is the project's own, as opposed to ignored or missing. A `*` stands for anything. */
  has(path: string): boolean {
    this.consulted.add(path);
    const [before = "", after] = path.split("*");
    if (after === undefined) return this.tracked.has(path);
    return this.files.some((file) => file.startsWith(before) && file.endsWith(after));
  }

  text(file: string): string | undefined {
    this.consulted.add(file);
    return readSource(file)
      ?.toString()
      .replace(/^\uFEFF/, "");
  }

  json(file: string): JsonObject | undefined {
    if (!this.parsed.has(file)) {
      const text = this.text(file);
      this.parsed.set(file, text === undefined ? undefined : objectIn(parseJsonc(text)));
    }
    return this.parsed.get(file);
  }

  manifest(folder: string): JsonObject {
    return this.json(join(folder, "package.json")) ?? {};
  }

  /** The folders that have a package.json. */
  get packages(): string[] {
    return this.named(/^package\.json$/).map(dirname);
  }

  /** A folder and those above it, up to the root. */
  upFrom(folder: string): string[] {
    return [...selfAndAncestors(folder)].filter((each) => isInside(each, this.root));
  }

  /** The folder of a package, as an import in `from` finds it. That may be above the root. */
  installed(name: string, from: string): string | undefined {
    for (const folder of selfAndAncestors(from)) {
      const path = join(folder, "node_modules", name);
      if (this.elsewhere.has(path)) return this.elsewhere.get(path);
      if (statOf(join(path, "package.json"))) return path;
    }
    return undefined;
  }
}
