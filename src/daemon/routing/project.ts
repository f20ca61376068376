import { join } from "node:path";
import { RigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { isInside, selfAndAncestors } from "../../common/paths.ts";

/** What routing needs to know about the disk and the IDEs. All paths are real. */
export interface Layout {
  readonly home: string;
  isOpen(folder: string): boolean;
  checkoutKind(folder: string): "main" | "worktree" | undefined;
  hasManifest(folder: string): boolean;
  exists(path: string): boolean;
}

/** Where package managers unpack libraries, each with a manifest of its own. */
const LIBRARY_FOLDER =
  /\/(node_modules|site-packages|pkg\/mod|\.cargo\/registry|\.rustup|\.m2|\.gradle|gems)\/|^\/(usr\/(lib|share|local\/go)|nix\/store)\//;

/**
 * The project that a path belongs to: the deepest open folder around it, else its repository, else the
 * nearest folder with a manifest. The search never leaves a linked worktree, nor reaches the home folder.
 */
export function projectAround(path: string, layout: Layout): string | undefined {
  const folders = [...selfAndAncestors(path)].filter((folder) => !isInside(layout.home, folder));
  let repository: string | undefined;
  for (const folder of folders) {
    if (layout.isOpen(folder)) return folder;
    const kind = layout.checkoutKind(folder);
    if (kind) repository ??= folder;
    if (kind === "worktree") break;
  }
  return repository ?? folders.find((folder) => !LIBRARY_FOLDER.test(folder) && layout.hasManifest(folder));
}

export const FILE_ARGUMENT = /(file|path|director(y|ie)|dir|folder)s?$|^(path|file|directory)(In|To)[A-Z]|^filesTo/i;

const MAX_PATH_LENGTH = 4096;

export function couldBePath(value: unknown): value is string {
  return typeof value === "string" && value !== "" && value.length <= MAX_PATH_LENGTH;
}

/** The values of the arguments that name files or folders, those in a list of edits included. */
export function fileArguments(input: JsonObject): string[] {
  const files: string[] = [];
  for (const key in input) {
    const value = input[key];
    for (const item of Array.isArray(value) ? value : [value]) {
      if (couldBePath(item) && FILE_ARGUMENT.test(key)) files.push(item);
      else if (Array.isArray(value) && typeof item === "object" && item) files.push(...fileArguments(item));
    }
  }
  return files;
}

/** The outermost project that any of these absolute files belongs to. */
export function projectOfFiles(files: readonly string[], layout: Layout): string | undefined {
  return files.flatMap((file) => projectAround(file, layout) ?? []).sort((a, b) => a.length - b.length)[0];
}

/** Refuses a file of another project. One that is in no project, such as a library's, is the backend's to judge. */
export function checkFilesBelong(project: string, files: readonly string[], layout: Layout): void {
  for (const file of files) {
    const owner = isInside(file, project) ? worktreeBetween(project, file, layout) : projectAround(file, layout);
    if (owner === undefined) continue;
    throw new RigError("project_mismatch", `${file} belongs to the project ${owner}, but the call is for ${project}.`, {
      next: "Pass the project_name that the file belongs to, with one call for each project.",
    });
  }
}

function worktreeBetween(project: string, file: string, layout: Layout): string | undefined {
  for (const folder of selfAndAncestors(file)) {
    if (folder === project) break;
    if (layout.checkoutKind(folder) === "worktree") return folder;
  }
  return undefined;
}

/** A caller who names a subfolder may count relative paths from there, while backends count from the root. */
export function checkRelativeFiles(given: string, root: string, files: readonly string[], layout: Layout): void {
  if (given === root) return;
  const doubtful = files.find((file) => layout.exists(join(given, file)) || !layout.exists(join(root, file)));
  if (doubtful === undefined) return;
  throw new RigError(
    "ambiguous_project",
    `${given} lies inside the project ${root}, so "${doubtful}" could mean two files.`,
    {
      next: `Pass ${root} as project_name, with paths relative to it.`,
    },
  );
}
