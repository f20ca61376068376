import { existsSync, readdirSync } from "node:fs";
import { inRigHome } from "../home.ts";
import type { Problem } from "../problem.ts";

/** Holds the drafts and records of edits that are under way. */
export const editsFolder = (): string => inRigHome("edits");

/** Holds other writers' bytes that could not be merged with an edit. rig never removes them. */
export const rescuedFolder = (): string => inRigHome("rescued");

export function rescuedFiles(): Problem[] {
  const folder = rescuedFolder();
  if (!existsSync(folder) || readdirSync(folder).length === 0) return [];
  const message = `${folder} holds what other programs wrote to files just as rig replaced them.`;
  return [{ code: "files_rescued", message, mend: "Compare each copy with its file, then remove the folder." }];
}
