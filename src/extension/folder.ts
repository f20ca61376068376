import { join, relative, resolve } from "node:path";
import * as vscode from "vscode";
import { RigError } from "../common/errors.ts";
import { isInside, realPath } from "../common/paths.ts";

/** A workspace folder. rig knows it by its real path, and the editor by the path that it was opened through. */
export class Folder {
  readonly path: string;

  constructor(readonly workspaceFolder: vscode.WorkspaceFolder) {
    this.path = realPath(workspaceFolder.uri.fsPath);
  }

  /** The editor's address for a file, given relative to this folder or by an absolute path. */
  uriOf(file: string): vscode.Uri {
    const path = resolve(this.path, file);
    const opened = this.workspaceFolder.uri.fsPath;
    return vscode.Uri.file(isInside(path, this.path) ? join(opened, relative(this.path, path)) : path);
  }

  /** The inverse of `uriOf`: an absolute path, below `path` if the file is in this folder. */
  pathOf({ fsPath }: vscode.Uri): string {
    const opened = this.workspaceFolder.uri.fsPath;
    return isInside(fsPath, opened) ? join(this.path, relative(opened, fsPath)) : fsPath;
  }

  /** For people: relative where it can be. */
  nameOf(uri: vscode.Uri): string {
    if (uri.scheme !== "file") return uri.toString();
    const path = this.pathOf(uri);
    return isInside(path, this.path) ? relative(this.path, path) : path;
  }
}

export function localFolders(): Folder[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.filter(({ uri }) => uri.scheme === "file").map((folder) => new Folder(folder));
}

/** A client that names no project gets the only folder. The daemon always names one. */
export function folderFor(project: string | undefined): Folder {
  const folders = localFolders().filter(({ path }) => project === undefined || path === project);
  if (folders[0] && (project !== undefined || folders.length === 1)) return folders[0];
  throw new RigError("project_not_open", `This window does not have ${project ?? "exactly one folder"} open.`, {
    next: "Call list_projects.",
  });
}
