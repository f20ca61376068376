import { within } from "../../common/async.ts";
import { VERSION } from "../../common/version.ts";
import type { Closing } from "../../common/wire/shim-protocol.ts";
import type { ParsedHello } from "../agents/agent.ts";
import type { ControlServer } from "../control/server.ts";
import type { DaemonSockets } from "../lifecycle/sockets.ts";
import { watchHome } from "../lifecycle/watch-home.ts";
import { openLog } from "../store/log.ts";
import { stopChildren } from "../system/child.ts";
import { wireDaemon } from "./daemon.ts";

const RUNNING_CALLS_MS = 5000;
const FEATURES_CLOSE_MS = 3000;

/** Starts serving on sockets that are already ours. `stopped` resolves once the daemon has shut down. */
export function serve(sockets: DaemonSockets, autoStarted: boolean): { stopped: Promise<{ again: boolean }> } {
  const log = openLog();
  // A bug in one feature must not take every agent's tools away.
  process.on("unhandledRejection", (err) => log.error({ err }, "unhandled rejection"));
  // Node ignores this, but the lock library makes it fatal again. A file at its size limit is only a failed write.
  process.on("SIGXFSZ", () => {});
  process.on("uncaughtExceptionMonitor", (err) => log.fatal({ err }, "crashed"));
  const { settings, lifecycle, gateway, door, pipeline, features, loadControl } = wireDaemon(log, autoStarted);

  const greet = (hello: ParsedHello): ParsedHello => {
    if (!hello.link && !hello.hasReplaced) lifecycle.meetClient(hello.version);
    return hello;
  };
  sockets.mcp.serve((socket) =>
    door.serve(socket, { gateway, greet, takeOver: (version) => lifecycle.takeOver(version) }),
  );
  let control: Promise<ControlServer> | undefined;
  sockets.control.serve(async (socket) => {
    socket.on("error", () => {});
    control ??= loadControl();
    const server = await control;
    if (!socket.destroyed) server.accept(socket);
  });
  const stopWatching = watchHome(() => {
    if (sockets.mcp.isOurs() && sockets.control.isOurs()) settings.reload();
    else lifecycle.stop({ reason: "exit" });
  });
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.on(signal, () => lifecycle.stop({ reason: autoStarted ? "exit" : "replaced" }));
  }
  log.info({ version: VERSION, autoStarted }, "started");

  async function shutDown(closing: Closing): Promise<{ again: boolean }> {
    stopWatching();
    door.stopListening();
    sockets.control.close();
    await pipeline.close(RUNNING_CALLS_MS);
    await within(
      FEATURES_CLOSE_MS,
      Promise.allSettled([...features.map(async (feature) => feature.close?.()), stopChildren()]),
    );
    await (await control)?.close();
    // Last, since a successor may start as soon as this socket is gone.
    sockets.mcp.close();
    await door.close(closing);
    return { again: lifecycle.restartAsked || closing.successor !== undefined };
  }
  return { stopped: lifecycle.ending.then(shutDown) };
}
