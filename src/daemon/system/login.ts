import { existsSync } from "node:fs";
import type { Environment } from "../../common/environment.ts";
import { environmentOf } from "./processes.ts";
import { type SessionCaller, userEnvironment } from "./session.ts";

/** What ssh and docker need of the user's login, which the daemon's own environment lacks: PATH and the ssh agent. */
export class Login {
  private sshAgent: string | undefined;
  private asking: Promise<Environment> | undefined;

  constructor(private readonly callers: Iterable<SessionCaller>) {}

  /** Takes note of a caller's ssh agent. Many clients pass their servers none, but have one themselves. */
  async meet({ pid, env }: SessionCaller): Promise<void> {
    const inherited = await environmentOf(pid);
    this.sshAgent = firstAlive(env.SSH_AUTH_SOCK, inherited.SSH_AUTH_SOCK, this.sshAgent);
  }

  /** Many links start together, and share one look. */
  readonly environment = (): Promise<Environment> => {
    this.asking ??= this.ask().finally(() => {
      this.asking = undefined;
    });
    return this.asking;
  };

  private async ask(): Promise<Environment> {
    const user = await userEnvironment([]);
    for (const caller of this.callers) if (caller.pid > 0 && !firstAlive(this.sshAgent)) await this.meet(caller);
    const sshAgent = firstAlive(this.sshAgent, process.env.SSH_AUTH_SOCK, user.SSH_AUTH_SOCK);
    const PATH = [process.env.PATH, user.PATH].filter(Boolean).join(":");
    return sshAgent ? { PATH, SSH_AUTH_SOCK: sshAgent } : { PATH };
  }
}

function firstAlive(...sockets: (string | undefined)[]): string | undefined {
  return sockets.find((socket) => socket && existsSync(socket));
}
