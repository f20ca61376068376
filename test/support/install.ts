import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../src/common/version.ts";
import { ROOT } from "./package.ts";

/** A copy of the package, in a folder of the home, that claims to be this version. */
export function installAs(box, version, folder = `rig-${version}`) {
  const root = box.path(folder);
  for (const part of ["dist", "skill", "systemd"]) cpSync(join(ROOT, part), join(root, part), { recursive: true });
  for (const name of ["rig-mcp.cjs", "rigd.bundle.js", "rigctl.bundle.js"]) {
    const file = join(root, "dist", name);
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(`version="${VERSION}"`, `version="${version}"`));
  }
  return root;
}
