import type { Socket } from "node:net";
import { RigError } from "../common/errors.ts";
import { mcpSocket } from "../common/home.ts";
import { isNewer, VERSION } from "../common/version.ts";
import { type DaemonRecord, recordedDaemon } from "../common/wire/daemon-record.ts";
import { dial } from "../common/wire/dial.ts";
import type { Closing } from "../common/wire/shim-protocol.ts";
import { dialOrStart } from "../common/wire/start-daemon.ts";

/** Time for a newer version, or the service manager, to start the daemon before this shim does. */
const SUCCESSOR_MS = 3000;
const FOREIGN_SOCKET_WAIT_MS = 5000;

/** A shim's way to a daemon. */
export interface Route {
  /** It leads to this user's daemon, not to a socket that somebody else serves. */
  readonly isOwn: boolean;
  /** Gives a connection, or throws. `after` is how the last one ended, if that is known. */
  connect(after: Closing | undefined): Promise<Socket>;
  /** The process at the other end now, if it is this user's on this machine. */
  daemon(): DaemonRecord | undefined;
}

export function routeTo(socket: string | undefined): Route {
  if (socket) return { isOwn: false, connect: () => connectToSocket(socket), daemon: () => undefined };
  return { isOwn: true, connect: connectToOwnDaemon, daemon: recordedDaemon };
}

async function connectToOwnDaemon(after: Closing | undefined): Promise<Socket> {
  if (after?.reason === "stop") {
    const socket = await dial(mcpSocket());
    if (socket) return socket;
    throw new RigError("daemon_unavailable", "rig's daemon was stopped with `rigctl stop`.", {
      next: "Ask the user to run `rigctl start`.",
    });
  }
  const isSuccessor = after?.successor !== undefined && !isNewer(after.successor, VERSION);
  return dialOrStart(mcpSocket, after?.reason === "replaced" && !isSuccessor ? SUCCESSOR_MS : 0);
}

/** Somebody else runs the daemon behind this socket, and may be restarting it. */
async function connectToSocket(path: string): Promise<Socket> {
  const deadline = performance.now() + FOREIGN_SOCKET_WAIT_MS;
  while (performance.now() < deadline) {
    const socket = await dial(path);
    if (socket) return socket;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  throw new RigError("daemon_unavailable", `Nothing listens on ${path}.`, {
    next: "Check that rig runs on the host, and that the socket is shared and mounted or forwarded.",
  });
}
