import { Writable } from "node:stream";
import { createMessageConnection, type MessageConnection } from "vscode-languageserver-protocol/node";
import type { Environment } from "../../../common/environment.ts";
import { Child } from "../../system/child.ts";

export interface ServerProcess {
  readonly pid: number | undefined;
  readonly connection: MessageConnection;
  /** How it ended, with the last of its error output. */
  readonly ended: Promise<string>;
  kill(): void;
}

export async function startProcess(command: readonly string[], cwd: string, env: Environment): Promise<ServerProcess> {
  const [executable = "", ...args] = command;
  const child = new Child(executable, args, { cwd, env });
  // The library rethrows a failed write where nobody can catch it, and the exit reports the same.
  const input = new Writable({ write: (chunk, _encoding, done) => child.stdin.write(chunk, () => done()) });
  const connection = createMessageConnection(child.stdout, input);
  const kill = (): void => child.kill();
  const ended = child.ended.then(({ code, signal, error }) => {
    if (error) return `could not start: ${error.message}`;
    const output = child.lastErrors && `: ${child.lastErrors}`;
    return `${signal ? `was ended by ${signal}` : `exited with code ${code}`}${output}`;
  });
  ended.then(() => connection.dispose());
  connection.onError(kill);
  return { pid: child.pid, connection, ended, kill };
}
