import type * as lsp from "vscode-languageserver-protocol";
import type { Syntax } from "../../../code-tools/languages/syntax.ts";
import type { Diagnostic, Overlay } from "../../../code-tools/provider.ts";
import type { ReadSource } from "../../../code-tools/text.ts";
import type { Environment } from "../../../common/environment.ts";
import type { JsonObject } from "../../../common/json.ts";
import type { Command } from "../../system/confinement.ts";
import type { ServerProcess } from "./process.ts";

/** What a server is started for. */
export interface ServerContext {
  readonly root: string;
  readonly files: readonly string[];
  readonly read: ReadSource;
  readonly trusted: boolean;
  /** It serves a share, and so may read only the project and its own toolchain. */
  readonly isConfined: boolean;
  /** A private folder for the server's own data, removed when it stops. */
  readonly dataFolder: string;
  readonly executable: string;
  /** The server's PATH. */
  readonly path: string;
}

export interface ServerLaunch {
  readonly args?: readonly string[];
  readonly env?: Environment;
  readonly initializationOptions?: JsonObject;
  readonly settings?: JsonObject;
  /** The libraries and caches that it needs if it is confined. */
  readonly libraries?: readonly string[];
  /** The folder that it is told to open, where that is not the project's. */
  readonly workspaceFolder?: string;
  /** Paths outside the watched files whose change restarts it. */
  readonly dependsOn?: readonly string[];
}

/** The part of a running server that a language's own steps may use. */
export interface ServerHandle {
  readonly context: ServerContext;
  readonly env: Environment;
  /** A command as it must be run beside this server: confined, if the server is. */
  readonly wrap: (command: Command) => Command;
  request<Result>(method: string, params: unknown): Promise<Result>;
}

/** The messages that rig sends to a server. */
export interface ServerLink {
  notify(method: string, params: unknown): void;
  request<Result>(method: string, params: unknown, signal?: AbortSignal): Promise<Result>;
}

/** Stands between rig and a server that does not see the project as the project's own tools do. */
export interface Companion {
  /** Runs once the server is initialized, before any question. */
  start(): Promise<void>;
  /** Hears each notification that the server is sent. */
  hear(method: string, params: unknown): void;
  /** Answers a request, for which it may `ask` the server. */
  answer(method: string, params: unknown, ask: () => Promise<unknown>): Promise<unknown>;
  /** The name of what checks a file. */
  checkerOf(file: string): Promise<string>;
  /** Why what was found in these files may not be the verdict of the project's compiler. */
  doubts(files: readonly string[], found: readonly Diagnostic[]): Promise<string[]>;
}

/** What a server says is wrong with the project as a whole. */
export interface ProjectTrouble {
  readonly message?: string;
  readonly fatal?: boolean;
  /** The message of a fatal one, if the server turns out to have no sources. */
  readonly ifNoSources?: string;
}

export interface CheckRequest {
  readonly files: readonly string[];
  readonly overlay: Overlay | undefined;
  /** Every file of the project. */
  readonly all: readonly string[];
}

export interface CheckResult {
  readonly diagnostics: Diagnostic[];
  readonly incomplete: string[];
}

export interface ReviewRequest {
  /** What the server found. */
  readonly found: Diagnostic[];
  /** The files that it would not check. */
  readonly refused: readonly string[];
  readonly overlay: Overlay;
  /** Every file of the project. */
  readonly all: readonly string[];
  readonly server: ServerHandle;
  readonly signal: AbortSignal;
  /** The server's diagnostics for a file that does not exist. */
  tryText(file: string, text: string): Promise<lsp.Diagnostic[]>;
}

export interface ReviewResult {
  readonly diagnostics: Diagnostic[];
  /** Those of the refused files that stay unchecked. */
  readonly unchecked: string[];
}

