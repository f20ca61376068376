import { basicEnvironment, type Environment } from "../../common/environment.ts";
import { errnoOf, messageOf } from "../../common/errors.ts";
import { userHome } from "../../common/home.ts";
import { Child } from "../system/child.ts";
import { connectStream } from "./connect.ts";
import { LinkError } from "./errors.ts";
import type { Link } from "./link.ts";
import type { StreamTarget } from "./stream.ts";

export interface CommandTarget {
  command: string;
  args?: readonly string[];
  /** Added to the basic environment. */
  env?: Environment;
}

export interface StartedCommand extends StreamTarget {
  /** Once it has ended: its exit code, or else `cause`, and the end of its error output. */
  explain(cause: unknown): Promise<string>;
}

/** Starts a stdio server. A failed start is a `LinkError` that explains it. */
export async function connectCommand(target: CommandTarget, timeoutMs: number): Promise<Link> {
  const started = startCommand(target);
  try {
    return await connectStream(started, timeoutMs);
  } catch (cause) {
    throw new LinkError(await started.explain(cause), { delivered: false, cause });
  }
}

export function startCommand({ command, args = [], env }: CommandTarget): StartedCommand {
  const child = new Child(command, args, { cwd: userHome(), env: { ...basicEnvironment(), ...env } });
  const explain = async (cause: unknown): Promise<string> => {
    const { code, error } = await child.ended;
    const output = child.lastErrors && `: ${child.lastErrors}`;
    if (error) return `${command} ${errnoOf(error) === "ENOENT" ? "was not found" : error.message}`;
    return `${code === null ? messageOf(cause) : `${command} exited with code ${code}`}${output}`;
  };
  return { input: child.stdout, output: child.stdin, close: () => child.stop(), explain };
}
