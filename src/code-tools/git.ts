import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { basicEnvironment } from "../common/environment.ts";
import { messageOf, RigError } from "../common/errors.ts";
import { checkoutAt } from "../common/git.ts";
import { selfAndAncestors } from "../common/paths.ts";
import { decode } from "./text.ts";
import { mapPaced } from "./tree/pace.ts";

/** What a git command prints. A downloaded repository's config can name programs, which stay off. */
async function git(
  folder: string,
  args: readonly string[],
  switchedOff: readonly string[] = [],
  input = "",
): Promise<Buffer> {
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
  const options = { cwd: folder, env, maxBuffer: 2 ** 28, encoding: "buffer" } as const;
  const running = promisify(execFile)("git", ["--no-optional-locks", ...args], options);
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout;
}

/** The entries that a git command lists with `-z`. */
export async function gitList(
  folder: string,
  args: readonly string[],
  switchedOff?: readonly string[],
): Promise<string[]> {
  return (await git(folder, args, switchedOff)).toString().split("\0").filter(Boolean);
}

/** A file that is staged, changed, deleted or untracked. */
export interface Uncommitted {
  readonly file: string;
  /** Its text in the last commit, or null if it is not in that. */
  readonly committed: string | null;
}

/** Those under a folder that `matters` picks. Submodules are not entered. */
export async function uncommittedIn(folder: string, matters: (file: string) => boolean): Promise<Uncommitted[]> {
  const top = [...selfAndAncestors(folder)].find(checkoutAt);
  const next = 'Pass a file or a folder as file; "." checks the whole project.';
  if (!top)
    throw new RigError("invalid_arguments", `${folder} is not in a git repository, so no file counts as changed.`, {
      next,
    });
  try {
    const filters = (await gitList(folder, ["config", "-z", "--list", "--name-only"])).filter((key) =>
      key.startsWith("filter."),
    );
    const status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all", "."];
    const entries = (await gitList(folder, status, filters)).map((entry) => entry.slice(3));
    const paths = [...new Set(entries)].filter((path) => matters(join(top, path)) && !path.includes("\n"));
    const output =
      paths.length > 0
        ? await git(top, ["cat-file", "--batch"], [], paths.map((path) => `HEAD:${path}\n`).join(""))
        : Buffer.alloc(0);
    let at = 0;
    return await mapPaced(paths, (path) => {
      const start = output.indexOf("\n", at) + 1;
      const [, type, size] = /^[\da-f]+ (\w+) (\d+)\n$/.exec(output.toString("utf8", at, start)) ?? [];
      at = size ? start + Number(size) + 1 : start;
      return { file: join(top, path), committed: type === "blob" ? decode(output.subarray(start, at - 1)) : null };
    });
  } catch (cause) {
    throw new RigError("backend_error", `git could not list the changed files: ${messageOf(cause).trim()}`, {
      next,
      cause,
    });
  }
}
