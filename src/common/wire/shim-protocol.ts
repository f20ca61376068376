import type { Environment } from "../environment.ts";
import type { JsonObject } from "../json.ts";
import type { RequestId } from "./rpc.ts";

// What shim and daemon say to each other beside MCP. Shims run for days and meet daemons of any
// version, so a field here may be added but never changed.

/** The shim's first line on each connection. */
export const HELLO = "rig/hello";
/** The daemon tells the shim what it must remember across a crash. */
export const REMEMBER = "rig/remember";
/** The daemon holds a call for review, and will not run it before the shim has answered `RELEASE`. */
export const HELD = "rig/held";
/** A request of the daemon's, with the `call` of a `Held`. By answering, the shim gives up sending that call again. */
export const RELEASE = "rig/release";
/** The shim hands a new daemon a `HeldJob` of the last one's. */
export const RESUME = "rig/resume";
/** The daemon's last line. No request that is still unanswered has run. */
export const CLOSING = "rig/closing";
/** A daemon started by hand or as a service asks an auto-started one to make way. */
export const TAKE_OVER = "rig/take_over";

/** How the daemon's own notifications begin. */
export const OWN_LINE_START = '{"jsonrpc":"2.0","method":"rig/';

/** An agent can name one endpoint of its own in this variable. */
export const DEFAULT_ENDPOINT_VARIABLE = "JETBRAINS_MCP_URL";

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
  /** It knows `HELD`, and answers `RELEASE`. */
  keepsCalls?: boolean;
  /** The value of `DEFAULT_ENDPOINT_VARIABLE`. */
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

export interface Held {
  call: string;
  /** The client's requests that wait for its result. */
  requests: RequestId[];
  /** Set once the client has been told `pending`, after which no request stands for the call. */
  job?: HeldJob;
}

export interface HeldJob {
  /** As the client knows it. */
  id: string;
  /** Those of its `tools/call`. */
  params: JsonObject;
  /** How often it has gone from one daemon to the next. */
  resumes: number;
}

export interface Closing {
  /** After `stop` no running shim starts a daemon. After `replaced` a successor is on its way. */
  reason: "stop" | "replaced" | "exit";
  /** The version that asked for the upgrade. A shim at least that new starts the successor. */
  successor?: string;
}
