import { RigError } from "../../common/errors.ts";

/** macOS keeps a background program out of Documents, Desktop and Downloads, whatever their modes. */
export const MAKE_READABLE =
  process.platform === "darwin"
    ? "Check the permissions, and that Node may use the folder under System Settings, Privacy & Security."
    : "Check the permissions.";

export function unreadableError(what: string, cause: string): RigError {
  return new RigError("invalid_file", `${what} cannot be read (${cause}).`, { next: MAKE_READABLE });
}
