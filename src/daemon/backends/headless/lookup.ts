import { type FilesToLoad, filesToLoad } from "../../../code-tools/candidates.ts";
import { isPlainUtf8 } from "../../../code-tools/encodings.ts";
import type { CodeSymbol, Place, Point } from "../../../code-tools/provider.ts";
import { someOf } from "../../../code-tools/render.ts";
import type { SourceText } from "../../../code-tools/text.ts";
import { isForeign } from "../../../code-tools/tree/ignores.ts";
import { eachPaced, filterPaced, mapPaced } from "../../../code-tools/tree/pace.ts";
import type { Workspace } from "../../../code-tools/workspace.ts";
import { RigError } from "../../../common/errors.ts";
import { isInside, realPath } from "../../../common/paths.ts";
import { type Locations, positionAt, toPlaces, uriOf } from "./convert.ts";
import { anchorsOf, load, outlineOf } from "./loading.ts";
import type { LanguageServer } from "./server.ts";
import type { ServerHandle } from "./server-spec.ts";

const CALL_LINES = 20;

const pointKey = ({ file, position }: Point): string => `${file}:${position.line}:${position.character}`;

/** One question put to one language server. It gathers the reasons why the answer may be partial. */
export class ServerLookup {
  readonly incomplete: string[] = [];
  private readonly loaded = new Map<string, Promise<FilesToLoad>>();

  constructor(
    readonly server: LanguageServer,
    readonly workspace: Workspace,
    readonly signal: AbortSignal,
  ) {}

  text(file: string): SourceText | undefined {
    return this.workspace.mentions.textOf(file);
  }

  readonly definition = async (point: Point): Promise<Place[]> => {
    const { definitions } = this.server.documents;
    const key = pointKey(point);
    const known = definitions.get(key);
    if (known) return known;
    await this.reach([point.file]);
    if ((await this.server.spec.hasSymbolAt?.(this.handle, positionAt(point))) === false) return [];
    const found = this.request<Locations>("textDocument/definition", positionAt(point)).catch((error) => {
      if (error instanceof RigError && this.server.spec.noSymbolError?.test(error.message)) return null;
      throw error;
    });
    const places = (await toPlaces(await found)).filter((place) => !this.surrounds(point, place));
    // A cancelled question no longer holds the server, which may have been shown other texts since.
    this.signal.throwIfAborted();
    if (this.incomplete.length === 0 && this.workspace.tree.tracks(point.file)) definitions.set(key, places);
    return places;
  };

  private surrounds({ file, position }: Point, definition: Place): boolean {
    const text = this.server.spec.definesSurroundings && this.text(file);
    const word = text && this.text(definition.file)?.wordAt(definition.range.start);
    if (!word || word === text.wordAt(position)) return false;
    const before = text.document.getText({ start: { line: position.line - CALL_LINES, character: 0 }, end: position });
    return /^__\w+__$/.test(word) || before.includes(`${word}(`);
  }

  /** A request that is cancelled with the call. */
  request<Result>(method: string, params: unknown): Promise<Result> {
    return this.server.request(method, params, this.signal);
  }

  async outline(file: string): Promise<CodeSymbol[]> {
    // The files of the project have been loaded for the question, but a library's have not.
    if (!this.workspace.tree.tracks(file)) await this.open([file]);
    return outlineOf(this.server, file, this.signal);
  }

  /** The server, for a language's own steps. */
  get handle(): ServerHandle {
    const { context, env, wrap } = this.server;
    return { context, env, wrap, request: (method, params) => this.request(method, params) };
  }

  /** Opens files, and waits for any loading that this sets off. */
  async open(files: readonly string[]): Promise<void> {
    const { server, signal } = this;
    signal.throwIfAborted();
    await load(server, files, signal);
    if (!(await server.untilReady())) this.incomplete.push(`${server.name} is still loading the project.`);
    const { message } = server.trouble;
    if (message) this.incomplete.push(`${server.name} reports: ${message.trim().slice(0, 300)}`);
  }

  /** As `open`, for a question that needs the files only to be loaded. */
  async reach(files: readonly string[]): Promise<void> {
    const { tree } = this.workspace;
    const anchors = await anchorsOf(
      this.server,
      files.filter((file) => tree.tracks(file)),
    );
    await this.open([...anchors, ...files.filter((file) => !tree.tracks(file))]);
  }

  /** Has the server load every file that could use the symbol at `point`. */
  loadCandidates(point: Point): Promise<FilesToLoad> {
    const key = pointKey(point);
    const loading = this.loaded.get(key) ?? this.load(point);
    this.loaded.set(key, loading);
    return loading;
  }

  private async load(point: Point): Promise<FilesToLoad> {
    const { spec } = this.server;
    const { mentions } = this.workspace;
    await this.open([point.file]);
    const candidates = await filesToLoad(this.workspace, point, this.text(point.file));
    const { files } = candidates;
    // A server that reads such a file from the disk may take it for UTF-8, or count its mark as a column.
    const misread = await filterPaced(files, (file) => !isPlainUtf8(mentions.bytesOf(file) ?? Buffer.alloc(0)));
    await load(this.server, misread, this.signal);
    const wanted = spec.loadsAll ? [] : files;
    // Those beyond are not lost: each spelling that the answer lacks is asked about by itself.
    await this.reach(wanted.slice(0, spec.maxOpen));
    return candidates;
  }

  /** Marks the answer as incomplete for the files that are in no build, of which the server says nothing. */
  async noteUnbuilt(files: readonly string[]): Promise<void> {
    const { server } = this;
    const { isBuilt } = server.spec;
    const built = isBuilt && (await mapPaced(files, (file) => isBuilt(this.handle, uriOf(file))));
    const unbuilt = files.filter((_, index) => built?.[index] === false).map((file) => this.workspace.label(file));
    if (unbuilt.length > 0) this.incomplete.push(`${someOf(unbuilt)} is in no build that ${server.name} knows.`);
  }

  /** Drops what a server found in deleted files, nested worktrees, libraries and ignored folders. */
  async own<Item extends Pick<Place, "file">>(found: readonly Item[]): Promise<Item[]> {
    const { tree, root } = this.workspace;
    const ignored = new Set<string>();
    const ownPath = (given: string): string | undefined => {
      const file = realPath(given);
      if (isInside(file, root) && tree.tracks(file)) return file;
      if (tree.tracks(given)) return given;
      const folder = tree.leftOutAround(file) ?? tree.leftOutAround(given);
      if (folder) ignored.add(folder);
      return undefined;
    };
    const paths = new Map<string, string | undefined>();
    const kept: Item[] = [];
    await eachPaced(found, (item) => {
      if (!paths.has(item.file)) paths.set(item.file, ownPath(item.file));
      const file = paths.get(item.file);
      if (file) kept.push(file === item.file ? item : { ...item, file });
    });
    const hidden = [...ignored].filter((folder) => !isForeign(folder)).map((folder) => this.workspace.label(folder));
    if (hidden.length > 0)
      this.incomplete.push(`More was found in ${someOf(hidden)}, which is ignored or lies elsewhere.`);
    return kept;
  }
}
