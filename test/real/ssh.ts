import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { executable, inTestTools } from "../support/package.ts";
import { until } from "../support/until.ts";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export function newKey(box, name) {
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", `${box.files("keys")}/${name}`]);
  return box.read("keys", `${name}.pub`);
}

function script(box, path, line) {
  box.files(".", { [path]: `#!/bin/sh\n${line}\n` });
  chmodSync(box.path(path), 0o755);
}

/**
 * Runs a real sshd on loopback for `far`, as a user that exists only in a namespace of its own, and makes it the
 * host `box` for the ssh of `near`. rig-mcp is in far's ~/bin, which is on no PATH.
 */
export async function startSshd(near, far) {
  const port = await freePort();
  const hostKey = newKey(far, "host");
  script(far, "bin/rig-mcp", `exec '${process.execPath}' '${executable("rig-mcp")}' "$@"`);
  far.files("etc", {
    passwd: `dev:x:1234:1234::${far.home}:/bin/sh\n`,
    authorized_keys: newKey(near, "user"),
    sshd_config: [
      ...[`ListenAddress 127.0.0.1:${port}`, `HostKey ${far.path("keys/host")}`, "PidFile none", "StrictModes no"],
      ...[`AuthorizedKeysFile ${far.path("etc/authorized_keys")}`, "PasswordAuthentication no"],
      ...["KbdInteractiveAuthentication no", "PerSourcePenalties no", "StreamLocalBindUnlink yes", ""],
    ].join("\n"),
  });
  // sshd writes its title over its environment, so the sandbox cannot find it to end it.
  const asDev = ["--die-with-parent", "--unshare-user", "--uid", "1234", "--gid", "1234", "--dev-bind", "/", "/"];
  const sshd = [inTestTools("openssh", "bin", "sshd"), "-D", "-e", "-f", far.path("etc/sshd_config")];
  const server = far.spawn("bwrap", [...asDev, "--ro-bind", far.path("etc/passwd"), "/etc/passwd", ...sshd]);
  let log = "";
  server.stderr.on("data", (chunk) => {
    log += chunk;
  });
  await until("sshd listens", () => log.includes("Server listening") || Promise.reject(new Error(log)));

  // ssh finds its config by the user's account and not by HOME, so a wrapper points it at the sandbox's.
  const realSsh = execFileSync("sh", ["-c", "command -v ssh"], { encoding: "utf8" }).trim();
  script(near, "bin/ssh", `exec '${realSsh}' -F '${near.path("ssh/config")}' "$@"`);
  near.env.PATH = `${near.path("bin")}:${near.env.PATH}`;
  const configure = ({ knownKey = hostKey, identity = near.path("keys/user"), more = [] } = {}) =>
    near.files("ssh", {
      known_hosts: knownKey && `[127.0.0.1]:${port} ${knownKey}`,
      config: [
        ...["Host box", "HostName 127.0.0.1", `Port ${port}`, "User dev", `IdentityFile ${identity}`],
        ...[`UserKnownHostsFile ${near.path("ssh/known_hosts")}`, "GlobalKnownHostsFile /dev/null", ...more, ""],
      ].join("\n"),
    });
  configure();
  return { configure, bin: `${far.path("bin")}:${dirname(process.execPath)}` };
}
