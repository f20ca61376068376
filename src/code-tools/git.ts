import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { basicEnvironment } from "../common/environment.ts";

/** The entries that a git command lists with `-z`. A downloaded repository's config can name programs, which stay off. */
export async function gitList(
  folder: string,
  args: readonly string[],
  switchedOff: readonly string[] = [],
): Promise<string[]> {
  const keys = ["core.fsmonitor", ...switchedOff];
  const overrides = keys.flatMap((key, index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, ""],
  ]);
  // A partial clone would fetch what it lacks, through a command that its config names.
  const offline = { GIT_ALLOW_PROTOCOL: "", GIT_NO_LAZY_FETCH: "1" };
  const env = {
    ...basicEnvironment(),
    ...offline,
    ...Object.fromEntries(overrides),
    GIT_CONFIG_COUNT: String(keys.length),
  };
  const { stdout } = await promisify(execFile)("git", ["--no-optional-locks", ...args], {
    cwd: folder,
    env,
    maxBuffer: 2 ** 28,
  });
  return stdout.split("\0").filter(Boolean);
}

/** The staged, unstaged and untracked files under a folder, from its repository's root. Submodules are not entered. */
export async function gitChanges(folder: string): Promise<string[]> {
  const filters = (await gitList(folder, ["config", "-z", "--list", "--name-only"])).filter((key) =>
    key.startsWith("filter."),
  );
  const status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all", "."];
  return (await gitList(folder, status, filters)).map((entry) => entry.slice(3));
}
