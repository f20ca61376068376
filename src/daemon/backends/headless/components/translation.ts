/** Offsets, in UTF-16 units. */
export type Span = readonly [start: number, end: number];

/** Code of a component, and what it became. If both are of one length, their parts correspond too. */
export interface SpanMapping {
  readonly source: Span;
  readonly generated: Span;
  /** A name here is a use or a declaration in the component. */
  readonly navigates: boolean;
  /** An error here is the component's, unless its code is among `ignoredCodes`. */
  readonly reports: boolean;
  readonly ignoredCodes?: readonly number[];
}

/** One name that stands for a key and a value. Written out, it is the key, `open`, the value and `close`. */
export interface Shorthand {
  readonly name: Span;
  /** What the long form replaces. */
  readonly whole: Span;
  readonly open: string;
  readonly close: string;
}

/** A file that the server is shown and that is not on the disk. */
export interface VirtualFile {
  readonly path: string;
  readonly text: string;
}

export interface GeneratedModule<Mappings = readonly SpanMapping[]> extends VirtualFile {
  readonly mappings: Mappings;
  /** Groups of generated names that are one symbol in the component, but several to TypeScript. */
  readonly links: readonly (readonly Span[])[];
}

/** A component as TypeScript. */
export interface Translation<Mappings = readonly SpanMapping[]> {
  /** The first is what an import of the component gives. */
  readonly modules: readonly GeneratedModule<Mappings>[];
  /** The declarations that generated code relies on, shared with other components. */
  readonly helpers: readonly VirtualFile[];
  readonly scripts: readonly Span[];
  readonly shorthands: readonly Shorthand[];
  readonly syntaxErrors: readonly { readonly span: Span; readonly message: string }[];
  /** Why its diagnostics would not be those of the project's own checker. */
  readonly whyUnchecked?: string;
}

export interface TranslationRequest {
  readonly root: string;
  readonly file: string;
  readonly text: string;
}

/** The only way in which a generator sees the project. */
export type ReadText = (file: string) => string | undefined;

export type Generate = (request: TranslationRequest, read: ReadText) => Translation;
