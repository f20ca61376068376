import type { AgentDoor } from "../agents/door.ts";
import type { Gateway } from "../model/gateway.ts";
import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireRemote(_host: Host, _gateway: Gateway, _door: AgentDoor): Part {
  return { features: [] };
}
