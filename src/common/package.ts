import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Problem } from "./problem.ts";

/** A path inside the installed package. Every executable is a bundle directly under `dist/`. */
export function inPackage(...segments: string[]): string {
  return join(__dirname, "..", ...segments);
}

/** A daemon outlives its package when rig is uninstalled, or a version manager deletes it with its Node. */
export function removedInstall(): Problem | undefined {
  if (existsSync(__dirname)) return undefined;
  return {
    code: "install_removed",
    message: `rig's daemon runs from ${inPackage()}, which has been removed.`,
    mend: "Run `rigctl restart`, which starts the rig that is installed now.",
  };
}
