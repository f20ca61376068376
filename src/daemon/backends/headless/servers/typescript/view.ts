import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { statOf } from "../../../../../common/disk.ts";
import type { JsonObject } from "../../../../../common/json.ts";
import { isInside, realPath } from "../../../../../common/paths.ts";
import { compilerOf } from "./compilers.ts";
import { denoConfigs } from "./deno.ts";
import { type PackageEntries, redirect } from "./exports.ts";
import { translatedOptions } from "./legacy.ts";
import { libPackages } from "./libs.ts";
import { automaticTypes, declarationsOf, unpackPnp } from "./pnp.ts";
import { dependenciesOf, objectIn, ProjectFiles, stringsIn } from "./project-files.ts";
import type { ProjectView, ViewRequest } from "./protocol.ts";
import { WorkspacePackage } from "./sources.ts";
import { loadableConfigs, type TsConfig } from "./tsconfig.ts";
import { workspaceLinks } from "./workspaces.ts";

/** The folder in whose `node_modules` a path lies. */
const ownerOf = (installed: string): string => /^(.*)\/node_modules\//.exec(installed)?.[1] ?? "";

/** Works out what TypeScript 7 must be shown in place of the disk. It runs nothing and writes only in `dataFolder`. */
class ViewBuilder {
  private readonly project: ProjectFiles;
  /** The compilers whose libraries are already shown. */
  private readonly lenders = new Set<string>();
  private readonly view: ProjectView = {
    configs: {},
    redirects: {},
    ownConfigs: {},
    linked: [],
    compilers: {},
    uninstalled: {},
    inputs: [],
  };

  constructor(private readonly request: ViewRequest) {
    this.project = new ProjectFiles(request.root, request.files);
  }

  build(): ProjectView {
    const { project, view } = this;
    this.linkPackages();
    const configs = loadableConfigs(project);
    const withAliases = configs.filter(({ options }) => options.paths || options.baseUrl);
    for (const config of configs) this.translate(config, withAliases);
    for (const [folder, config] of denoConfigs(project)) {
      view.configs[join(folder, "tsconfig.json")] = JSON.stringify(config);
      view.compilers[folder] = { kind: "deno" };
    }
    for (const folder of project.packages) {
      const { dependencies, devDependencies } = project.manifest(folder);
      const names = Object.keys(dependenciesOf({ dependencies, devDependencies }));
      view.uninstalled[folder] = names.filter((name) => name !== "typescript" && !project.installed(name, folder));
    }
    return { ...view, inputs: [...project.consulted] };
  }

  private linkPackages(): void {
    const { project } = this;
    const { packages } = project;
    const store = join(this.request.dataFolder, "yarn");
    const links = new Map([
      ...workspaceLinks(project),
      ...project.named(/^yarn\.lock$/).flatMap((file) => [...unpackPnp(project, dirname(file), store)]),
    ]);
    for (const [path, home] of links) project.elsewhere.set(path, home);
    const configs = project.named(/^tsconfig.*\.json$/);
    const own = new Map<string, WorkspacePackage>();
    for (const home of new Set(links.values())) {
      const builds = configs.filter((file) => dirname(file) === home);
      if (packages.includes(home)) own.set(home, new WorkspacePackage(project, home, builds));
    }
    this.view.linked.push(...own.keys());
    for (const [path, home] of links) {
      const sibling = own.get(home);
      if (!sibling) this.redirect(path, declarationsOf(project, home, ownerOf(path)));
      else if (sibling.isBuilt || realPath(path) !== home) this.redirect(path, this.fenced(path, sibling.entries));
    }
  }

  /** An import that fails goes on to the folders above. It must end here, if those hold another checkout's package. */
  private fenced(path: string, entries: PackageEntries): PackageEntries {
    const { root, dataFolder } = this.request;
    if (!this.project.installed(path.slice(`${ownerOf(path)}/node_modules/`.length), dirname(root))) return entries;
    const end = join(dataFolder, "not-built-in-this-checkout.d.ts");
    writeFileSync(end, "export {};\n");
    const ended = Object.entries<string[]>({ ".": [], "./*": [], ...entries }).map(([subpath, files]) => [
      subpath,
      subpath.includes("*") || !files.some((file) => statOf(file))
        ? [...files.filter((file) => file.includes("*")), end]
        : files,
    ]);
    return Object.fromEntries(ended);
  }

  private redirect(path: string, entries: PackageEntries): void {
    this.view.redirects[join(path, "package.json")] = redirect(path, entries);
  }

  private translate(config: TsConfig, withAliases: readonly TsConfig[]): void {
    const { project, view } = this;
    const folder = dirname(config.file);
    const { compiler, home } = compilerOf(project, this.request, folder, config);
    view.compilers[folder] = compiler;
    const major = "version" in compiler ? Number.parseInt(compiler.version, 10) : undefined;
    const translated = major ? translatedOptions(config, major) : {};
    if (home && translated.libReplacement) this.replaceLibs(home, folder);
    const types = translated.types && automaticTypes(project, folder);
    const ofInstall = types ? { types } : {};
    const links = this.linksOf(config, withAliases);
    const write = (texts: Record<string, string>, options: JsonObject): void => {
      const compilerOptions = { ...objectIn(config.json.compilerOptions), ...options };
      if (Object.keys({ ...links, ...options }).length > 0)
        texts[config.file] = JSON.stringify({ ...config.json, ...links, compilerOptions });
    };
    write(view.ownConfigs, ofInstall);
    write(view.configs, { ...translated, ...ofInstall });
  }

  /** The `extends` and `references` that tie a config to the workspace's other packages, where its own do not. */
  private linksOf({ file, json, bases }: TsConfig, withAliases: readonly TsConfig[]): JsonObject {
    const isByName = stringsIn(json.extends).some((specifier) => !specifier.startsWith("."));
    const isRedirected = (base: string): boolean => !isInside(ownerOf(base), this.project.root);
    // A sibling's sources resolve their imports by their own config only if it is referred to.
    const siblings = this.siblingsOf(dirname(file));
    const references = withAliases
      .filter((each) => siblings.has(dirname(each.file)))
      .map((each) => ({ path: each.file }));
    return {
      ...(isByName && bases.some(isRedirected) && { extends: bases.length === 1 ? bases[0] : bases }),
      ...(references.length > 0 && { references: [json.references ?? [], references].flat() }),
    };
  }

  /** The standard library changes with each version, and its declarations are only data. */
  private replaceLibs(compiler: string, folder: string): void {
    const { root } = this.project;
    const owner = ownerOf(compiler);
    if (this.lenders.has(compiler)) return;
    this.lenders.add(compiler);
    for (const [name, entries] of Object.entries(libPackages(realPath(compiler), this.request.dataFolder)))
      if (!this.project.installed(name, folder))
        this.redirect(join(isInside(owner, root) ? owner : root, "node_modules", name), entries);
  }

  /** The project's packages that the package around `folder` depends on, directly or not. */
  private siblingsOf(folder: string): Set<string> {
    const { project } = this;
    const own = project.packageAround(folder);
    const found = new Set([own]);
    for (const each of found) {
      for (const name of Object.keys(dependenciesOf(project.manifest(each)))) {
        const home = project.installed(name, each);
        if (home && project.has(join(home, "package.json"))) found.add(home);
      }
    }
    found.delete(own);
    return found;
  }
}

export const viewOf = (request: ViewRequest): ProjectView => new ViewBuilder(request).build();
