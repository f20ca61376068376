import type { AgentDoor } from "../agents/door.ts";
import { Advertiser } from "../backends/remote/advertiser.ts";
import { answeringRigs } from "../backends/remote/far-end.ts";
import { Remotes } from "../backends/remote/remotes.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { BackendTool } from "../model/backend.ts";
import type { Gateway } from "../model/gateway.ts";
import type { Host } from "../model/host.ts";
import { listProjects } from "../registry/listing.ts";
import { Shares } from "../shares/shares.ts";
import { Login } from "../system/login.ts";
import type { Part } from "./part.ts";

export function wireRemote(
  host: Host,
  gateway: Gateway,
  door: AgentDoor,
  catalog: Catalog,
): Part & { gateway: Gateway } {
  const login = new Login(host.presence.agents);
  const remotes = new Remotes(host, login.environment);
  const shares = new Shares({ host, gateway, door, catalog, login: login.environment });
  return {
    features: [remotes, shares, new Advertiser(host)],
    gateway: answeringRigs(gateway, host, (agent) => ({
      projects: listProjects(host.registry, undefined, agent),
      tools: catalog.listFor(agent).flatMap(({ name }) => projectTool(catalog, name)),
    })),
    async services() {
      const { remoteService, shareService } = await import("../control/remotes.ts");
      return [remoteService(remotes, login, host), shareService(shares, login, host)];
    },
  };
}

/** Another rig reaches this one's projects, so it hears nothing of its endpoints or of its tools about itself. */
function projectTool(catalog: Catalog, name: string): BackendTool[] {
  const entry = catalog.find(name);
  if (!entry || entry.own?.scope === "global" || entry.sources.some(({ toolPrefix }) => toolPrefix)) return [];
  return [{ definition: entry.definition, class: entry.class, redundant: entry.redundant }];
}
