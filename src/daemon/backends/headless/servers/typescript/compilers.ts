import { join } from "node:path";
import { statOf } from "../../../../../common/disk.ts";
import { checkoutAt } from "../../../../../common/git.ts";
import { isInside } from "../../../../../common/paths.ts";
import { isLegacy } from "./legacy.ts";
import { dependenciesOf, objectIn, type ProjectFiles, stringsIn } from "./project-files.ts";
import type { Compiler, ViewRequest } from "./protocol.ts";
import type { TsConfig } from "./tsconfig.ts";

const BUNDLED_MAJOR = 7;
/** The last version that takes all the removed options without complaint. */
const LEGACY_VERSION = "5";

function declaredVersion(project: ProjectFiles, folder: string): string | undefined {
  const folders = project.upFrom(folder);
  const [range] = folders.flatMap((each) => stringsIn(dependenciesOf(project.manifest(each)).typescript));
  const catalogName = range?.match(/^catalog:(.*)/)?.[1];
  const inCatalog = (each: string): string[] => {
    const { catalog, catalogs } = project.pnpmWorkspace(each);
    return stringsIn(objectIn(objectIn(catalogs)[catalogName || "default"] ?? catalog).typescript);
  };
  return (catalogName === undefined ? range : folders.flatMap(inCatalog)[0])?.match(/(?<!\w)\d+(\.\d+)*/)?.[0];
}

/** The compiler that the project runs in `folder`, and where it is installed. */
export function compilerOf(
  project: ProjectFiles,
  { root, dataFolder, trusted }: ViewRequest,
  folder: string,
  config: TsConfig,
): { compiler: Compiler; home?: string } {
  const home = project.installed("typescript", folder);
  const installed = home && stringsIn(project.manifest(home).version)[0];
  // One above the root is not covered by the project's trust, unless a worktree finds it in its main checkout.
  const checkout = checkoutAt(root);
  const owners = [root, dataFolder, ...(checkout?.kind === "worktree" ? [checkout.main] : [])];
  const isOwn = home && owners.some((owner) => isInside(home, owner));
  const version =
    (isOwn && installed) || declaredVersion(project, folder) || installed || (isLegacy(config) && LEGACY_VERSION);
  if (!version || !(Number.parseInt(version, 10) < BUNDLED_MAJOR)) return { compiler: { kind: "bundled" } };
  const module = isOwn && join(home, "lib", "typescript.js");
  if (!module || !statOf(module)) return { compiler: { kind: "missing", version }, home };
  return { compiler: trusted ? { kind: "own", version, module } : { kind: "untrusted", version }, home };
}
