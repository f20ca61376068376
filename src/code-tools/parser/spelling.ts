import type { Place, Position, Range } from "../provider.ts";

/** What a name is at one place, by syntax alone. */
export type Role =
  | "comment"
  /** Part of a longer string, or text between tags. */
  | "prose"
  /** A whole string that is only a value, unless the compiler shows otherwise. */
  | "literal"
  /** A string that the language uses as a name, as in `getattr(cart, "total")`. */
  | "string"
  | "name"
  /** After a dot or an arrow. */
  | "member"
  /** After `::`, or a dot that may follow a module. */
  | "qualified"
  /** Of an object or a struct, or of a keyword argument. */
  | "key"
  /** Both a key and a name, as in `{ total }`. */
  | "shorthand"
  /** The same in a pattern, where it declares the name. */
  | "pattern"
  | "import"
  /** In a file for which there is no grammar. */
  | "unparsed";

/** From where a declaration can be named. */
export type Reach = "local" | "parameter" | "member" | "global";

export interface Declared {
  /** One of `SYMBOL_KINDS`, or `parameter` or `macro`. */
  readonly kind: string;
  readonly reach: Reach;
  /** Outermost first. */
  readonly containers: readonly string[];
  /** The whole declaration. */
  readonly extent: Range;
  /** For a local or a parameter, its function. */
  readonly scope?: Range;
  /** What the language's own rules must know of it, such as `static`. */
  readonly marks?: readonly string[];
  /** No other file can name it, unless its own exports it further down. */
  readonly isPrivate?: boolean;
  /** Servers do not rename it, so all its places come from the accounting. */
  readonly isUnserved?: boolean;
  /** For a class, where the names of its bases stand. */
  readonly bases?: readonly Position[];
}

/** One place that spells a name. */
export interface Spelling extends Place {
  readonly role: Role;
  readonly declares?: Declared;
  /** For a member or a key, the other names in its type or literal. */
  readonly siblings?: readonly string[];
  /** The name under which the symbol goes on from here, as in `import { a as b }`. It may be this very place. */
  readonly alias?: Range;
  /** The type that it is a member of by the syntax around it, as in `Cart::total` or `this.total`. For a keyword argument, the callee. */
  readonly receiver?: string;
  readonly isCall?: boolean;
  /** In a macro's body or a documentation example: code that means nothing until it is expanded. */
  readonly isTemplate?: boolean;
  /** It passes on the name of its module's own symbol, as in `exports.a = a`. */
  readonly isExport?: boolean;
  /** Importers may call it anything. */
  readonly isDefaultExport?: boolean;
  /** Its path starts in the project, as with `crate::`, so it means nothing of a library. */
  readonly isInProject?: boolean;
  /** The name of a component in a tag. */
  readonly isTag?: boolean;
}

export const isCode = ({ role }: Spelling): boolean => !["comment", "prose", "literal", "string"].includes(role);
