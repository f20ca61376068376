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
