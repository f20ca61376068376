import { accessSync, chmodSync, constants, lstatSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { basename, dirname, sep } from "node:path";
import { lock } from "proper-lockfile";
import { RigError } from "../../common/errors.ts";
import { changeOwn, controlSocket, inRigHome, mcpSocket, rigHome } from "../../common/home.ts";
import { realPath } from "../../common/paths.ts";
import { recordDaemon } from "../../common/wire/daemon-record.ts";
import { isListening } from "../../common/wire/dial.ts";
import { ownProcess } from "../system/processes.ts";

const LOCK_OPTIONS = {
  realpath: false,
  stale: 2000,
  retries: { retries: 400, factor: 1, minTimeout: 25 },
  // The check that the socket is still ours catches a starter that was robbed of its lock while asleep.
  onCompromised(): void {},
};

/** A bound socket. It keeps the connections that arrive before anyone serves them. */
export class DaemonSocket {
  private readonly server: Server = createServer((socket) => this.accept(socket));
  private readonly early: Socket[] = [];
  private accept = (socket: Socket): void => void this.early.push(socket.on("error", () => {}));
  private inode = 0;

  /** `path` is the real one, which outlasts the short link to a deep home. */
  private constructor(private readonly path: string) {}

  /** Replaces a socket file that nobody listens on. The caller has made sure of that. */
  static async bind(path: string): Promise<DaemonSocket> {
    const listener = new DaemonSocket(realPath(dirname(path)) + sep + basename(path));
    if (lstatSync(path, { throwIfNoEntry: false })?.isSocket() === false) {
      throw new RigError("daemon_unavailable", `${path} is in the way: it is not a socket.`, { next: "Move it away." });
    }
    rmSync(path, { force: true });
    await new Promise<void>((resolve, reject) =>
      listener.server.on("error", reject).listen({ path, backlog: 4096 }, resolve),
    );
    chmodSync(path, 0o600);
    listener.inode = lstatSync(path).ino;
    return listener;
  }

  serve(accept: (socket: Socket) => void): void {
    this.accept = accept;
    for (const socket of this.early.splice(0)) if (!socket.destroyed) accept(socket);
  }

  /** Whether the path still leads here. */
  isOurs(): boolean {
    try {
      return lstatSync(this.path).ino === this.inode;
    } catch {
      return false;
    }
  }

  /** Closing unlinks the path, whoever is bound there by now, so a displaced listener is left open. */
  close(): void {
    if (this.isOurs()) this.server.close();
  }
}

export interface DaemonSockets {
  readonly mcp: DaemonSocket;
  readonly control: DaemonSocket;
}

/**
 * Makes this process the user's one daemon; undefined if another is. Being bound to mcp.sock is what
 * marks the daemon, and the kernel ends that on any death. The lock only covers probe, unlink and
 * bind, so a killed daemon does not delay the next and an idle one has no lock to keep fresh.
 */
export async function claimSockets(): Promise<DaemonSockets | undefined> {
  if (await isListening(mcpSocket())) return undefined;
  // The lock would take a refusal for contention, and keep trying.
  changeOwn(rigHome(), () => accessSync(rigHome(), constants.W_OK));
  const self = await ownProcess(process.pid);
  // Several processes can take over one stale lock together, so a second lock lines them up.
  const releaseGuard = await lock(inRigHome("guard"), LOCK_OPTIONS);
  const release = await lock(inRigHome("daemon"), LOCK_OPTIONS).finally(() => releaseGuard().catch(() => {}));
  try {
    if (await isListening(mcpSocket())) return undefined;
    // Before the sockets, so that whoever has connected finds this daemon's record.
    if (self) recordDaemon(self);
    return { control: await DaemonSocket.bind(controlSocket()), mcp: await DaemonSocket.bind(mcpSocket()) };
  } finally {
    await release().catch(() => {});
  }
}
