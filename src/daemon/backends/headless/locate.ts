import { execFile } from "node:child_process";
import { dirname, isAbsolute } from "node:path";
import which from "which";
import { basicEnvironment } from "../../../common/environment.ts";
import { RigError } from "../../../common/errors.ts";
import { inUserHome } from "../../../common/home.ts";
import { isInside, realPath } from "../../../common/paths.ts";
import type { Trust } from "../../model/host.ts";
import type { ServerSpec } from "./server-spec.ts";

const PROBE_MS = 10_000;
/** Where installers put servers, though a client's PATH often lacks them. */
const USUAL_FOLDERS = ["go/bin", ".cargo/bin", ".local/bin"];

export interface LocateOptions {
  readonly root: string;
  readonly trusted: boolean;
  /** The share that suspends its trust. */
  readonly share: string | undefined;
  /** The PATH of the agent that asks. */
  readonly path: string | undefined;
}

export function locateOptions(trust: Trust, root: string, path: string | undefined): LocateOptions {
  return { root, path, trusted: trust.isTrusted(root), share: trust.suspendedBy(root) };
}

export interface Located {
  readonly executable: string;
  /** The PATH to run it with. */
  readonly path: string;
}

/** Finds a language's server, or throws with the step that would make it available. */
export async function locateServer(spec: ServerSpec, options: LocateOptions): Promise<Located> {
  const path = searchPath(options);
  const find = (name: string): readonly string[] => which.sync(name, { path, all: true, nothrow: true }) ?? [];
  const commands = spec.commands();
  for (const executable of commands.flatMap(find)) {
    if (spec.probe && !(await succeeds(executable, spec.probe, path))) continue;
    // The programs that it starts are those installed with it, and a script finds the Node that runs rig.
    const located = { executable, path: [dirname(executable), path, dirname(process.execPath)].join(":") };
    const lacking = spec.needs?.find((name) => !which.sync(name, { path: located.path, nothrow: true }));
    if (lacking)
      throw missing(
        `The ${spec.syntax.title} server needs ${lacking}, which is not on PATH.`,
        `Install ${spec.syntax.title}.`,
      );
    if (!spec.runsProjectCode || options.trusted) return located;
    throw untrusted(spec, options);
  }
  throw missing(
    `No ${spec.syntax.title} language server${commands[0] ? ` (${commands[0]})` : ""} is installed.`,
    `To get it: ${spec.install}`,
  );
}

export function succeeds(executable: string, args: readonly string[], path: string): Promise<boolean> {
  const options = { cwd: "/", env: { ...basicEnvironment(), PATH: path }, timeout: PROBE_MS };
  return new Promise((resolve) => execFile(executable, args, options, (error) => resolve(error === null)));
}

/** A program inside an untrusted project, such as one in node_modules/.bin, is the project's code. */
function searchPath({ root, trusted, path }: LocateOptions): string {
  const given = [path, process.env.PATH].flatMap((each) => each?.split(":") ?? []);
  const folders = [...given, ...USUAL_FOLDERS.map(inUserHome)].filter(isAbsolute);
  return [...new Set(folders)].filter((folder) => trusted || !isInside(realPath(folder), root)).join(":");
}

function untrusted({ syntax: { title } }: ServerSpec, { root, share }: LocateOptions): RigError {
  const cause = share ? `agents of the share ${share} can write in ${root}` : `${root} is not trusted`;
  return new RigError("untrusted", `The ${title} server runs the project's own code, and ${cause}.`, {
    next: share
      ? "Ask the user to look at their changes and remove the share, or to run rig where the share's agents run."
      : `Ask the user to run \`rigctl trust ${root}\`.`,
  });
}

function missing(message: string, next: string): RigError {
  return new RigError("missing_dependency", message, { next });
}
