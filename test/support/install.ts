import { copyFileSync, cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../src/common/version.ts";
import { namesIn } from "../../src/daemon/system/foreign-files.ts";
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

/** A copy of this Node under a prefix in the home. conda's and Homebrew's load libraries from beside their `bin`. */
export function installNode(box, prefix) {
  const [node, lib] = [join(box.files(join(prefix, "bin")), "node"), box.files(join(prefix, "lib"))];
  copyFileSync(process.execPath, node);
  const libraries = join(process.execPath, "../../lib");
  for (const name of namesIn(libraries).filter((each) => /\.(so|dylib)\b/.test(each))) {
    symlinkSync(join(libraries, name), join(lib, name));
  }
  return node;
}
