import { chmodSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { dirname } from "node:path";
import { MAX_SOCKET_PATH_BYTES } from "../common/home.ts";
import { Multiplexer } from "../common/wire/multiplex.ts";

/** The far end of a share over stdio: it carries each connection to a socket on to the daemon that started it. */
export function listen(path: string): void {
  const fail = (error: Error): never => {
    process.stderr.write(`rig-mcp: ${error.message}\n`);
    process.exit(1);
  };
  if (process.stdout.isTTY) throw new Error("--listen is for `rigctl share` to run, without a terminal (no -t)");
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) throw new Error(`${path} is too long for a socket`);
  if (lstatSync(path, { throwIfNoEntry: false })?.isSocket() === false) throw new Error(`${path} is not a socket`);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // A forerunner may still listen here, behind a link that died without a word.
  rmSync(path, { force: true });
  const server = createServer().on("error", fail);
  server.listen(path, () => {
    chmodSync(path, 0o600);
    // Exits without closing the server, which would unlink a successor's socket.
    const daemon = new Multiplexer(process.stdin, process.stdout, { ended: () => process.exit(0) });
    daemon.greet();
    server.on("connection", (socket) => {
      const channel = daemon.open();
      socket.on("error", () => {}).on("close", () => channel.destroy());
      channel.on("error", () => socket.destroy());
      socket.pipe(channel).pipe(socket);
    });
  });
}
