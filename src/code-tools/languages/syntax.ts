import type { Range } from "../provider.ts";
import type { SourceText } from "../text.ts";

/** A name where it stands in a file. */
export interface Spelling {
  readonly file: string;
  readonly text: SourceText;
  readonly range: Range;
}

/** A name of letters, digits and `_`, as most languages have. */
export const PLAIN_NAME = /^[^#@?!']+$/;

/** How a language is written. It holds whichever backend answers; how its server runs is a `ServerSpec`. */
export interface Syntax {
  /** LSP's language id. */
  readonly id: string;
  /** For people: `C and C++`. */
  readonly title: string;
  readonly extensions: readonly string[];
  /** Extensions of files that can use its symbols, but that its server does not read. */
  readonly usedFrom?: readonly string[];
  /** Matches the first line of a script that has no extension. */
  readonly shebang?: RegExp;
  /** HTML pages hold scripts in it. */
  readonly runsInPages?: boolean;

  /** Which of the marks that some languages allow, as in `valid?`, a name may have. Absent allows all. */
  readonly name?: RegExp;
  /** A name that starts with it is private, and must stay so. */
  readonly privatePrefix?: string;
  /** The words, between blanks, that servers accept as a new name although the language does not. */
  readonly keywords?: string;
  readonly membersMayBeKeywords?: boolean;
  /** Its servers rename onto a name that is taken, so rig has to look. */
  readonly serversAllowClashes?: boolean;
  /** Why a place cannot take a new name, where that depends on what stands around it. */
  readonly objectionTo?: (newName: string, at: Spelling) => { message: string; next: string } | undefined;

  /** Matches each import by name, with the group `module`. Servers stop at its aliases, and at what they cannot resolve. */
  readonly imports?: RegExp;
  /** Matches the statements that pass a symbol on to uses which servers do not count as that symbol's. */
  readonly reexports?: RegExp;
  /** What servers write in a re-export in place of a renamed symbol, so as to keep the old name for importers. */
  readonly aliasFor?: (name: string, newName: string) => string;
  /** The module's name, if this is its default export, which importers may call anything. */
  readonly defaultExportOf?: (at: Spelling) => string | undefined;
  /** Whether this only passes on the symbol of the same name that its file declares. */
  readonly isExportCopy?: (at: Spelling) => boolean;
  /** Exports that are assigned at run time. Servers resolve a use to one, but do not find its uses. */
  readonly assignedExports?: AssignedExports;

  /** Matches the base classes in the text after a class's name, where servers do not follow overrides. */
  readonly bases?: RegExp;
  /** Methods that a subclass has by the same name without overriding them. */
  readonly constructors?: readonly string[];
  /** Matches the files in which every value has a known type, so that a member which is not found is not meant. */
  readonly typedFiles?: RegExp;
}

export interface AssignedExports {
  isExport(at: Spelling): boolean;
  /** Text that every file which imports one has. */
  readonly importMarker: string;
  /** The new text for a use, unless it stays as it is. */
  renamed(use: Spelling, newName: string): string | undefined;
}
