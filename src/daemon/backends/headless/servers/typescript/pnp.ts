import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unzipSync } from "fflate";
import { isLink, statOf } from "../../../../../common/disk.ts";
import { isInside } from "../../../../../common/paths.ts";
import type { Checkout } from "./checkout.ts";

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
function stateOf(checkout: Checkout, folder: string): PnpState {
  const script = checkout.text(join(folder, ".pnp.cjs")) ?? "";
  const literal = /RAW_RUNTIME_STATE =\s*'(.*?[^\\])';\n/s.exec(script)?.[1];
  if (literal) return JSON.parse(literal.replace(/\\(.)/gs, (_, escaped) => (escaped === "\n" ? "" : escaped)));
  return checkout.json(join(folder, ".pnp.data.json")) ?? {};
}

/** Yarn names a package once for each set of peers, as `__virtual__/HASH/LEVELS_UP/PATH`. */
const withoutVirtual = (path: string): string =>
  resolve(path.replace(/\/__virtual__\/[^/]+\/(\d+)\//, (_, levels) => `/${"../".repeat(Number(levels))}`));

/** Unpacks what a compiler reads. Of a script it needs to know only that it exists. */
function unpack(archive: string, into: string): void {
  const scripts: Record<string, Uint8Array> = {};
  const filter = ({ name }: { name: string }): boolean => {
    if (SCRIPT.test(name)) scripts[name] = new Uint8Array();
    return TYPES.test(`/${name}`);
  };
  const types = unzipSync(readFileSync(archive), { filter });
  for (const [name, bytes] of Object.entries({ ...scripts, ...types })) {
    const file = join(into, name);
    if (!isInside(file, into)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, bytes);
  }
}

/**
 * Lays the archives of a Yarn Plug'n'Play install out in `store`, each beside links to its dependencies. Returns where
 * each `FOLDER/node_modules/NAME` of the packages that are in no archive would lead.
 */
export function unpackPnp(checkout: Checkout, folder: string, store: string): Map<string, string> {
  const homes = new Map<string, string>();
  const placed = new Map<string, { modules: string; dependencies: PnpPackage["packageDependencies"] }>();
  for (const [name, versions] of stateOf(checkout, folder).packageRegistryData ?? []) {
    for (const [reference, { packageLocation, packageDependencies }] of versions) {
      const location = withoutVirtual(resolve(folder, packageLocation));
      const [, archive, inner = ""] = /^(.+\.zip)\/(.+)$/.exec(location) ?? [];
      if (archive && !statOf(archive)) continue;
      const copy = join(store, archive ?? "");
      if (archive && !statOf(copy)) unpack(archive, copy);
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
