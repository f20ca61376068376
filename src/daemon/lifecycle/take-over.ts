import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { RigError } from "../../common/errors.ts";
import { mcpSocket } from "../../common/home.ts";
import { isObject, parseJson } from "../../common/json.ts";
import { VERSION } from "../../common/version.ts";
import { HANDSHAKE_MS, recordedDaemon, Unresponsive } from "../../common/wire/daemon-record.ts";
import { dial } from "../../common/wire/dial.ts";
import { messageLine } from "../../common/wire/rpc.ts";
import { TAKE_OVER } from "../../common/wire/shim-protocol.ts";
import { claimSockets, type DaemonSockets } from "./sockets.ts";

/** Becomes the daemon, waiting for an auto-started or older one to finish its calls and make way. */
export async function claimOrTakeOver(): Promise<DaemonSockets> {
  for (;;) {
    const sockets = await claimSockets();
    if (sockets) return sockets;
    await askToMakeWay();
    await sleep(10);
  }
}

async function askToMakeWay(): Promise<void> {
  const socket = await dial(mcpSocket());
  if (!socket) return;
  const closed = new Promise<undefined>((resolve) => socket.on("close", () => resolve(undefined)));
  socket.write(messageLine(TAKE_OVER, { version: VERSION }, 1));
  const silence = setTimeout(() => {
    const { message, next } = new Unresponsive(recordedDaemon()?.pid);
    process.stderr.write(`rigd: Waiting, since ${message} ${next}\n`);
  }, HANDSHAKE_MS);
  const data = await Promise.race([once(socket, "data").catch(() => undefined), closed]);
  clearTimeout(silence);
  const answer = parseJson(String(data?.[0]).split("\n", 1)[0] as string);
  const result = isObject(answer) && isObject(answer.result) ? answer.result : undefined;
  if (result?.makingWay === false) {
    socket.destroy();
    throw new RigError("conflict", `rigd ${result.version} is already running, as pid ${result.pid}.`, {
      next: "Run `rigctl stop` first.",
    });
  }
  await closed;
}
