import type { Backend } from "../model/backend.ts";
import type { Registry } from "../model/host.ts";

/** The backends in IDEs that have a folder open: those that answer for it, and those that are starting or lost. */
export function holders(registry: Registry, path: string, id?: string): { up: Backend[]; unsettled: Backend[] } {
  const all = registry.backendsOf(path).filter(({ ide }) => ide && (id === undefined || ide.id === id));
  return { up: all.filter((each) => isUp(each, path)), unsettled: all.filter((each) => !isUp(each, path)) };
}

function isUp(backend: Backend, path: string): boolean {
  return backend.state !== "lost" && ["ready", "indexing"].includes(backend.stateOf?.(path) ?? backend.state);
}
