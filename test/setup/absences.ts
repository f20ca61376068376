import { rmSync } from "node:fs";
import { expect } from "vitest";
import { VERSION } from "../../src/common/version.ts";
import { installAs } from "../support/install.ts";
import { executable } from "../support/package.ts";

/** Sets up from a copy of the package that a test may delete, and leaves no daemon. */
export async function setUpFromCopy(box, env = {}) {
  const rigctl = executable("rigctl", installAs(box, VERSION, "package"));
  expect(await box.run(process.execPath, [rigctl, "setup", "--yes", "--no-ides"], { env })).toMatchObject({ code: 0 });
  await box.rigctl(["stop"]);
}

/** Each takes rig away after `setUpFromCopy`, and returns the cause that an agent should be given. */
export const ABSENCES = {
  "the package gone"(box) {
    rmSync(box.path("package"), { recursive: true });
    return "rig's package was not found";
  },
  // The launcher would find the machine's own Node, so it is made to look for a name that nothing has.
  "Node gone"(box) {
    const launcher = box.read(".rig/bin/rig-mcp").replace(/^node=.*/m, "node=/gone/node");
    box.files(".rig/bin", { "rig-mcp": launcher.replaceAll("$bin/node", "$bin/gone-node") });
    return "Node.js 20.19 or later was not found";
  },
  "rig's folder deleted"(box) {
    rmSync(box.path(".rig"), { recursive: true });
    return "its launcher was deleted";
  },
};
