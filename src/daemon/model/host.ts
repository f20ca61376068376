import type { Logger } from "pino";
import type { Dispose, Emitter } from "../../common/async.ts";
import type { Problem } from "../../common/problem.ts";
import type { ConfigEdit } from "../../config/file.ts";
import type { Config } from "../../config/schema.ts";
import type { Agent } from "./agent.ts";
import type { Backend } from "./backend.ts";
import type { IdeTraits } from "./ide-traits.ts";
import type { Departure, LastIde, Project } from "./project.ts";
import type { OwnTool } from "./tool.ts";

export interface Settings {
  /** The last good settings. A new object after each reload. */
  readonly current: Config;
  readonly changed: Emitter;
  /** Edits config.json, keeping the user's other bytes, and reloads before it returns. */
  edit(plan: (current: Config) => ConfigEdit[]): void;
}

/** The live backends, and every project that has a name. */
export interface Registry {
  readonly backends: readonly Backend[];
  readonly changed: Emitter;
  /** A folder got a name, and so is listed from now on. */
  readonly projectNamed: Emitter;
  /** Adds a backend, or takes note that it changed. A project that it no longer has counts as closed. */
  put(backend: Backend): void;
  /** `departure` decides whether a later call may launch the IDE again. Leave it out when the IDE itself lives on. */
  remove(backend: Backend, departure?: Departure): void;
  /** The backends that have exactly this folder open, lost ones included. */
  backendsOf(path: string): readonly Backend[];
  /** The project at a real path, named now if it has no name yet. */
  project(path: string): Project;
  named(name: string): Project | undefined;
  /** Every named project whose folder exists. */
  projects(): Project[];
  lastIde(path: string): LastIde | undefined;
}

/** Who is using the daemon. */
export interface Presence {
  readonly agents: ReadonlySet<Agent>;
  /** An agent came or left. */
  readonly changed: Emitter;
  /** Counts an agent as present, which is also a `hold`, until disposed. */
  join(agent: Agent): Dispose;
  /** Keeps discovery running and the daemon from idling out, until disposed. */
  hold(): Dispose;
  /** Resolves when the scan that began with the present run of discovery has finished. */
  scanned(): Promise<void>;
  /** Has every feature look again, now. */
  rescan(): Promise<void>;
}

export interface Trust {
  /** Whether the user trusts this real path, through rig or in an IDE, and no share suspends that. Worktrees inherit it. */
  isTrusted(path: string): boolean;
  /** The name of a share whose agents can write in this folder, and so could put their code into its build. */
  suspendedBy(path: string): string | undefined;
  readonly changed: Emitter;
}

/** What the daemon's core gives to each feature. */
export interface Host {
  readonly log: Logger;
  readonly settings: Settings;
  readonly registry: Registry;
  readonly presence: Presence;
  readonly trust: Trust;
  readonly ideTraits: IdeTraits;
}

/** A part that plugs into the core: a kind of backend, a set of tools, or both. Creating one must be quick. */
export interface Feature {
  /** Looks once for what is there now. It waits for no one server longer than about two seconds. */
  scan?(): Promise<void>;
  /** Keeps looking until disposed. Nothing polls outside of this, so an unused daemon sleeps. */
  watch?(): Dispose;
  readonly tools?: readonly OwnTool[];
  problems?(): Problem[];
  /** Whether others count on the daemon without being able to start it. It then does not idle out, yet sleeps. */
  isNeeded?(): boolean;
  close?(): Promise<void> | void;
}
