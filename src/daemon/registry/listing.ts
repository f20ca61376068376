import type { Agent } from "../model/agent.ts";
import type { Backend, ProjectListing } from "../model/backend.ts";
import { isIde, isRemote, labelOf, type RemoteBackend, stateFor } from "../model/backend.ts";
import type { Registry } from "../model/host.ts";

/** Those that have the project open, and those that take any folder. */
export function backendsFor(registry: Registry, path: string): Backend[] {
  const open = registry.backendsOf(path).filter(isIde);
  return [...open, ...registry.backends.filter(({ role }) => role === "headless")];
}

/** Every known project: the agent's own, then those open in an IDE, then the rest and the remotes'. */
export function listProjects(registry: Registry, ownPath: string | undefined, agent?: Agent): ProjectListing[] {
  if (ownPath) registry.project(ownPath);
  const local = registry.projects().map(({ name, path }) => ({
    project_name: name,
    path,
    current: path === ownPath,
    backends: backendsFor(registry, path).map((backend) => ({
      name: labelOf(backend),
      kind: backend.kind,
      product: backend.product,
      state: stateFor(backend, path),
    })),
  }));
  const rank = (listing: ProjectListing): number => (listing.current ? 0 : isOpenInIde(listing) ? 1 : 2);
  local.sort((a, b) => rank(a) - rank(b) || (a.project_name < b.project_name ? -1 : 1));
  return agent?.fromRemote ? local : [...local, ...registry.backends.filter(isRemote).flatMap(remoteListings)];
}

function isOpenInIde({ backends }: ProjectListing): boolean {
  return backends.some(({ kind }) => kind !== "headless");
}

function remoteListings({ remote, state }: RemoteBackend): ProjectListing[] {
  return remote.projects.map((listing) => ({
    project_name: `${remote.name}/${listing.project_name}`,
    path: listing.path,
    current: false,
    backends: listing.backends.map((backend) => (state === "ready" ? backend : { ...backend, state })),
  }));
}
