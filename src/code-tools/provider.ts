// What a backend implements to get every code tool. All of it is plain JSON, so it can cross a socket.
// Files are absolute paths. Lines and characters count from 0, in UTF-16 units, after any byte-order mark.

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface Point {
  file: string;
  position: Position;
}

export interface Place {
  file: string;
  range: Range;
}

/** In the order of LSP's `SymbolKind`, which counts from 1, and of VS Code's, which counts from 0. */
export const SYMBOL_KINDS = (
  "file module namespace package class method property field constructor enum interface function variable " +
  "constant string number boolean array object key null member struct event operator type"
).split(" ");

/** `range` is that of the name if the backend knows it, and of the whole declaration otherwise. */
export interface CodeSymbol extends Place {
  /** As the backend spells it, such as `(*Cart).Total` or `total(int)`. */
  name: string;
  /** One of `SYMBOL_KINDS`, or `symbol`. */
  kind: string;
  container?: string;
  /** The whole declaration. */
  extent?: Range;
  /** Declared inside a function. An outline shows that by its nesting. */
  local?: boolean;
  /** Only in an outline. */
  children?: CodeSymbol[];
}

export interface CallEdge {
  /** The caller of an incoming call, or the callee of an outgoing one. */
  symbol: CodeSymbol;
  /** Where the calls are written. Empty if the backend does not say. */
  sites: Place[];
}

export interface Diagnostic extends Place {
  severity: "error" | "warning" | "info" | "hint";
  message: string;
  code?: string;
}

export interface TextEdit {
  range: Range;
  newText: string;
}

/** One step of an edit. Steps apply in order; the ranges within one step all refer to the text before it. */
export type FileChange =
  | { kind: "edit"; file: string; edits: TextEdit[] }
  | { kind: "create"; file: string }
  | { kind: "move"; file: string; to: string }
  | { kind: "delete"; file: string };

/** Texts that stand in for files during one question. Null is a file that does not exist. */
export type Overlay = Record<string, string | null>;

/** No question changes anything: rig itself writes the changes that come back. */
export interface Questions {
  /** Declarations whose name contains `query`; more may come. With `exact`, only that name is of use. */
  symbols(params: { query: string; exact?: boolean; container?: string }): CodeSymbol[];
  outline(params: { file: string }): CodeSymbol[];
  definition(params: Point): Place[];
  /** The declaration included. */
  references(params: Point): Place[];
  /** Those in the project, unless `withLibraries`. */
  implementations(params: Point & { withLibraries?: boolean }): Place[];
  /** Signature and documentation, as Markdown. Empty if there is none. */
  hover(params: Point): string;
  calls(params: Point & { direction: "incoming" | "outgoing" }): CallEdge[];
  diagnostics(params: { files: string[] }): Diagnostic[];
  /** The diagnostics that there would be with other texts. Nothing is written, and no other question sees them. */
  diagnosticsWith(params: { files: string[]; overlay: Overlay }): Diagnostic[];
  codeActions(params: Place): { title: string; kind?: string }[];
  /** `title` is one that `codeActions` gave for the same place. */
  codeActionChanges(params: Place & { title: string }): FileChange[];
  rename(params: Point & { newName: string }): FileChange[];
  format(params: { file: string }): FileChange[];
}

export type Question = keyof Questions;
export type Params<Asked extends Question> = Parameters<Questions[Asked]>[0];
export type Value<Asked extends Question> = ReturnType<Questions[Asked]>;

export interface Answer<Found> {
  value: Found;
  /** Why it may be partial, as whole sentences. */
  incomplete?: string[];
  /** Those among these reasons that only say that a whole language was left out. */
  skippedLanguages?: string[];
  /** Who inside the backend answered, if it holds several servers. */
  by?: string[];
}

/** An edit that the backend writes itself, so there is no dry run of it. */
export type OwnEdit = ({ kind: "rename"; name: string; newName: string } & Point) | { kind: "format"; file: string };

/** Serves one tool call in one project. */
export interface CodeProvider {
  /** Whether it has an equivalent at all. A tool that needs more is left to the next backend. */
  supports(question: Question): boolean;
  /**
   * Answers for the files as they are on disk now. Undefined declines, and the next backend gets the whole
   * tool call: do so for a language that the backend does not know, and whenever the answer could be stale.
   * Throws `RigError` to fail the call.
   */
  ask<Asked extends Question>(question: Asked, params: Params<Asked>): Promise<Answer<Value<Asked>> | undefined>;
  /** The files whose editor buffers have changes that are not on disk. rig edits none of them. Throws if it cannot tell. */
  unsavedFiles?(): Promise<string[]>;
  /** For a backend whose answers are about its buffers: the text of each that differs from its file. */
  unsavedTexts?(): Promise<Record<string, string>>;
  /** For a backend that cannot hand over its changes. It may throw `Declined` only while nothing has been sent. */
  perform?(edit: OwnEdit): Promise<void>;
}
