import type { Duplex } from "node:stream";
import { within } from "../../common/async.ts";
import type { Closing } from "../../common/wire/shim-protocol.ts";
import { Session, type SessionOptions } from "./session.ts";

const GOODBYE_MS = 1000;

/** Every agent's session, whichever socket it came in by, so that one shutdown reaches all. */
export class AgentDoor {
  private readonly sessions = new Set<Session>();
  private deaf = false;

  serve(socket: Duplex, options: SessionOptions): void {
    const session = new Session(socket, options);
    if (this.deaf) session.stopListening();
    this.sessions.add(session);
    socket.on("close", () => this.sessions.delete(session));
  }

  stopListening(): void {
    this.deaf = true;
    for (const session of this.sessions) session.stopListening();
  }

  async close(closing: Closing): Promise<void> {
    await within(GOODBYE_MS, Promise.all([...this.sessions].map((session) => session.close(closing))));
  }
}
