import type * as lsp from "vscode-languageserver-protocol";
import { extensionOf } from "../../../code-tools/languages/index.ts";
import type { CodeSymbol, Overlay, Place } from "../../../code-tools/provider.ts";
import { decode, type ReadSource } from "../../../code-tools/text.ts";
import { documentAt, uriOf } from "./convert.ts";
import type { ServerSpec } from "./server-spec.ts";

const MAX_KEPT_OUTLINES = 2000;
const MAX_KEPT_DEFINITIONS = 50_000;

interface OpenDocument {
  text: string;
  version: number;
  /** What the server last published for this version, since the last change to any file. */
  published?: lsp.Diagnostic[];
}

/** The files that a server has open. It reads an open file from rig, never from the disk. */
export class Documents {
  /** Dropped when the file changes. */
  readonly outlines = new Map<string, Promise<CodeSymbol[]>>();
  /** Dropped when any file changes, since an import can draw a file into a project. */
  readonly projects = new Map<string, Promise<string | undefined>>();
  /** By place. Dropped when any file changes. */
  readonly definitions = new Map<string, Place[]>();
  /** For each project, the file that is open to keep it loaded. */
  readonly anchors = new Map<string, string>();
  /** The least recently used first. */
  private readonly open = new Map<string, OpenDocument>();
  private lastVersion = 0;
  overlay: Overlay = {};
  /** The texts of files that do not exist, each open for one question. */
  readonly scratch = new Map<string, string>();

  constructor(
    private readonly spec: ServerSpec,
    private readonly read: ReadSource,
    private readonly notify: (method: string, params: unknown) => void,
  ) {}

  get files(): string[] {
    return [...this.open.keys()];
  }

  get(file: string): OpenDocument | undefined {
    return this.open.get(file);
  }

  /** True if it was not open before. */
  ensureOpen(file: string): boolean {
    const known = this.open.get(file);
    if (known) {
      this.open.delete(file);
      this.open.set(file, known);
      return false;
    }
    const text = this.textOf(file);
    if (text === undefined) return false;
    const document = { text, version: ++this.lastVersion };
    this.open.set(file, document);
    const languageId = this.spec.documentIds?.[extensionOf(file)] ?? this.spec.syntax.id;
    this.notify("textDocument/didOpen", { textDocument: { uri: uriOf(file), languageId, ...document } });
    return true;
  }

  /** Sends an open file's text again if it differs from the disk, or always, to have it checked anew. */
  reload(file: string, { always = false } = {}): void {
    const document = this.open.get(file);
    if (!document) return;
    const text = this.textOf(file);
    if (text === undefined) {
      this.close(file);
      return;
    }
    if (text === document.text && !always) return;
    if (text !== document.text) this.outlines.delete(file);
    const version = ++this.lastVersion;
    this.open.set(file, { text, version });
    this.notify("textDocument/didChange", { textDocument: { uri: uriOf(file), version }, contentChanges: [{ text }] });
  }

  /** Closes a file, unless it must stay open to stand in for the disk's. */
  release(file: string): void {
    if (!Object.hasOwn(this.overlay, file)) this.close(file);
  }

  close(file: string): void {
    this.outlines.delete(file);
    if (this.open.delete(file)) this.notify("textDocument/didClose", documentAt(file));
  }

  /** Has the server see these texts in place of the disk's, and no longer those of the last overlay. */
  show(overlay: Overlay): void {
    const earlier = Object.keys(this.overlay);
    this.overlay = overlay;
    this.forgetFindings();
    for (const file of this.spec.closesOnChange ? this.files : []) this.close(file);
    for (const file of earlier) this.reload(file);
    // A file that is opened before its header would be built with the disk's.
    const isHeader = (file: string): number => Number(this.spec.syntax.headers?.test(file) ?? false);
    for (const file of Object.keys(overlay).sort((a, b) => isHeader(b) - isHeader(a)))
      if (!this.ensureOpen(file)) this.reload(file);
  }

  /** A server cannot be told that a file on the disk does not exist, so it gets an empty one. */
  private textOf(file: string): string | undefined {
    if (Object.hasOwn(this.overlay, file)) return this.overlay[file] ?? "";
    if (this.scratch.has(file)) return this.scratch.get(file);
    const bytes = this.read(file);
    return bytes && decode(bytes);
  }

  /** For when any file has changed. */
  forgetFindings(): void {
    this.definitions.clear();
    this.projects.clear();
    this.anchors.clear();
    for (const document of this.open.values()) document.published = undefined;
  }

  /** Closes the least recently used files past the language's limit. */
  trim(): void {
    if (this.outlines.size > MAX_KEPT_OUTLINES) this.outlines.clear();
    if (this.definitions.size > MAX_KEPT_DEFINITIONS) this.definitions.clear();
    for (const file of this.open.keys()) {
      if (this.open.size <= this.spec.maxOpen) return;
      this.release(file);
    }
  }
}