/** How one language's server is run, and what it can be relied on for. */
export interface ServerSpec {
  readonly syntax: Syntax;
  /** LSP's id for an extension, where it is not the language's. */
  readonly documentIds?: Readonly<Record<string, string>>;
  /** The first of these that works is used. */
  readonly commands: () => readonly string[];
  /** Arguments with which a working server exits with 0, for a name that may be an empty stub. */
  readonly probe?: readonly string[];
  /** Other programs that the server cannot work without. */
  readonly needs?: readonly string[];
  /** The command that installs it. */
  readonly install: string;
  /** It runs build scripts, macros or plugins, so it starts only in a trusted folder. */
  readonly runsProjectCode?: boolean;
  /** Unless `online`, the server must download nothing. */
  readonly launch: (context: ServerContext, online?: boolean) => ServerLaunch | Promise<ServerLaunch>;
  readonly companion?: (server: ServerHandle, child: ServerProcess) => Companion | undefined;
  /** Matches the names of the files and left-out folders whose change restarts the server. */
  readonly manifests?: RegExp;
  /** Differs when something that it loads from outside the watched files does, which restarts it too. */
  readonly stamp?: (root: string) => string;
  /** Puts a layer between rig and the server, for files that the server cannot read as they are. */
  readonly layer?: (link: ServerLink, context: ServerContext, spec: ServerSpec) => ServerLink;
  /** Matches the names of other files that it reads. */
  readonly alsoReads?: RegExp;

  /** Says from a notification whether the server has loaded the project. Absent: it has when it reports no work. */
  readonly isLoaded?: (method: string, params: JsonObject) => boolean | undefined;
  /** Says from a notification what is wrong with the project as a whole; nothing, if it is well again. */
  readonly troubleIn?: (method: string, params: JsonObject) => ProjectTrouble | undefined;
  /** Whether it has loaded anything at all, for a complaint that leaves this open. */
  readonly hasSources?: (server: ServerHandle) => Promise<boolean>;
  /** Its requests wait for loading by themselves, so its progress need not be followed. */
  readonly answersWhenReady?: boolean;
  /** It finds every file by itself. Otherwise the files that spell a name are opened, up to `maxOpen`. */
  readonly loadsAll?: boolean;
  /** It indexes the whole project as well, so that no file is missed past `maxOpen`. */
  readonly indexes?: boolean;
  readonly maxOpen: number;
  /** The configured project that holds a file, if any. One open file has it all loaded, and opening is slow. */
  readonly projectOf?: (server: ServerHandle, uri: string) => Promise<string | undefined>;
  /** It takes note of a change on disk late or never, so a changed file is opened. */
  readonly opensChanged?: boolean;
  /** An open file is not checked again when one that it includes changes. */
  readonly closesOnChange?: boolean;
  /** Resolves once the server has digested the changes that it was told of. */
  readonly settle?: (server: ServerHandle) => Promise<unknown>;
  /** Files with different keys are in builds that the server searches one at a time. */
  readonly buildOf?: (file: string, text: string) => string;
  /** Whether a file belongs to the build, for a server that says nothing of one that does not. */
  readonly isBuilt?: (server: ServerHandle, uri: string) => Promise<boolean>;
  /** Matches its error for a place with no symbol, where other servers find nothing. */
  readonly noSymbolError?: RegExp;
  /** Whether its compiler has a symbol at a place, for a server that otherwise guesses a definition by the spelling. */
  readonly hasSymbolAt?: (server: ServerHandle, at: lsp.TextDocumentPositionParams) => Promise<boolean>;
  /** For a name that it cannot resolve, it gives the definition of the call or the operator around it. */
  readonly definesSurroundings?: boolean;
  /** Matches its refusal to rename what overrides a library's member. */
  readonly libraryError?: RegExp;
  /** Matches its commands that only compute an edit. Any other could run tests or write files behind rig's back. */
  readonly editingCommands?: RegExp;
  /** Why answers for this project may be partial, or wrong for want of a build's settings. */
  readonly caveat?: (context: ServerContext) => string | undefined;
  /** Finds diagnostics in place of the server. */
  readonly check?: (request: CheckRequest, server: ServerHandle, signal: AbortSignal) => Promise<CheckResult>;
  /** Corrects the server's diagnostics where it does not see a file as the build does. */
  readonly review?: (request: ReviewRequest) => Promise<ReviewResult>;
  /** Resolves once the server has published a file's diagnostics anew. */
  readonly publishNow?: (server: ServerHandle, uri: string) => Promise<unknown>;
  /** It answers `textDocument/diagnostic`, whatever it declares; or it must not be asked. */
  readonly pullsDiagnostics?: boolean;
}
