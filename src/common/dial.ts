import { connect, type Socket } from "node:net";
import { errnoOf, messageOf, RigError } from "./errors.ts";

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
  const forbidden = ["EPERM", "EACCES", "EROFS"].includes(errnoOf(cause) ?? "");
  const reason = forbidden ? `this process may not use it (${errnoOf(cause)})` : messageOf(cause);
  return new RigError("daemon_unavailable", `Cannot reach rig's daemon through ${path}: ${reason}.`, {
    next: forbidden
      ? "A sandbox such as Codex's shell forbids Unix sockets: use rig's MCP tools, or run this outside the sandbox."
      : "Run `rigctl doctor`.",
    cause,
  });
}
