import type { Installation } from "../../../ides/family.ts";

export const CODE_SERVER = "code-server";

/** A desktop member of the VS Code family. */
export interface DesktopEditor {
  /** Its command, which is also the `applicationName` that its windows report. */
  readonly id: string;
  /** Also the name of its bundle on macOS. */
  readonly product: string;
  /** Its folder in `~/.config` or `~/Library/Application Support`. */
  readonly settings: string;
  /** The folder in the user's home that holds `extensions`. */
  readonly data: string;
  /** A name at a project's root that only this editor uses. */
  readonly marker?: string;
}

export const DESKTOP_EDITORS: readonly DesktopEditor[] = [
  { id: "code", product: "Visual Studio Code", settings: "Code", data: ".vscode" },
  {
    id: "code-insiders",
    product: "Visual Studio Code - Insiders",
    settings: "Code - Insiders",
    data: ".vscode-insiders",
  },
  { id: "code-oss", product: "Code - OSS", settings: "Code - OSS", data: ".vscode-oss" },
  { id: "codium", product: "VSCodium", settings: "VSCodium", data: ".vscode-oss" },
  { id: "cursor", product: "Cursor", settings: "Cursor", data: ".cursor", marker: ".cursor" },
  { id: "windsurf", product: "Windsurf", settings: "Windsurf", data: ".windsurf", marker: ".windsurf" },
];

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
