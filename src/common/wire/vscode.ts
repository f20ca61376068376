import * as z from "zod";
import { socketAddress } from "../home.ts";

// What the daemon and the VS Code extension agree on, beyond MCP. docs/vscode.md describes it.

export const EXTENSION = { publisher: "rig", name: "rig" } as const;
export const EXTENSION_ID = `${EXTENSION.publisher}.${EXTENSION.name}`;

/** Rises when a daemon could no longer work with an older extension. */
export const WINDOW_PROTOCOL = 1;

/** In rig's home. A window announces itself by the socket that it puts here. */
export const WINDOWS_FOLDER = "vscode";
export const SOCKET_NAME = /^[\da-f]{12}\.sock$/;
export const windowSocket = (name: string): string => socketAddress(`${WINDOWS_FOLDER}/${name}`);

export const WINDOW_METHOD = {
  /** Answered by the extension host alone, with `WindowFacts`. */
  describe: "rig/describe",
  /** Answered after a round trip to the window, which a host can outlive by hours. */
  probe: "rig/probe",
  /** A notification: `describe` would now answer differently. */
  changed: "rig/changed",
} as const;

export const windowFacts = z.object({
  protocol: z.int(),
  /** The product's `applicationName`, which is also its command: `code`, `cursor`, `code-server`. */
  ide: z.string().regex(/^[a-z][a-z\d-]{0,39}$/),
  product: z.string().max(100),
  /** The editor's main process. Absent when the window is a browser's, or on another machine. */
  pid: z.int().min(2).optional(),
  /** What its title calls the workspace. */
  workspace: z.string().max(1000).optional(),
  folders: z.array(z.string().startsWith("/").max(4096)).max(1000),
});

export type WindowFacts = z.infer<typeof windowFacts>;

/** In the `_meta` of a call. */
export const callFacts = z.object({
  /** The real path of the workspace folder that the call is for. */
  "rig/project": z.string(),
  "rig/agent": z.string(),
});

export type CallFacts = z.infer<typeof callFacts>;
