import { type IdeBackend, isUp } from "../model/backend.ts";
import type { LastIde } from "../model/project.ts";

/** The servers inside one IDE do not all come up at the same moment. */
const SIBLING_SERVER_MS = 3000;

/** Why no backend can take a call for a project just now. */
export type ProjectState =
  /** An IDE has it open, and is starting or has stopped answering. */
  | { readonly is: "unanswering"; readonly backend: IdeBackend }
  /** The IDE that had it has crashed. */
  | { readonly is: "crashed"; readonly crash: LastIde }
  /** It is open, but no server there offers the tool. */
  | { readonly is: "lacking the tool" }
  /** The user closed it. */
  | { readonly is: "quit" }
  | { readonly is: "never opened" };

/** `holders` are the IDEs' servers that have it open, and `last` is the IDE that last had it. */
export function projectState(path: string, holders: readonly IdeBackend[], last: LastIde | undefined): ProjectState {
  const backend = holders.find((each) => !isUp(each, path));
  if (backend) return { is: "unanswering", backend };
  if (last?.departure === "crashed" && !holders.some(({ ide }) => ide.id === last.id))
    return { is: "crashed", crash: last };
  if (holders.length > 0) return { is: "lacking the tool" };
  return { is: last?.departure === "quit" ? "quit" : "never opened" };
}

/** How much longer an IDE that has left may take to come back by itself, or one that has come to start all its servers. */
export function graceLeftMs(holders: readonly IdeBackend[], last: LastIde | undefined, ideWaitMs: number): number {
  const graceMs = last?.departure ? ideWaitMs : holders.length > 0 ? Math.min(ideWaitMs, SIBLING_SERVER_MS) : 0;
  return Math.min(graceMs, (last?.at ?? 0) + graceMs - Date.now());
}
