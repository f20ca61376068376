import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import which from "which";
import { inUserHome, rigHome, userHome } from "../../../common/home.ts";
import { isInside, realPath, selfAndAncestors } from "../../../common/paths.ts";
import type { ServerContext, ServerSpec } from "./server-spec.ts";

/** Their programs on PATH are stubs, which run others from these folders. */
const VERSION_MANAGERS = [".pyenv", ".rbenv", ".asdf", ".volta", ".local/share/mise", ".local/share/uv/python"];
const UNDER_PREFIX = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];

/** A program, and what was installed with it. */
export function installationOf(program: string): string[] {
  const file = realPath(program);
  // A virtual environment's interpreter is a link to another.
  const environment = join(program, "..", "..");
  if (file !== program && existsSync(join(environment, "pyvenv.cfg")))
    return [...UNDER_PREFIX.map((name) => join(environment, name)), ...installationOf(file)];
  const packages = [...selfAndAncestors(file)].findLast((folder) => basename(folder) === "node_modules");
  if (packages) return [packages];
  const prefix = dirname(dirname(file));
  const hasPrefix = basename(dirname(file)) === "bin" && prefix !== realPath(userHome());
  return [file, ...(hasPrefix ? UNDER_PREFIX.map((name) => join(prefix, name)) : [])];
}

/** What a share's server may read outside the share. */
export function toolchainOf(spec: ServerSpec, context: ServerContext, libraries: readonly string[] = []): string[] {
  const programs = ["node", "python3", ...(spec.needs ?? [])].flatMap(
    (name) => which.sync(name, { path: context.path, nothrow: true }) ?? [],
  );
  const found = [
    ...[context.executable, ...programs].flatMap(installationOf),
    ...VERSION_MANAGERS.map(inUserHome),
    ...libraries,
  ];
  const guarded = [userHome(), rigHome(), context.root].map(realPath);
  // A link in the share leads wherever its agents like, and a folder around the share holds its neighbours.
  const isSafe = (path: string): boolean =>
    !isInside(path, context.root) && !guarded.some((folder) => isInside(folder, realPath(path)));
  return found.filter(isSafe);
}
