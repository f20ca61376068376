import { spawn } from "node:child_process";
import { Writable } from "node:stream";
import { createMessageConnection, type MessageConnection } from "vscode-languageserver-protocol/node";
import type { Environment } from "../../../common/environment.ts";
import { messageOf } from "../../../common/errors.ts";
import { succeeds } from "./locate.ts";

const STDERR_TAIL_CHARACTERS = 600;
/** Has the kernel kill the server with the daemon, even if the server hangs and never sees its input end. */
const DIE_WITH_PARENT = ["/usr/bin/setpriv", "--pdeathsig", "KILL"] as const;

let canDieWithParent: Promise<boolean> | undefined;

export interface ServerProcess {
  readonly pid: number | undefined;
  readonly connection: MessageConnection;
  /** How it ended, with the last of its error output. */
  readonly ended: Promise<string>;
  kill(): void;
}

export async function startProcess(command: readonly string[], cwd: string, env: Environment): Promise<ServerProcess> {
  const [wrapper, ...wrapperArgs] = DIE_WITH_PARENT;
  canDieWithParent ??= succeeds(wrapper, [...wrapperArgs, "true"], "/usr/bin:/bin");
  const [executable = "", ...args] = (await canDieWithParent) ? [...DIE_WITH_PARENT, ...command] : command;
  // Its own process group, so that the compilers that it starts go with it.
  const child = spawn(executable, args, { cwd, env, detached: true });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-STDERR_TAIL_CHARACTERS);
  });
  // The library rethrows a failed write where nobody can catch it, and the exit reports the same.
  const input = new Writable({ write: (chunk, _encoding, done) => child.stdin.write(chunk, () => done()) });
  child.stdin.on("error", () => {});
  const connection = createMessageConnection(child.stdout, input);
  let gone = false;
  const kill = (): void => {
    try {
      if (child.pid && !gone) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has gone already.
    }
  };
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`could not start: ${messageOf(error)}`));
    child.on("exit", (code, signal) => {
      kill();
      gone = true;
      resolve(
        `${signal ? `was ended by ${signal}` : `exited with code ${code}`}${stderr.trim() && `: ${stderr.trim()}`}`,
      );
    });
  });
  ended.then(() => connection.dispose());
  connection.onError(kill);
  return { pid: child.pid, connection, ended, kill };
}
