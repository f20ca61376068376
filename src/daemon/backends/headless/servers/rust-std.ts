import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { isLink, listing } from "../../../../common/disk.ts";
import { realPath } from "../../../../common/paths.ts";
import { cacheFolder } from "../folders.ts";

/**
 * The standard library's crates without their workspace's manifest. With it, rust-analyzer has cargo resolve their
 * dependencies, which fails offline, and then sees into none of their macros.
 */
export function linkStandardLibrary(sysroot: string): string | undefined {
  const library = realPath(join(sysroot, "lib/rustlib/src/rust/library"));
  if (!existsSync(join(library, "core"))) return undefined;
  const links = cacheFolder("rust-std", library);
  for (const { name } of listing(library).filter((entry) => entry.isDirectory()))
    if (!isLink(join(links, name))) symlinkSync(join(library, name), join(links, name));
  return links;
}
