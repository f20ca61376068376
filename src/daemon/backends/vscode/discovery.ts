import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Dispose, within } from "../../../common/async.ts";
import { messageOf } from "../../../common/errors.ts";
import { inRigHome } from "../../../common/home.ts";
import type { Problem } from "../../../common/problem.ts";
import { dial } from "../../../common/wire/dial.ts";
import {
  SOCKET_NAME,
  WINDOW_METHOD,
  WINDOW_PROTOCOL,
  WINDOWS_FOLDER,
  windowFacts,
  windowSocket,
} from "../../../common/wire/vscode.ts";
import { connectStream } from "../../link/connect.ts";
import type { Link } from "../../link/link.ts";
import type { BackendTool } from "../../model/backend.ts";
import type { Feature, Host } from "../../model/host.ts";
import { namesIn, watchFolder } from "../../system/foreign-files.ts";
import { EditorWindow } from "./window.ts";

const SCAN_EVERY_MS = 2000;
const SCAN_WAIT_MS = 2000;
/** A host that has just started is busy activating every other extension. */
const HANDSHAKE_MS = 30_000;
/** Any other tool of the extension counts as running code. */
const READS = ["vscode_list_commands", "vscode_recipes"];

interface WindowConnection {
  joined?: Promise<void>;
  link?: Link;
  window?: EditorWindow;
  problem?: Problem;
}

/** Finds editor windows by their sockets. A file's name is all that is read, and only this user can put one there. */
export class EditorWindows implements Feature {
  private readonly folder = inRigHome(WINDOWS_FOLDER);
  private readonly connections = new Map<string, WindowConnection>();
  private closed = false;

  constructor(private readonly host: Pick<Host, "registry" | "log">) {}

  async scan(): Promise<void> {
    for (const name of namesIn(this.folder)) {
      if (!SOCKET_NAME.test(name) || this.connections.has(name) || this.closed) continue;
      const connection: WindowConnection = {};
      this.connections.set(name, connection);
      connection.joined = this.join(name, connection);
    }
    const checks = [...this.connections.values()].map(({ window, joined }) => window?.check() ?? joined);
    if (checks.length > 0) await within(SCAN_WAIT_MS, Promise.all(checks));
  }

  watch(): Dispose {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    } catch {
      // No window can announce itself there now, and the timer finds one that does later.
    }
    const watcher = watchFolder(this.folder, () => this.scan());
    const timer = setInterval(() => this.scan(), SCAN_EVERY_MS);
    return () => {
      clearInterval(timer);
      watcher?.close();
    };
  }

  problems(): Problem[] {
    return [...this.connections.values()].flatMap(({ problem }) => problem ?? []);
  }

  close(): void {
    this.closed = true;
    for (const { link } of this.connections.values()) link?.close();
  }

  /** Never rejects. What fails is tried again by a later scan. */
  private async join(name: string, connection: WindowConnection): Promise<void> {
    const path = join(this.folder, name);
    try {
      const socket = await dial(windowSocket(name));
      if (!socket) {
        rmSync(path, { force: true });
        this.connections.delete(name);
        return;
      }
      const link = await connectStream({ input: socket, output: socket, close: () => socket.destroy() }, HANDSHAKE_MS);
      connection.link = link;
      link.closed.then(() => {
        this.connections.delete(name);
        if (!this.closed) connection.window?.end(existsSync(path) ? "crashed" : "quit");
      });
      if (this.closed) link.close();
      else await this.meet(link, connection);
    } catch (error) {
      this.host.log.debug({ socket: name, cause: messageOf(error) }, "an editor window does not answer");
      if (connection.link) connection.link.close();
      else this.connections.delete(name);
    }
  }

  private async meet(link: Link, connection: WindowConnection): Promise<void> {
    const signal = AbortSignal.timeout(HANDSHAKE_MS);
    const facts = windowFacts.safeParse(await link.request(WINDOW_METHOD.describe, {}, { signal })).data;
    if (facts?.protocol !== WINDOW_PROTOCOL) {
      connection.problem = {
        code: "vscode_extension_mismatch",
        message: `A window of ${facts?.ide ?? "an editor"} runs a version of rig's extension that this rig cannot use.`,
        mend: `Run \`rigctl provision${facts ? ` ${facts.ide}` : ""}\`, then reload the window.`,
      };
      return;
    }
    const tools = (await link.listTools(signal)).map(
      (definition): BackendTool => ({ definition, class: READS.includes(definition.name) ? "read" : "execute" }),
    );
    connection.window = new EditorWindow(link, tools, facts, this.host.registry);
    await connection.window.check();
  }
}
