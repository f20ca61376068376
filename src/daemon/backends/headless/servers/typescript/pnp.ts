import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Unzipped, unzipSync } from "fflate";
import { isLink, statOf } from "../../../../../common/disk.ts";
import { isInside } from "../../../../../common/paths.ts";
import { entriesOf, type ImportMode, type PackageEntries } from "./exports.ts";
import { dependenciesOf, type ProjectFiles } from "./project-files.ts";
import { readConfig } from "./tsconfig.ts";

/** A version of the dependency's own name, another package under that name, or a peer that is missing. */
type PnpReference = string | [name: string, reference: string] | null;

interface PnpPackage {
  readonly packageLocation: string;
  readonly packageDependencies: [name: string, PnpReference][];
}

interface PnpState {
  readonly packageRegistryData?: [name: string | null, [reference: string | null, PnpPackage][]][];
}

const TYPES = /(\.[cm]?tsx?|\.json|\/node_modules\/typescript\/lib\/typescript\.js)$/;
const PACKAGE_NAME = /^(@[\w.-]+\/)?\w[\w.-]*$/;
const SCRIPT = /\.[cm]?js$/;

/** The table is JSON in a string of `.pnp.cjs`, or in a file beside it. The script is never run. */
function stateOf(project: ProjectFiles, folder: string): PnpState {
  const inScript = (script: string): unknown => {
    const literal = /RAW_RUNTIME_STATE =\s*'(.*?[^\\])';\r?\n/s.exec(script)?.[1];
    return literal && JSON.parse(literal.replace(/\\\r?\n|\\(.)/g, "$1"));
  };
  return { ...project.json(join(folder, ".pnp.data.json")), ...project.json(join(folder, ".pnp.cjs"), inScript) };
}

/** Yarn names a package once for each set of peers, as `__virtual__/HASH/LEVELS_UP/PATH`. */
const withoutVirtual = (path: string): string =>
  resolve(path.replace(/\/__virtual__\/[^/]+\/(\d+)\//, (_, levels) => `/${"../".repeat(Number(levels))}`));

/** Unpacks what a compiler reads. Of a script it needs to know only that it exists. */
function unpack(archive: string, into: string): boolean {
  const scripts: Record<string, Uint8Array> = {};
  const filter = ({ name }: { name: string }): boolean => {
    if (SCRIPT.test(name)) scripts[name] = new Uint8Array();
    return TYPES.test(`/${name}`);
  };
  let types: Unzipped;
  try {
    if (!statOf(archive)?.isFile()) return false;
    types = unzipSync(readFileSync(archive), { filter });
  } catch {
    // It is damaged, or lies outside a share. Either way it counts as not installed.
    return false;
  }
  for (const [name, bytes] of Object.entries({ ...scripts, ...types })) {
    const file = join(into, name);
    if (!isInside(file, into)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, bytes);
  }
  return true;
}

/**
 * Lays the archives of a Yarn Plug'n'Play install out in `store`, each beside links to its dependencies. Returns where
 * each `FOLDER/node_modules/NAME` of the packages that are in no archive would lead.
 */
export function unpackPnp(project: ProjectFiles, folder: string, store: string): Map<string, string> {
  const homes = new Map<string, string>();
  const placed = new Map<string, { modules: string; dependencies: PnpPackage["packageDependencies"] }>();
  for (const [name, versions] of stateOf(project, folder).packageRegistryData ?? []) {
    for (const [reference, { packageLocation, packageDependencies }] of versions) {
      const location = withoutVirtual(resolve(folder, packageLocation));
      const [, archive, inner = ""] = /^(.+\.zip)\/(.+)$/.exec(location) ?? [];
      const copy = join(store, archive ?? "");
      if (archive && !statOf(copy) && !unpack(archive, copy)) continue;
      const home = archive ? join(copy, inner) : location;
      homes.set(`${name}@${reference}`, home);
      // Only its virtual names list its peers.
      const dependencies = [...(placed.get(home)?.dependencies ?? []), ...packageDependencies];
      placed.set(home, { modules: join(archive ? copy : home, "node_modules"), dependencies });
    }
  }
  const links = new Map<string, string>();
  for (const [home, { modules, dependencies }] of placed) {
    for (const [name, reference] of dependencies) {
      const target = homes.get(Array.isArray(reference) ? reference.join("@") : `${name}@${reference}`);
      const path = join(modules, name);
      if (!target || target === home || !PACKAGE_NAME.test(name)) continue;
      if (!isInside(modules, store)) links.set(path, target);
      else if (!isLink(path) && !statOf(path)) {
        mkdirSync(dirname(path), { recursive: true });
        symlinkSync(target, path);
      }
    }
  }
  return links;
}

/** A redirect has no conditions, so one kind of import must do for a whole package. */
function modeOf(project: ProjectFiles, folder: string): ImportMode {
  const { module, moduleResolution = module } = readConfig(project, join(folder, "tsconfig.json")).options;
  return /^node(1[68]|20|next)$/i.test(String(moduleResolution)) && project.manifest(folder).type !== "module"
    ? "require"
    : "import";
}

/** An unpacked package's entries as the declarations that stand for them. */
export function declarationsOf(project: ProjectFiles, home: string, importer: string): PackageEntries {
  const declared = (file: string): string[] => {
    const stem = file.replace(/\.([cm]?)js$/, ".d.$1ts");
    return [stem, `${file}.d.ts`, join(file, "index.d.ts")].filter((each) => /\.[cm]?tsx?$/.test(each));
  };
  return Object.fromEntries(
    Object.entries(entriesOf(home, project.manifest(home), modeOf(project, importer))).map(([subpath, targets]) => {
      const files = [...targets.flatMap(declared), ...targets];
      return [subpath, subpath.includes("*") ? files : files.filter((file) => statOf(file)?.isFile())];
    }),
  );
}

/** Under Yarn's loader, the `@types` that count by default are only those that a package itself depends on. */
export function automaticTypes(project: ProjectFiles, folder: string): string[] | undefined {
  if (!project.upFrom(folder).some((each) => statOf(join(each, ".pnp.cjs")))) return undefined;
  const names = Object.keys(dependenciesOf(project.manifest(project.packageAround(folder))));
  return names.flatMap((name) => /^@types\/(.+)/.exec(name)?.[1] ?? []);
}
