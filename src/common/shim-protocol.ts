import type { Environment } from "./environment.ts";
import type { JsonObject } from "./json.ts";

// What shim and daemon say to each other beside MCP. Shims run for days and meet daemons of any
// version, so a field here may be added but never changed.

/** The shim's first line on each connection. */
export const HELLO = "rig/hello";
/** The daemon tells the shim what it must remember across a crash. */
export const REMEMBER = "rig/remember";
/** The daemon's last line. No request that is still unanswered has run. */
export const CLOSING = "rig/closing";
/** A daemon started by hand or as a service asks an auto-started one to make way. */
export const TAKE_OVER = "rig/take_over";

/** How the daemon's own notifications begin. */
export const OWN_LINE_START = '{"jsonrpc":"2.0","method":"rig/';

export interface Hello {
  version: string;
  agentId: string;
  pid: number;
  cwd: string;
  env: Environment;
  readOnly?: boolean;
  tools?: string[];
  /** The other end is another rig. */
  link?: boolean;
  /** A daemon has made way for this shim before. If its files were rolled back since, a second time would never end. */
  hasReplaced?: boolean;
  /** JETBRAINS_MCP_URL. */
  defaultEndpoint?: string;
  /** The params of the client's `initialize`, once an earlier daemon has answered it. */
  initialize?: JsonObject;
  ownProject?: string;
}

export interface Remember {
  /** The tools whose calls may be sent again. */
  reads?: string[];
  ownProject?: string;
}

export interface Closing {
  /** After `stop` no running shim starts a daemon. After `replaced` a successor is on its way. */
  reason: "stop" | "replaced" | "exit";
  /** The version that asked for the upgrade. A shim at least that new starts the successor. */
  successor?: string;
}
