import { connect, type Socket } from "node:net";
import { errnoOf, messageOf, RigError } from "../errors.ts";

/** What a connect gives when nothing listens, or when the listener is just leaving. */
const NOBODY_THERE = ["ENOENT", "ECONNREFUSED", "ECONNRESET", "ENOTSOCK"];

/** Connects to a Unix socket; undefined if nothing listens there. Any other failure does not mean dead, and throws. */
export function dial(address: string): Promise<Socket | undefined> {
  return new Promise((resolve, reject) => {
    const socket = connect(address, () => resolve(socket));
    socket.on("error", (error) => {
      if (NOBODY_THERE.includes(errnoOf(error) ?? "")) resolve(undefined);
      else reject(unreachable(address, error));
    });
  });
}

export async function isListening(address: string): Promise<boolean> {
  const socket = await dial(address);
  socket?.destroy();
  return socket !== undefined;
}

export function unreachable(path: string, cause: unknown): RigError {
  if (cause instanceof RigError) return cause;
  // A file's mode gives EACCES, and a read-only mount EROFS. Only a policy gives this.
  const sandboxed = errnoOf(cause) === "EPERM";
  const reason = sandboxed ? "this process may not use it (EPERM)" : messageOf(cause);
  const mend = errnoOf(cause) === "EACCES" ? `Check the owner and the permissions of ${path}.` : "Run `rigctl doctor`.";
  return new RigError("daemon_unavailable", `Cannot reach rig's daemon through ${path}: ${reason}.`, {
    next: sandboxed
      ? "A sandbox such as Codex's shell forbids Unix sockets: use rig's MCP tools, or run this outside the sandbox."
      : mend,
    cause,
  });
}
