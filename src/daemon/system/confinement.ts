import { execa } from "execa";
import { basicEnvironment } from "../../common/environment.ts";
import { RigError } from "../../common/errors.ts";
import { inPackage } from "../../common/package.ts";
import { realPath } from "../../common/paths.ts";

const PROBE_MS = 10_000;
const HOMEBREW = ["/opt/homebrew", "/home/linuxbrew/.linuxbrew"];
const UNDER_USR = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"];

/** What any program needs to start, and installed software. Nothing here is a user's own, as /etc and /proc can be. */
const SYSTEM = [
  ...["", "/usr", "/usr/local"].flatMap((prefix) => UNDER_USR.map((name) => `${prefix}/${name}`)),
  ...["/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/certs", "/etc/ssl/openssl.cnf"],
  ...["/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf"],
  ...["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"],
  ...["/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"],
  ...["/nix/store", "/snap", "/usr/local/Cellar"],
  ...HOMEBREW.flatMap((prefix) => ["Cellar", "lib", "include"].map((name) => `${prefix}/${name}`)),
  ...["/System/Library", "/System/Cryptexes", "/Library/Developer", "/Library/Frameworks", "/Applications/Xcode.app"],
];

export type Command = readonly [program: string, ...args: string[]];

/** The command that runs another so that it, and all that it starts, can read only these paths and the system's. */
export function confined(command: Command, readable: readonly string[]): Command {
  const paths = [...SYSTEM, ...readable];
  if (process.platform !== "darwin") {
    return [process.execPath, inPackage("dist", "rig-landlock.cjs"), JSON.stringify(paths), ...command];
  }
  const rules = paths.map((_, index) => `(subpath (param "P${index}"))`).join("");
  const profile = `(version 1)(allow default)(deny file-read-data)(allow file-read-data (literal "/")${rules})`;
  const parameters = paths.flatMap((path, index) => ["-D", `P${index}=${realPath(path)}`]);
  return ["/usr/bin/sandbox-exec", "-p", profile, ...parameters, ...command];
}

let hasHeld = false;

/** Throws unless a confined program is seen to read the one file and to be refused the other. */
export async function checkConfinement(): Promise<void> {
  if (hasHeld) return;
  const [allowed, forbidden] = [inPackage("package.json"), "/etc/passwd"];
  const script = '(: < "$0") && ! (: < "$1") 2> /dev/null';
  const [program, ...args] = confined(["/bin/sh", "-c", script, allowed, forbidden], [allowed]);
  const options = { cwd: "/", env: basicEnvironment(), extendEnv: false, reject: false, timeout: PROBE_MS };
  const { failed, stderr } = await execa(program, args, options);
  hasHeld = !failed;
  if (hasHeld) return;
  const cause = stderr ? ` (${stderr.slice(0, 200)})` : "";
  throw new RigError("unsupported", `The host cannot keep a language server inside the share${cause}.`, {
    next: "Ask the user to turn on Landlock (Linux 5.13 or later), or to run rig where the agent runs.",
  });
}
