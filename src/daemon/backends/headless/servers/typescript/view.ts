import { dirname, join } from "node:path";
import { statOf } from "../../../../../common/disk.ts";
import type { JsonObject } from "../../../../../common/json.ts";
import { isInside, realPath } from "../../../../../common/paths.ts";
import { Checkout, dependenciesOf, objectIn, stringsIn } from "./checkout.ts";
import { compilerOf } from "./compilers.ts";
import { denoConfigs } from "./deno.ts";
import { type Entries, entriesOf, redirect } from "./exports.ts";
import { libPackages, translatedOptions } from "./legacy.ts";
import { unpackPnp } from "./pnp.ts";
import type { ProjectView, ViewRequest } from "./protocol.ts";
import { WorkspacePackage } from "./sources.ts";
import { loadableConfigs, type TsConfig } from "./tsconfig.ts";
import { workspaceLinks } from "./workspaces.ts";

/** An unpacked package's entries as the declarations that stand for them. */
function declarationsOf(checkout: Checkout, home: string): Entries {
  const declared = (file: string): string[] => {
    const stem = file.replace(/\.([cm]?)js$/, ".d.$1ts");
    return [stem, `${file}.d.ts`, join(file, "index.d.ts")].filter((each) => /\.[cm]?tsx?$/.test(each));
  };
  return Object.fromEntries(
    Object.entries(entriesOf(home, checkout.manifest(home))).map(([subpath, targets]) => {
      const files = [...targets.flatMap(declared), ...targets];
      return [subpath, subpath.includes("*") ? files : files.filter((file) => statOf(file)?.isFile())];
    }),
  );
}

/** Works out what TypeScript 7 must be shown in place of the disk. It runs nothing and writes only in `dataFolder`. */
class ViewBuilder {
  private readonly checkout: Checkout;
  private readonly view: ProjectView = {
    configs: {},
    redirects: {},
    ownConfigs: {},
    compilers: {},
    uninstalled: {},
    inputs: [],
  };

  constructor(private readonly request: ViewRequest) {
    this.checkout = new Checkout(request.root, request.files);
  }

  build(): ProjectView {
    const { checkout, view } = this;
    this.linkPackages();
    const configs = loadableConfigs(checkout);
    const withAliases = configs.filter(({ options }) => options.paths || options.baseUrl);
    for (const config of configs) this.translate(config, withAliases);
    for (const [folder, config] of denoConfigs(checkout)) {
      view.configs[join(folder, "tsconfig.json")] = JSON.stringify(config);
      view.compilers[folder] = { kind: "deno" };
    }
    for (const folder of checkout.packages) {
      const { dependencies, devDependencies } = checkout.manifest(folder);
      const names = Object.keys(dependenciesOf({ dependencies, devDependencies }));
      view.uninstalled[folder] = names.filter((name) => !checkout.installed(name, folder));
    }
    return { ...view, inputs: [...checkout.consulted] };
  }

  private linkPackages(): void {
    const { checkout } = this;
    const { packages } = checkout;
    const store = join(this.request.dataFolder, "yarn");
    const links = new Map([
      ...workspaceLinks(checkout),
      ...checkout.named(/^yarn\.lock$/).flatMap((file) => [...unpackPnp(checkout, dirname(file), store)]),
    ]);
    for (const [path, home] of links) checkout.elsewhere.set(path, home);
    const configs = checkout.named(/^tsconfig.*\.json$/);
    const entries = new Map<string, Entries>();
    for (const home of new Set(links.values())) {
      const own = configs.filter((file) => dirname(file) === home);
      entries.set(
        home,
        packages.includes(home) ? new WorkspacePackage(checkout, home, own).entries : declarationsOf(checkout, home),
      );
    }
    for (const [path, home] of links) this.redirect(path, entries.get(home) ?? {});
  }

  private redirect(path: string, entries: Entries): void {
    this.view.redirects[join(path, "package.json")] = redirect(path, entries);
  }

  private translate(config: TsConfig, withAliases: readonly TsConfig[]): void {
    const { checkout, view } = this;
    const { file, json, bases } = config;
    const folder = dirname(file);
    const { compiler, home } = compilerOf(checkout, this.request, folder, config);
    view.compilers[folder] = compiler;
    const options = "version" in compiler ? translatedOptions(config, Number.parseInt(compiler.version, 10)) : {};
    if (home && options.libReplacement) this.replaceLibs(home, folder);
    // A sibling's sources resolve their imports by their own config only if it is referred to.
    const siblings = this.siblingsOf(folder);
    const references = withAliases.map((each) => each.file).filter((each) => siblings.has(dirname(each)));
    const hasNamedBase = stringsIn(json.extends).some((specifier) => !specifier.startsWith("."));
    const isBaseHidden =
      hasNamedBase && bases.some((base) => !base.includes("/node_modules/") || !isInside(base, checkout.root));
    const changes: JsonObject = {
      ...(isBaseHidden && { extends: bases.length === 1 ? bases[0] : bases }),
      ...(references.length > 0 && {
        references: [json.references ?? [], references.map((path) => ({ path }))].flat(),
      }),
    };
    if (Object.keys(changes).length > 0) view.ownConfigs[file] = JSON.stringify({ ...json, ...changes });
    const compilerOptions = { ...objectIn(json.compilerOptions), ...options };
    if (Object.keys({ ...changes, ...options }).length > 0)
      view.configs[file] = JSON.stringify({ ...json, ...changes, compilerOptions });
  }

  /** The standard library changes with each version, and its declarations are only data. */
  private replaceLibs(compiler: string, folder: string): void {
    const { root } = this.checkout;
    const owner = compiler.replace(/\/node_modules\/typescript$/, "");
    for (const [name, entries] of Object.entries(libPackages(realPath(compiler))))
      if (!this.checkout.installed(name, folder))
        this.redirect(join(isInside(owner, root) ? owner : root, "node_modules", name), entries);
  }

  /** The project's packages that the package around `folder` depends on, directly or not. */
  private siblingsOf(folder: string): Set<string> {
    const { checkout } = this;
    const own = checkout.upFrom(folder).find((each) => checkout.has(join(each, "package.json"))) ?? folder;
    const found = new Set([own]);
    for (const each of found) {
      for (const name of Object.keys(dependenciesOf(checkout.manifest(each)))) {
        const home = checkout.installed(name, each);
        if (home && checkout.has(join(home, "package.json"))) found.add(home);
      }
    }
    found.delete(own);
    return found;
  }
}

export const viewOf = (request: ViewRequest): ProjectView => new ViewBuilder(request).build();
