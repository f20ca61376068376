import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { RigError } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { errorResult, type ToolResult, textOf, textResult } from "../../common/results.ts";
import type { ProjectListing } from "../model/backend.ts";
import { resultRewrite } from "../model/result-task.ts";
import { mapResult } from "../routing/result-paths.ts";
import { namesIn } from "../system/foreign-files.ts";
import { ShareBounds, type SharedFolder } from "./bounds.ts";

const HIDDEN_PATH = "<outside the share>";
const MAX_PATH_LENGTH = 4096;
/** Stands for a host path's first word until the rest of it has been found. */
const MARK = randomUUID();
/** Between quotes, a path goes on to the closing one. */
const QUOTED_PATH = new RegExp(`(["'\`])${MARK}(?:(?! /|${MARK}).){0,${MAX_PATH_LENGTH}}?\\1(?!\\w)`, "g");
/** Nothing says where a path with spaces ends, so whatever could still be part of it is hidden too. */
const BARE_PATH = new RegExp(String.raw`${MARK}(?:(?! /|:[\s\d/]|:$| ["'\x60]|${MARK}).){0,${MAX_PATH_LENGTH}}`, "gm");
/** The errors in which rig goes on to list other projects. */
const LISTS_PROJECTS = /^Error \[(unknown_project|ambiguous_project|project_mismatch)\]/;

/** Text of the host's, with the share's paths as the agent knows them and no other path of this machine. */
export function sharedText(bounds: ShareBounds, text: string): string {
  // "/api/users" is no path of the host's, and "/home/me" is.
  const isHosts = (path: string): boolean => path !== "/dev/null" && existsSync(`/${path.split("/", 2)[1]}`);
  const mapped = bounds.outward.text(text, (path) => (isHosts(path) ? MARK : path), siblingsIn(bounds.root, text));
  return mapped.replace(QUOTED_PATH, `$1${HIDDEN_PATH}$1`).replace(BARE_PATH, HIDDEN_PATH);
}

/** The folders beside the share, if the text may name one whose name begins with the share's. */
function siblingsIn(root: string, text: string): string[] {
  const mayGoOn = text.split(root).some((after, index) => index > 0 && /^[^/\n]/.test(after));
  return mayGoOn ? namesIn(dirname(root)).map((name) => join(dirname(root), name)) : [];
}

/** What the agent behind a share may see of a result. */
export const sharedResult = resultRewrite(
  "sharedResult",
  "heavy",
  (result, tool: string, folder: SharedFolder, projectListings: readonly RegExp[]) => {
    const bounds = new ShareBounds(folder);
    if (result.isError && [LISTS_PROJECTS, ...projectListings].some((pattern) => pattern.test(textOf(result)))) {
      const message = "The host cannot tell the shared project from its others, or its IDE has closed it.";
      return errorResult(new RigError("project_not_open", message, { next: "Call open_project, then try again." }));
    }
    const visible = tool === "list_projects" && !result.isError ? onlyShared(bounds, result) : result;
    return mapResult(tool, visible, {
      text: (text) => sharedText(bounds, text),
      // A schema's members are named like arguments, but hold no paths.
      keeps: tool === "search_ide_tools" ? undefined : (path) => bounds.reaches(path),
    });
  },
);

/** Without the host's problems and installed IDEs. */
function onlyShared(bounds: ShareBounds, result: ToolResult): ToolResult {
  const all = parseJson(textOf(result)) as { projects: ProjectListing[] } | undefined;
  const projects = all?.projects.filter(({ path }) => path === bounds.root) ?? [];
  return textResult(JSON.stringify({ projects, total: projects.length, launchable: [], problems: [] }));
}
