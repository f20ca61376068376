import { renameSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

export const ROOT = resolve(fileURLToPath(import.meta.url), "../../..");

export const executable = (name: "rig-mcp" | "rigctl" | "rigd", root = ROOT) => join(root, "dist", `${name}.cjs`);

/** Where `test/real/install/*.sh` put the real clients, servers and peers. */
export const inTestTools = (...segments) =>
  join(process.env.RIG_TEST_TOOLS ?? join(homedir(), ".cache", "rig-test-tools"), ...segments);

const built = new Map();

/** Bundles `test/doubles/<name>.ts` into a script that plain Node runs, and returns its path. */
export function doubleScript(name) {
  if (!built.has(name)) {
    const script = join(ROOT, ".cache", "doubles", `${name}.cjs`);
    const draft = `${script}.${process.pid}.cjs`;
    const entryPoints = [join(ROOT, "test", "doubles", `${name}.ts`)];
    buildSync({ entryPoints, outfile: draft, bundle: true, platform: "node", mainFields: ["module", "main"] });
    renameSync(draft, script);
    built.set(name, script);
  }
  return built.get(name);
}
