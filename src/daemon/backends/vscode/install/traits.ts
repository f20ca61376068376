import type { Installation } from "../../../ides/family.ts";

/** Above a claim through package.json, and below that of an IDE made for the project's language. */
const SHARED_WEIGHT = 7;
const OWN_WEIGHT = 7.5;

export const SILENT_EXTENSION =
  "If its window is open, rig's extension is disabled there, missing from that window's profile, or sees another RIG_HOME.";

export function claimOf(names: readonly string[], marker?: string): ReturnType<NonNullable<Installation["claim"]>> {
  if (marker && names.includes(marker)) return { file: marker, weight: OWN_WEIGHT };
  const file = names.find((name) => name === ".vscode" || name.endsWith(".code-workspace"));
  return file ? { file, weight: SHARED_WEIGHT } : undefined;
}
