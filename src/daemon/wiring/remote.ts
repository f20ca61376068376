import type { AgentDoor } from "../agents/door.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Gateway } from "../model/gateway.ts";
import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireRemote(
  _host: Host,
  gateway: Gateway,
  _door: AgentDoor,
  _catalog: Catalog,
): Part & { gateway: Gateway } {
  return { features: [], gateway };
}
