import { accessSync, constants } from "node:fs";
import { noteFailure } from "../../common/disk.ts";
import { RigError } from "../../common/errors.ts";
import { eachPaced } from "./pace.ts";

export type Unread = [path: string, cause: string];

/** macOS keeps a background program out of Documents, Desktop and Downloads, whatever their modes. */
export const MAKE_READABLE =
  process.platform === "darwin"
    ? "Check the permissions, and that Node may use the folder under System Settings, Privacy & Security."
    : "Check the permissions.";

export function unreadableError(what: string, cause: string): RigError {
  return new RigError("invalid_file", `${what} cannot be read (${cause}).`, { next: MAKE_READABLE });
}

export async function unreadableAmong(files: readonly string[]): Promise<Unread[]> {
  const unread: Unread[] = [];
  await eachPaced(files, (file) => {
    try {
      accessSync(file, constants.R_OK);
    } catch (error) {
      noteFailure(error, (cause) => unread.push([file, cause]));
    }
  });
  return unread;
}
