import type { Environment } from "../../common/environment.ts";
import type { RigError } from "../../common/errors.ts";
import type { TextChange } from "../../common/user-files/write.ts";
import type { Adopter } from "../link/adopter.ts";
import type { Feature, Host } from "../model/host.ts";
import type { IdeTraits } from "../model/ide-traits.ts";

/** IDEs that are found, reached, launched and provisioned in the same way. Creating one must be quick. */
export interface IdeFamily {
  readonly traits: Partial<IdeTraits>;
  /** For when no window can be seen: what of this family would show one, or a whole sentence on what to use instead. */
  readonly windowsAdvice?: { readonly needs?: string; readonly instead?: string };
  /** Keeps the registry in step with its running IDEs. `adopt` takes over an endpoint that is one of them. */
  discovery(host: Host): Feature & { readonly adopt?: Adopter };
  /** Its IDEs whose windows belong to another process than their own, each with that process if it runs. */
  windowProcesses?(): Promise<[ide: string, pid: number | undefined][]>;
  /** Of several with one id, a running one is used, or else the first. One that cannot be read is left out. */
  installations(search: InstallationSearch): Promise<Installation[]>;
  /** Whether the user trusted (true) or refused (false) this very folder, in each IDE. Asked on the way of calls. */
  choicesOn?(folder: string): boolean[];
  /** The folders that the user refused in any IDE. */
  refusals?(): string[];
}

export interface InstallationSearch {
  /** The user's login environment, with its PATH. */
  readonly env: Environment;
  /** `ides.paths` from the config, absolute. A family takes the ones that it recognises. */
  readonly configured: readonly string[];
}

/** An IDE that can be launched. */
export interface Installation {
  /** The same as its backends' `ide.id`: `goland`, `code`. */
  readonly id: string;
  /** For people: `GoLand 2026.2`. */
  readonly product: string;
  /** Its folder or executable. For one from the config, `configuredAs` is the entry that led to it. */
  readonly location: string;
  readonly configuredAs?: string;
  /** Where it was found: `config`, `Toolbox`, `folder`, `snap`, `flatpak` or `PATH`. */
  readonly source: string;
  /** The kinds of backend that it can hold. */
  readonly kinds: readonly string[];
  /** Set if it opens no window, and so needs no display. */
  readonly headless?: boolean;

  /** The pid of its main process, if it runs. 0 if it runs where its pid cannot be seen. */
  runningPid(): Promise<number | undefined>;
  /** When its own list of recent projects says that it last had this folder, in epoch milliseconds. */
  lastOpened?(path: string): Promise<number | undefined>;
  /** The file, among the names at a project's root, that speaks for this IDE. The highest `weight` wins. */
  claim?(names: readonly string[]): { readonly file: string; readonly weight: number } | undefined;
  /**
   * Starts the IDE with the folder, or hands the folder to the running one, in a new window. It may return
   * before the window is there: rig waits until a backend with this id has the project. Throws `RigError`.
   */
  open(launch: Launch): Promise<void>;
  /** What probably holds up a launch of this folder, as a whole sentence. */
  likelyObstacle?(path: string): Promise<string | undefined>;
  /** What is still to do before agents can use it. Changes nothing. Asked before every launch. */
  planProvision(wishes: Wishes): Promise<Plan>;
  /** What would take back rig's changes: all of them, or only those that marked these folders trusted. */
  planUndo(onlyTrustOf?: (path: string) => boolean): Promise<Plan>;
}

export interface Launch {
  /** The project's real path. */
  readonly path: string;
  /** The user's login environment and display. */
  readonly env: Environment;
  /** Aborts when the launch has failed or run out of time. */
  readonly signal: AbortSignal;
  /**
   * Starts a program that outlives the daemon, and returns its pid. If it exits with a code other than 0 before
   * the project answers, the launch fails with its last output. `rigctl close` stops it.
   */
  start(program: Program): Promise<number>;
}

export interface Program {
  /** Absolute. */
  readonly command: string;
  readonly args: readonly string[];
  /** Added to the launch's environment. */
  readonly env?: Environment;
}

export interface Wishes {
  /** Real paths that the user trusts, to be marked so in the IDE. */
  readonly trusted: readonly string[];
  /** Ids of plugins that the user asked to have installed. */
  readonly plugins: readonly string[];
}

export interface Plan {
  readonly steps: readonly ProvisionStep[];
  /** What only the user can do, as whole sentences. */
  readonly obstacles?: readonly string[];
}

export interface ProvisionStep {
  /** In lower case, to follow "rig will": `switch the MCP server on`. */
  readonly description: string;
  /** For a dry run's diff. */
  readonly change?: TextChange;
  /** The IDE would overwrite it or be harmed by it, so it is kept until the IDE has stopped. */
  readonly needsStopped: boolean;
  /** The installations that must all have stopped, if it touches the files of more than its own. */
  readonly touches?: readonly Installation[];
  /** What else must happen first, to follow "until": `GoLand 2026.3 has run once`. The IDE can be launched meanwhile. */
  readonly heldUntil?: string;
  /** Agents cannot use the IDE without it, so its absence is reported. */
  readonly essential?: boolean;
  /** Why it cannot be done, if planning already showed that. */
  readonly fault?: RigError;
  /** Throws `RigError`. */
  apply(): Promise<void> | void;
}

/** An IDE that has yet to answer for the project that rig launched it with. */
export interface Launching {
  readonly ide: string;
  /** The live programs that rig started for it, and its main process. */
  readonly pids: readonly number[];
}

/** Looks at the screen for a dialog that holds up a launch, and returns its title. */
export type DialogFinder = (launch: Launching & { readonly env: Environment }) => Promise<string | undefined>;
