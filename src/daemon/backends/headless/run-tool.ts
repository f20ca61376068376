import { abortable } from "../../../common/async.ts";
import { Child } from "../../system/child.ts";
import type { Command } from "../../system/confinement.ts";
import type { ServerHandle } from "./server-spec.ts";

const MAX_OUTPUT_CHARACTERS = 2 ** 28;

export type ToolHost = Pick<ServerHandle, "env" | "wrap">;

export interface ToolOutput {
  readonly failed: boolean;
  readonly stdout: string;
  /** The end of it, or else how the program ended. */
  readonly stderr: string;
}

/** Runs a program of a server's toolchain as the server itself would. */
export async function runTool(
  command: Command,
  cwd: string,
  { env, wrap }: ToolHost,
  signal: AbortSignal,
): Promise<ToolOutput> {
  signal.throwIfAborted();
  const [program, ...rest] = wrap(command);
  const child = new Child(program, rest, { cwd, env });
  let stdout = "";
  child.stdin.end();
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
    if (stdout.length > MAX_OUTPUT_CHARACTERS) child.kill();
  });
  const ending = await abortable(child.ended, signal).finally(() => void child.stop());
  const how = ending.error?.message ?? `it ended with ${ending.signal ?? `code ${ending.code}`}`;
  return { failed: ending.code !== 0, stdout, stderr: child.lastErrors || how };
}
