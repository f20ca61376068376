import { dirname, join, relative, resolve } from "node:path";
import { isInside } from "../../../../../common/paths.ts";
import { entriesOf, type PackageEntries } from "./exports.ts";
import { type ProjectFiles, stringsIn } from "./project-files.ts";
import { readConfig } from "./tsconfig.ts";

const TYPESCRIPT = /(?<!\.d)\.[cm]?tsx?$/;
const EXTENSION = /(\.(cjs|esm?|umd|min))?(\.d)?\.[cm]?[jt]sx?$/;
const TYPED_ENDINGS = [".ts", ".tsx", ".mts", ".cts", "/index.ts", "/index.tsx"];
const ENDINGS = [...TYPED_ENDINGS, ".d.ts", ".js", ".jsx", ".mjs", ".cjs", "/index.js"];

/** One of the project's own packages. It knows what each of its built files is built from. */
export class WorkspacePackage {
  /** Each `outDir` of its configs, with a folder that may be compiled into it. */
  private readonly builds: { readonly from: string; readonly to: string }[];

  constructor(
    private readonly project: ProjectFiles,
    private readonly folder: string,
    configs: readonly string[],
  ) {
    this.builds = configs.flatMap((file) => {
      const { options, json } = readConfig(project, file);
      const included = stringsIn(json.include).map((glob) => resolve(folder, glob.replace(/\/?\*.*/, "")));
      const roots = options.rootDir ? stringsIn(options.rootDir) : [...included, join(folder, "src"), folder];
      return stringsIn([options.declarationDir, options.outDir]).flatMap((to) => roots.map((from) => ({ from, to })));
    });
  }

  /** Its entries as sources. One that has none stays as it is. */
  get entries(): PackageEntries {
    const declared = entriesOf(this.folder, this.project.manifest(this.folder));
    // With no `exports`, an import may name any built file.
    const deep = this.project.manifest(this.folder).exports
      ? []
      : [...this.builds.map(({ to }) => to), ...this.mainFolder];
    for (const built of deep.filter((each) => each !== this.folder && isInside(each, this.folder)))
      declared[`./${relative(this.folder, built)}/*`] = [join(built, "*")];
    return Object.fromEntries(
      Object.entries(declared).map(([subpath, targets]) => {
        const sources = this.sourcesOf(subpath, targets);
        return [subpath, subpath.includes("*") ? [...sources, ...targets] : [sources[0] ?? targets[0] ?? []].flat()];
      }),
    );
  }

  /** Whether an import that follows its package.json would end in built files, and not in the sources. */
  get isBuilt(): boolean {
    const manifest = this.project.manifest(this.folder);
    return Object.entries(entriesOf(this.folder, manifest)).some(([subpath, targets]) => {
      const [source] = manifest.exports || subpath === "." ? this.sourcesOf(subpath, targets) : [];
      return source && source !== targets[0];
    });
  }

  private get mainFolder(): string[] {
    return stringsIn(this.project.manifest(this.folder).main).map((main) => dirname(join(this.folder, main)));
  }

  /** The surest first: what the package says, what its build says, and then what is usual. */
  private sourcesOf(subpath: string, targets: readonly string[]): string[] {
    const stems = targets.map((target) => target.replace(EXTENSION, ""));
    const ending = (paths: string[], endings: string[]): string[] =>
      paths.flatMap((path) => endings.map((each) => path + each));
    const compiled = stems.flatMap((stem) =>
      this.builds.flatMap(({ from, to }) => (isInside(stem, to) ? [join(from, relative(to, stem))] : [])),
    );
    // A bundler's `dist/esm/util` is `src/util`.
    const bundled = stems.flatMap((stem) => {
      const parts = relative(this.folder, stem).split("/");
      return parts.map((_, index) => join(this.folder, "src", ...parts.slice(index)));
    });
    const usual = ["src", "source", "."].map((name) => join(this.folder, name, subpath === "." ? "index" : subpath));
    const candidates = [
      ...targets.filter((target) => TYPESCRIPT.test(target)),
      ...stems.flatMap((stem) => this.mappedSource(stem)),
      ...ending([...compiled, ...stems], TYPED_ENDINGS),
      ...targets,
      ...ending([...stems, ...compiled, ...bundled, ...usual], ENDINGS),
    ];
    return [...new Set(candidates)].filter((file) => this.project.has(file));
  }

  private mappedSource(stem: string): string[] {
    const sources = stringsIn(this.project.json(`${stem}.d.ts.map`)?.sources);
    return sources.length === 1 ? sources.map((source) => resolve(dirname(stem), source)) : [];
  }
}
