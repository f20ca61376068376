import { dirname } from "node:path";
import { engines, name as packageName } from "../../../package.json";
import type { Environment } from "../../common/environment.ts";
import { inRigHome, rigHome } from "../../common/home.ts";
import { inPackage } from "../../common/package.ts";
import { standIn } from "./stand-in.ts";

// nvm and Homebrew keep Node in a folder named after its version, and delete that folder later. Desktop programs and
// services lack the shell's PATH. So entries and the service name a small script whose own path never changes.

export type LauncherTarget = "rig-mcp" | "rigd";

export const launcherPath = (name: LauncherTarget): string => inRigHome("bin", name);

/** RIG_HOME, made absolute, if it is set. Whatever starts a launcher has to pass it on. */
export const movedHome = (): Environment => (process.env.RIG_HOME ? { RIG_HOME: rigHome() } : {});

export function launcherText(name: LauncherTarget): string {
  const script = inPackage("dist", `${name}.cjs`);
  const [major, minor] = engines.node.match(/\d+/g) as [string, string];
  const isNewEnough = `const [a, b] = process.versions.node.split("."); process.exit(+(a * 1000 + +b < ${+major * 1000 + +minor}))`;
  return `#!/bin/sh
# Written by rigctl. It starts ${name} wherever Node.js and rig have moved to.
node=${quoted(process.execPath)}
script=${quoted(script)}
[ -x "$node" ] && [ -f "$script" ] && exec "$node" "$script" "$@"

[ -f "$script" ] || for other in ${inAnyVersion(script)}; do script=$other; done
IFS=:
for bin in ${inAnyVersion(dirname(process.execPath))} $PATH /opt/homebrew/bin /usr/local/bin /usr/bin; do
  case $bin in /*) ;; *) continue ;; esac
  [ -x "$node" ] || { "$bin/node" -e '${isNewEnough}' </dev/null >/dev/null 2>&1 && node=$bin/node; }
  [ -f "$script" ] || script=$bin/../lib/node_modules/${packageName}/dist/${name}.cjs
  [ -x "$node" ] && [ -f "$script" ] && exec "$node" "$script" "$@"
done
[ -x "$node" ] && missing="rig's package" || missing="Node.js ${major}.${minor} or later"
echo "${name}: $missing was not found. Install it, then run: rigctl setup" >&2
${name === "rig-mcp" ? FOR_AN_AGENT : ""}exit 127
`;
}

/** A person or another rig is better served by the exit code. */
const FOR_AN_AGENT = `for option; do case $option in --link | --listen* | --version | --help | -h) exit 127 ;; esac; done
[ -t 0 ] || ${standIn("$missing was not found. The user can install it and run rigctl setup, or remove rig from the MCP settings of this agent.")}
`;

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** A pattern for the same path under any other version number. */
function inAnyVersion(path: string): string {
  return path
    .split(/(?<=[/@]v?)\d+(?:\.\d+)+(?:_\d+)?(?=\/)/)
    .map(quoted)
    .join("[0-9]*");
}
