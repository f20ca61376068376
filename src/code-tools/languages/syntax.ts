import { isDeepStrictEqual } from "node:util";
import type { Node } from "web-tree-sitter";
import type { DeclaredAt } from "../parser/classify.ts";
import type { SyntaxPath } from "../parser/path.ts";
import type { Declared, Role, Spelling } from "../parser/spelling.ts";

/** A name of letters, digits and `_`, as most languages have. */
export const PLAIN_NAME = /^[^#@?!']+$/;

/** A spelling that declares its name. */
export type Declaring = Spelling & { readonly declares: Declared };

/** How a language is written. It holds whichever backend answers; how its server runs is a `ServerSpec`. */
export interface Syntax {
  /** LSP's language id. */
  readonly id: string;
  /** For people: `C and C++`. */
  readonly title: string;
  readonly extensions: readonly string[];
  /** Extensions of other languages' sources that can use its symbols. */
  readonly usedFrom?: readonly string[];
  /** Extensions of templates and documents that can. They are no source code by themselves. */
  readonly usedInTemplates?: readonly string[];
  /** Matches the first line of a script that has no extension. */
  readonly shebang?: RegExp;
  /** HTML pages hold scripts in it. */
  readonly runsInPages?: boolean;
  /** By extension, for files that mix it with markup: the same text, with all that is not its code blanked. */
  readonly components?: Readonly<Record<string, (text: string) => Promise<string>>>;
  /** Extensions of those whose markup may write `itemCount` as `item-count`. */
  readonly hyphenatesIn?: readonly string[];
  /** Matches the start of a line that is all comment, and in which no name matters. */
  readonly commentLine?: RegExp;
  readonly grammar?: Grammar;

  /** Which of the marks that some languages allow, as in `valid?`, a name may have. Absent allows all. */
  readonly name?: RegExp;
  /** A name that starts with it is private, and must stay so. */
  readonly privatePrefix?: string;
  /** The words, between blanks, that servers accept as a new name although the language does not. */
  readonly keywords?: string;
  readonly membersMayBeKeywords?: boolean;
  /** Its servers rename onto a name that is taken, so rig has to look. */
  readonly serversAllowClashes?: boolean;

  /** Whether two declarations of one name must change together, for a reason that no server reports. */
  readonly areTwins?: (a: Declaring, b: Declaring, name: string) => boolean;
  /** Whether two declarations of one name may have to, though nothing shows it. */
  readonly mayBeTwins?: (a: Declaring, b: Declaring) => boolean;
  /** How a method's overrides are found: by its class's bases, by asking for implementations, or not at all if servers list them. */
  readonly overrides?: "bases" | "implementations";
  /** Methods that a subclass has by the same name without overriding them. */
  readonly constructors?: readonly string[];
  /** A type fits by its members' names, so renaming one can break a file that never spells it. */
  readonly isStructural?: boolean;
  /** A value can have one of several types, and a use of its member then means that of each. */
  readonly hasUnions?: boolean;
  /** Whether no compiler checks a file's names. */
  readonly isUntyped?: (file: string) => boolean;
  /** A first line that has the compiler check such a file after all. */
  readonly checkDirective?: string;
  /** Whether a part of a name stands in a string that code completes, and then looks up. */
  readonly buildsName?: (part: NamePart, text: string) => boolean;
  /** Callers can name a parameter. */
  readonly hasKeywordArguments?: boolean;
  /** Whether a file can name a member with nothing before it. */
  readonly hasBareMembers?: (file: string) => boolean;
  /** Whether a use that no server resolves is written as one of a member of this kind must be. */
  readonly fitsMember?: (use: Spelling, kind: string) => boolean;
  /** Whether a bare name in one file can mean a global of another. Set where the name alone then decides which. */
  readonly seesGlobal?: (file: string, declaration: Declaring) => boolean;
  /** Code to put before a property so that the compiler faults every value that still brings its old name. */
  readonly tombstone?: (name: string) => string;

  /** The words by which other files import this one. Undefined if it can affect files that never name it. */
  readonly importNames?: (file: string, text: string) => string[] | undefined;
  /** The files of a folder see each other without imports. */
  readonly foldersArePackages?: boolean;
  /** Matches the files whose text others take in, and that are checked only there. */
  readonly headers?: RegExp;
  /** The most files that are checked to prove an edit, beside those that it changes. */
  readonly maxDependents?: number;
}

/** The start or the end of a name, with what stands around it on its line. */
export interface NamePart {
  readonly isStart: boolean;
  readonly before: string;
  readonly after: string;
}

/** How to read a tree-sitter grammar. A slot is `parent_type.field`. */
export interface Grammar {
  /** The name of the grammar for a file. */
  wasm(file: string): string;
  /** The kind of what is declared, by the slot of its name. */
  readonly declarations: Readonly<Record<string, string>>;
  /** By slot, or by the token's type. */
  readonly roles?: Readonly<Record<string, Role>>;
  /** The role of a name that follows each of these operators. */
  readonly accessors: Readonly<Record<string, Role>>;
  /** Types of nodes: imports, what has locals, and what has members. */
  readonly imports: readonly string[];
  readonly functions: readonly string[];
  readonly types: readonly string[];
  /** A declaration that one slot does not tell. False overrules the table. */
  declared?(path: SyntaxPath): DeclaredAt | false | undefined;
  /** The name that a node gives to what is declared in it, if it has no `name` of its own. */
  containerOf?(node: Node): string | undefined;
  /** The language's own word on a place in code, and on one in a comment or a string. */
  inCode?(path: SyntaxPath, role: Role, declares: Declared | undefined): Partial<Spelling> | undefined;
  inText?(path: SyntaxPath, role: Role): Partial<Spelling> | undefined;
}

/** `{ function: "a.name b.name" }` as a table by slot. */
export function bySlot<Value extends string>(slots: Partial<Record<Value, string>>): Record<string, Value> {
  const entries = Object.entries(slots) as [Value, string][];
  return Object.fromEntries(entries.flatMap(([value, list]) => words(list).map((slot) => [slot, value])));
}

export const words = (list: string): string[] => list.trim().split(/\s+/);

/** Whether a name in a string stands as a member or a call would. */
export const looksLikeCode = ({ source: { text }, offset, name }: SyntaxPath): boolean =>
  text[offset - 1] === "." || /^([([]|\.\w)/.test(text.slice(offset + name.length, offset + name.length + 2));

/** Whether both are globals or both members, in containers of the same names. */
export function standAlike({ declares: a }: Declaring, { declares: b }: Declaring): boolean {
  return a.reach === b.reach && !a.scope && isDeepStrictEqual(a.containers, b.containers);
}

/** Whether one is a type, and the other its constructor or destructor. */
export function areTypeAndConstructor(a: Declaring, b: Declaring, name: string): boolean {
  const constructs = ({ declares: method }: Declaring, { declares: type }: Declaring): boolean =>
    method.containers.at(-1) === name &&
    ["class", "struct", "enum"].includes(type.kind) &&
    method.containers.slice(0, -1).every((each) => type.containers.includes(each));
  return constructs(a, b) || constructs(b, a);
}

/** A file's name without its extensions, and for a file that stands for its folder that folder's name too. */
export function stemsOf(file: string, standsForFolder: RegExp): string[] {
  const [stem = "", folder = ""] = file
    .split("/")
    .reverse()
    .map((name) => name.replace(/(?<=.)\..*/, ""));
  return standsForFolder.test(stem) ? [stem, folder] : [stem];
}
