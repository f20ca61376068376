import type { MessageInitShape } from "@bufbuild/protobuf";
import { within } from "../common/async.ts";
import { sessionEnvironment } from "../common/environment.ts";
import { RigError } from "../common/errors.ts";
import { controlSocket, mcpSocket, rigHome } from "../common/home.ts";
import { currentFolder } from "../common/paths.ts";
import { isNewer, VERSION } from "../common/version.ts";
import { HANDSHAKE_MS } from "../common/wire/daemon-record.ts";
import { dial, isListening, unreachable } from "../common/wire/dial.ts";
import { dialOrStart } from "../common/wire/start-daemon.ts";
import type { CallerSchema } from "../gen/rig/v1/common_pb.ts";
import { DaemonService, type HandshakeResponse } from "../gen/rig/v1/daemon_pb.ts";
import type { DaemonConnection } from "./connection.ts";
import { note } from "./output.ts";

// The one way from rigctl to the daemon.

const REPLACE_WAIT_MS = 3000;

export interface Reached {
  readonly daemon: DaemonConnection;
  readonly info: HandshakeResponse;
}

export function caller(): MessageInitShape<typeof CallerSchema> {
  return { cwd: currentFolder(), pid: process.pid, env: sessionEnvironment() };
}

/** The daemon, started if none runs and replaced if it is older than this rigctl. */
export async function connect(): Promise<DaemonConnection> {
  return (await reach()).daemon;
}

export async function reach(holdBackMs = 0): Promise<Reached> {
  const first = await startAndGreet(holdBackMs);
  if (!isNewer(VERSION, first.info.version)) return first;
  const watch = await watchDaemon();
  await first.daemon.call(DaemonService.method.handshake, { clientVersion: VERSION }).catch(() => {});
  if (!watch || (await within(REPLACE_WAIT_MS, watch.gone))) return startAndGreet(0);
  watch.close();
  note(`rigd ${first.info.version} is busy. It makes way for ${VERSION} once its calls have ended.`);
  return first;
}

/** The daemon if one runs. This never starts or replaces one. */
export async function reachIfRunning(timeoutMs = HANDSHAKE_MS): Promise<Reached | undefined> {
  try {
    return (await isListening(controlSocket())) ? await greet(timeoutMs) : undefined;
  } catch (error) {
    throw unreachable(rigHome(), error);
  }
}

/** As `reachIfRunning`, for a command that has nothing to show without a daemon. */
export async function reachRunning(): Promise<Reached> {
  const reached = await reachIfRunning();
  if (reached) return reached;
  throw new RigError("daemon_unavailable", `rig's daemon is not running: nothing listens on ${controlSocket()}.`, {
    next: "Agents start it when they need it; so does `rigctl start`.",
  });
}

/** The daemon closes its agents' connections last of all, so one of those tells when it has gone. */
export async function watchDaemon(): Promise<{ gone: Promise<true>; close(): void } | undefined> {
  const socket = await dial(mcpSocket());
  if (!socket) return undefined;
  const gone = new Promise<true>((resolve) => socket.resume().on("close", () => resolve(true)));
  return { gone, close: () => socket.destroy() };
}

async function startAndGreet(holdBackMs: number): Promise<Reached> {
  for (let triesLeft = 2; ; triesLeft--) {
    (await dialOrStart(controlSocket, holdBackMs)).destroy();
    try {
      return await greet(HANDSHAKE_MS);
    } catch (error) {
      // It may have idled out between the dial and the handshake.
      if (triesLeft === 0 || (await isListening(controlSocket()))) throw error;
    }
  }
}

async function greet(timeoutMs: number): Promise<Reached> {
  // Loaded here, so that help and wrong usage do not pay for gRPC.
  const { DaemonConnection } = await import("./connection.ts");
  const daemon = new DaemonConnection(controlSocket());
  return { daemon, info: await daemon.call(DaemonService.method.handshake, {}, { timeoutMs }) };
}
