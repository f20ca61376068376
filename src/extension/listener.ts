import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { ensurePrivateFolder, inRigHome } from "../common/home.ts";
import { WINDOWS_FOLDER, windowSocket } from "../common/wire/vscode.ts";

const CHECK_EVERY_MS = 10_000;

/** This window's socket. One that is left behind tells the daemon of a crash, and one that is removed of a quit. */
export class WindowSocket {
  private readonly id = randomBytes(6).toString("hex");
  private readonly path = inRigHome(WINDOWS_FOLDER, `${this.id}.sock`);
  private server: Server | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly accept: (socket: Socket) => void,
    private readonly report: (error: unknown) => void,
  ) {}

  async start(): Promise<void> {
    // An editor stays open for days, and rig's home may be wiped or mended meanwhile.
    this.timer = setInterval(() => existsSync(this.path) || this.listen().catch(this.report), CHECK_EVERY_MS);
    await this.listen().catch(this.report);
  }

  stop(departure: "quit" | "crashed"): void {
    clearInterval(this.timer);
    if (departure === "quit") rmSync(this.path, { force: true });
    this.server?.close();
  }

  /** The socket gets its name only once it listens, or the daemon could take it for a dead one. */
  private async listen(): Promise<void> {
    this.server?.close();
    const draft = windowSocket(`${this.id}.new`);
    ensurePrivateFolder(inRigHome(WINDOWS_FOLDER));
    this.server = createServer(this.accept).listen(draft);
    await once(this.server, "listening");
    chmodSync(draft, 0o600);
    renameSync(draft, this.path);
  }
}
