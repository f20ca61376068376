import { createHash } from "node:crypto";
import { chmodSync, lstatSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Duplex } from "node:stream";
import { deferred, within } from "../../common/async.ts";
import { inRigHome, MAX_SOCKET_PATH_BYTES, socketAddress } from "../../common/home.ts";
import { isListening } from "../../common/wire/dial.ts";
import { Multiplexer } from "../../common/wire/multiplex.ts";
import type { ShareSettings } from "../../config/sections/remotes.ts";
import { DaemonSocket } from "../lifecycle/sockets.ts";
import { type CommandTarget, startCommand } from "../link/child.ts";

const COMMAND_START_MS = 30_000;

/** A way in for a share's agents. */
export interface Entrance {
  /** Resolves with the cause if it stops working. */
  readonly lost: Promise<string>;
  /** Whether its socket was deleted, which raises no event. */
  hasVanished?(): boolean;
  close(): void;
}

type Accept = (connection: Duplex) => void;

/** Mounts and forwards outlast a share, and must not lead to a later one of that name for another folder. */
function defaultSocket({ name, path }: ShareSettings): string {
  return `shares/${name}-${createHash("sha256").update(path).digest("hex").slice(0, 6)}/rig.sock`;
}

export function socketOf(settings: ShareSettings): string | undefined {
  return settings.command ? undefined : (settings.socket ?? inRigHome(defaultSocket(settings)));
}

export async function openSocket(settings: ShareSettings, accept: Accept): Promise<Entrance> {
  const { socket } = settings;
  const path = socket ?? socketAddress(defaultSocket(settings));
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
    throw new Error(`${path} is longer than the ${MAX_SOCKET_PATH_BYTES} bytes that a socket's path may have`);
  }
  if (lstatSync(path, { throwIfNoEntry: false })?.isSocket() === false) throw new Error(`${path} is not a socket`);
  if (await isListening(path)) throw new Error(`something listens on ${path} already`);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const listener = await DaemonSocket.bind(path);
  if (!socket) {
    // rig's home keeps this machine's other users out, while a container that mounts the folder may run as anyone.
    chmodSync(dirname(path), 0o755);
    chmodSync(path, 0o666);
  }
  listener.serve(accept);
  return { lost: deferred<string>().promise, hasVanished: () => !listener.isOurs(), close: () => listener.close() };
}

/** Runs a command that leads to `rig-mcp --listen`. */
export async function openCommand(target: CommandTarget, accept: Accept): Promise<Entrance> {
  const started = startCommand(target);
  const greeted = deferred<true>();
  const ended = deferred<string>();
  const listener = new Multiplexer(started.input, started.output, {
    greeted: () => greeted.resolve(true),
    connection: accept,
    ended: ended.resolve,
  });
  const lost = ended.promise.then((cause) => {
    started.close();
    return started.explain(cause);
  });
  const outcome = await within(COMMAND_START_MS, Promise.race([greeted.promise, ended.promise]));
  if (outcome === true) return { lost, close: () => listener.end("rig closed it") };
  listener.end(`it did not listen within ${COMMAND_START_MS / 1000} s`);
  throw new Error(await lost);
}
