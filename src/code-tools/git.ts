import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { basicEnvironment } from "../common/environment.ts";

/** The entries that a git command lists with `-z`. */
export async function gitList(folder: string, args: readonly string[]): Promise<string[]> {
  // A repository's own config could name a monitor program for git to run.
  const quiet = ["-c", "core.fsmonitor=false", "--no-optional-locks"];
  const options = { cwd: folder, env: basicEnvironment(), maxBuffer: 2 ** 28 };
  const { stdout } = await promisify(execFile)("git", [...quiet, ...args], options);
  return stdout.split("\0").filter(Boolean);
}
