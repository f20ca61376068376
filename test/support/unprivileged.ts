import { chmodSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import which from "which";
import { sandbox } from "./fixture.ts";

/**
 * A sandbox whose programs are bound by file modes, also when the tests run as root. Root gives up its capabilities
 * and keeps its uid, since another user could not reach a Node or a checkout under /root.
 */
export function unprivilegedSandbox(options = {}) {
  const box = sandbox(options);
  if (process.getuid() === 0) box.wrapper = [which.sync("setpriv"), "--bounding-set=-all", "--inh-caps=-all"];
  // This runs before the sandbox is removed.
  onTestFinished(() => changeModes(box.root, (mode) => mode | 0o700));
  return box;
}

/** As `chmod -R a-w`, except for sockets, which would then refuse connections. */
export const makeReadOnly = (path) => changeModes(path, (mode) => mode & ~0o222);

function changeModes(path, change) {
  try {
    const stats = lstatSync(path);
    if (stats.isFile() || stats.isDirectory()) chmodSync(path, change(stats.mode));
    if (stats.isDirectory()) for (const name of readdirSync(path)) changeModes(join(path, name), change);
  } catch (error) {
    // A running daemon's files come and go.
    if (error.code !== "ENOENT") throw error;
  }
}
