import { TextDocument } from "vscode-languageserver-textdocument";
import { components } from "../../../../code-tools/languages/components.ts";
import { extensionOf } from "../../../../code-tools/languages/index.ts";
import { decode } from "../../../../code-tools/text.ts";
import { eachPaced } from "../../../../code-tools/tree/pace.ts";
import { coalesced } from "../../../../common/async.ts";
import { documentAt, fileOf, uriOf } from "../convert.ts";
import type { ServerContext, ServerLink, ServerSpec } from "../server-spec.ts";
import { MappedModule } from "./module.ts";
import { translate } from "./thread.ts";
import type { ReadText, VirtualFile } from "./translation.ts";

const OPENED_AT_ONCE = 20;

export const isComponent = (fileOrUri: string): boolean => Object.hasOwn(components, extensionOf(fileOrUri));

/** Keeps the translation of every component open in the server, which can resolve an import of it only then. */
export class ComponentMirror {
  /** By the component's path. */
  private readonly components = new Map<string, readonly MappedModule[]>();
  /** By the generated module's path. */
  private readonly modules = new Map<string, MappedModule>();
  /** What the server has open, helpers included. */
  private readonly open = new Map<string, string>();
  /** The texts that stand in for the disk's. */
  private readonly shown = new Map<string, string>();
  private readonly stale = new Set<string>();
  /** Open files whose text the server does not have yet. */
  private readonly unsent = new Set<string>();
  private listing: Promise<void> | undefined;
  private updates = 0;
  private version = 0;
  private readonly catchUp = coalesced(() => this.translateStale());

  constructor(
    private readonly link: ServerLink,
    private readonly context: ServerContext,
    private readonly spec: ServerSpec,
  ) {}

  get isEmpty(): boolean {
    return this.open.size === 0;
  }

  get all(): Iterable<MappedModule> {
    return this.modules.values();
  }

  modulesOf(uri: string): readonly MappedModule[] {
    return this.components.get(fileOf(uri)) ?? [];
  }

  moduleAt(uri: string): MappedModule | undefined {
    return this.modules.get(fileOf(uri));
  }

  isVirtual(uri: string): boolean {
    return this.open.has(fileOf(uri));
  }

  /** Without a text, the disk's counts again. */
  show(uri: string, text: string | undefined): void {
    if (text === undefined) this.shown.delete(fileOf(uri));
    else this.shown.set(fileOf(uri), text);
    this.noteChange(uri);
  }

  noteChange(uri: string): void {
    this.stale.add(fileOf(uri));
  }

  /** Resolves once the server has every change. */
  async update(): Promise<void> {
    this.listing ??= eachPaced(this.context.files, (file) => isComponent(file) && this.stale.add(file));
    await this.listing;
    if (this.stale.size === 0 && this.updates === 0) return;
    this.updates++;
    await this.catchUp().finally(() => this.updates--);
  }

  readonly read: ReadText = (file) => {
    const bytes = this.context.read(file);
    return bytes && decode(bytes);
  };

  private async translateStale(): Promise<void> {
    await eachPaced(this.stale, async (file) => {
      this.stale.delete(file);
      await this.refresh(file).catch((error) => {
        this.stale.add(file);
        throw error;
      });
    });
    await eachPaced(this.unsent, (path) => {
      this.unsent.delete(path);
      const [textDocument, text] = [{ uri: uriOf(path), version: ++this.version }, this.open.get(path)];
      if (text !== undefined) this.link.notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] });
    });
  }

  private async refresh(file: string): Promise<void> {
    const text = this.shown.get(file) ?? this.read(file);
    const before = this.components.get(file) ?? [];
    if (text === before[0]?.source.getText()) return;
    const translation =
      text === undefined ? undefined : await translate({ root: this.context.root, file, text }, this.read);
    const source = TextDocument.create(uriOf(file), "", 0, text ?? "");
    const after = translation?.modules.map((module) => new MappedModule(module, source, translation)) ?? [];
    for (const { uri } of before) if (!after.some((module) => module.uri === uri)) this.close(uri);
    for (const each of [...(translation?.helpers ?? []), ...(translation?.modules ?? [])]) await this.send(each);
    for (const module of after) this.modules.set(fileOf(module.uri), module);
    this.components.set(file, after);
  }

  /** The server loads the project anew for each file that is opened, but once for any number of changes. */
  private async send({ path, text }: VirtualFile): Promise<void> {
    const known = this.open.get(path);
    if (known === text) return;
    this.open.set(path, text);
    this.unsent.add(path);
    if (known !== undefined) return;
    const languageId = this.spec.documentIds?.[extensionOf(path)] ?? this.spec.syntax.id;
    const textDocument = { uri: uriOf(path), version: ++this.version, languageId, text: "" };
    this.link.notify("textDocument/didOpen", { textDocument });
    // No one request may have to wait for all of them, or the server would be taken to hang.
    if (this.open.size % OPENED_AT_ONCE === 0) await this.link.request("textDocument/documentSymbol", documentAt(path));
  }

  private close(uri: string): void {
    this.open.delete(fileOf(uri));
    this.modules.delete(fileOf(uri));
    this.link.notify("textDocument/didClose", { textDocument: { uri } });
    this.link.notify("workspace/didChangeWatchedFiles", { changes: [{ uri, type: 3 }] });
  }
}
