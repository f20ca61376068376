import type { RigError } from "../common/errors.ts";
import type { JsonObject } from "../common/json.ts";
import { VERSION } from "../common/version.ts";
import { LATEST_PROTOCOL, PROTOCOLS } from "../common/wire/rpc.ts";

// Codex refuses to start if the handshake fails. So without a daemon the shim answers it, and tells the model why.

const notice = (cause: RigError): string => `rig is missing. Work without its tools, and tell the user. ${cause.text}`;

export function handshakeWithout(cause: RigError, { protocolVersion }: JsonObject = {}): JsonObject {
  return {
    protocolVersion: PROTOCOLS.find((each) => each === protocolVersion) ?? LATEST_PROTOCOL,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: "rig", version: VERSION },
    instructions: notice(cause),
  };
}

/** Some clients show no instructions. A call of this tool tries the daemon again. */
export function toolsWithout(cause: RigError): JsonObject {
  const inputSchema = { type: "object", properties: {} };
  return { tools: [{ name: "list_projects", description: notice(cause), inputSchema }] };
}
