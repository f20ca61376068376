import { chmodSync, lstatSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type ErrorCode, errnoOf, messageOf, RigError } from "./errors.ts";

/** A socket address holds 104 bytes on macOS, and Node before 24 silently cuts a longer one. */
export const MAX_SOCKET_PATH_BYTES = 103;
const WRITABLE_BY_OTHERS = 0o022;
const STICKY = 0o1000;

export function userHome(): string {
  return process.env.HOME || process.getBuiltinModule("node:os").homedir();
}

/** The folder that holds everything of rig's. No variable but HOME and RIG_HOME decides it. */
export function rigHome(): string {
  return resolve(process.env.RIG_HOME || join(userHome(), ".rig"));
}

export const inUserHome = (path: string): string => join(userHome(), path);

export function inRigHome(...segments: string[]): string {
  return join(rigHome(), ...segments);
}

export const configFile = (): string => inRigHome("config.json");
export const daemonLogFile = (): string => inRigHome("logs", "daemon.log");
export const mcpSocket = (): string => socketAddress("mcp.sock");
export const controlSocket = (): string => socketAddress("control.sock");

/**
 * The address of a socket in rig's home, which this creates and checks. A home too deep for a socket
 * address is reached through a short link in a private folder, remade whenever a cleaner removes it.
 */
export function socketAddress(name: string): string {
  const home = ensurePrivateFolder(rigHome());
  const direct = join(home, name);
  if (Buffer.byteLength(direct) <= MAX_SOCKET_PATH_BYTES) return direct;
  const digest = process.getBuiltinModule("node:crypto").createHash("sha256").update(home).digest("hex");
  const link = join(ensurePrivateFolder(`/tmp/rig-${process.getuid?.()}`), digest.slice(0, 24));
  try {
    symlinkSync(home, link);
  } catch (error) {
    if (errnoOf(error) !== "EEXIST") throw error;
  }
  return join(link, name);
}

/** The folder's mode is the only access control on the sockets, so both ends check it. Returns its real path. */
export function ensurePrivateFolder(path: string): string {
  if (process.platform === "win32") {
    throw new RigError("unsupported", "rig runs on Linux and macOS, not on Windows itself.", {
      next: "Install and run it inside WSL.",
    });
  }
  changeOwn(path, () => mkdirSync(path, { recursive: true, mode: 0o700 }), "daemon_unavailable");
  const uid = process.getuid?.();
  const real = realpathSync.native(path);
  const { uid: owner, mode } = lstatSync(real);
  if (owner !== uid || lstatSync(path).uid !== uid) throw unsafe(path, "belongs to another user", "Remove it");
  if (mode & WRITABLE_BY_OTHERS) throw unsafe(path, "can be written by other users", `Run \`chmod 700 ${path}\``);
  // Nobody else can have put anything in a folder that they could only read.
  if (mode & 0o077) chmodSync(real, 0o700);
  for (let parent = dirname(real); parent !== "/"; parent = dirname(parent)) {
    const parentMode = lstatSync(parent).mode;
    if (parentMode & 0o002 && !(parentMode & STICKY)) {
      throw unsafe(parent, "can be written by everyone", `Run \`chmod o-w ${parent}\``);
    }
  }
  return real;
}

/** Makes a change to a file or folder of rig's own, and turns the system's refusal into an error that says why. */
export function changeOwn<Result>(path: string, change: () => Result, code: ErrorCode = "invalid_file"): Result {
  try {
    return change();
  } catch (cause) {
    if (!errnoOf(cause) || cause instanceof RigError) throw cause;
    throw new RigError(code, `${path} cannot be written: ${messageOf(cause)}.`, { next: mendForWrite(cause), cause });
  }
}

/** What to do about a failed write in rig's home, as a sentence. */
export function mendForWrite(cause: unknown): string {
  const errno = errnoOf(cause);
  if (errno === "EROFS") return "Mount its file system for writing, or set RIG_HOME to a folder that can be written.";
  if (errno === "EACCES" || errno === "EPERM") {
    return `Check the owner and the permissions of ${rigHome()} and of what is in it.`;
  }
  return ["ENOSPC", "EDQUOT", "EFBIG"].includes(errno ?? "") ? "Free some disk space." : "Mend that, and try again.";
}

function unsafe(path: string, fault: string, cure: string): RigError {
  return new RigError("daemon_unavailable", `${path} ${fault}, so rig's sockets would not be private.`, {
    next: `${cure}, or set RIG_HOME to a folder of your own.`,
  });
}
