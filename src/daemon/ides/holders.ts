import type { IdeBackend } from "../model/backend.ts";
import { isIde, isUp } from "../model/backend.ts";
import type { Registry } from "../model/host.ts";

/** The backends in IDEs that have a folder open: those that answer for it, and those that are starting or lost. */
export function holders(registry: Registry, path: string, id?: string): { up: IdeBackend[]; unsettled: IdeBackend[] } {
  const all = registry
    .backendsOf(path)
    .filter(isIde)
    .filter(({ ide }) => id === undefined || ide.id === id);
  return { up: all.filter((each) => isUp(each, path)), unsettled: all.filter((each) => !isUp(each, path)) };
}
