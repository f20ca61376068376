import { resolve } from "node:path";
import { type OnUnreadable, statOf } from "../common/disk.ts";
import { RigError } from "../common/errors.ts";
import { isInside, realPath } from "../common/paths.ts";
import { didYouMean } from "../common/suggest.ts";
import { extensionOf } from "./languages/index.ts";
import type { Spelling } from "./parser/spelling.ts";
import { spellingsIn } from "./parser/spellings.ts";
import type { FindDefinition } from "./probe.ts";
import type { CodeProvider, CodeSymbol, Params, Place, Point, Question, Value } from "./provider.ts";
import { someOf } from "./render.ts";
import { contains, MAX_SOURCE_BYTES, SourceText } from "./text.ts";
import { type Unread, unreadableError } from "./tree/unreadable.ts";
import type { Workspace } from "./workspace.ts";

/** Their answers hold names and messages from each file, where the others only point into it. */
const LISTS_CONTENT = new Set<Question>(["symbols", "diagnostics"]);
/** Past this many, comparing a mistyped path with each file takes too long. */
const MAX_SUGGESTED_FROM = 5000;

/** Whether its answer rests on every file that spells a name. */
export function isAboutAllUses(question: Question, params: Params<Question>): boolean {
  if (question === "calls") return (params as Params<"calls">).direction === "incoming";
  return question === "references" || question === "implementations" || question === "rename";
}

/** The provider leaves the call to the next one. */
export class Declined extends Error {}

/** What all providers' inquiries for one tool call share. */
export interface CodeCall {
  readonly signal: AbortSignal;
  /** Those of every editor that has the project open, whichever answers. */
  unsavedFiles(): Promise<string[]>;
  languageServers(): Promise<CodeProvider>;
  /** Set for an agent behind a share, which may know of no other file. Its code can import or link to any. */
  readonly reaches?: (file: string) => boolean;
}

/** One tool call put to one provider. It gathers the reasons why the answer may be partial. */
export class Inquiry {
  readonly incomplete = new Set<string>();
  readonly answeredBy = new Set<string>();
  readonly skippedLanguages = new Set<string>();
  private readonly unsaved = new Set<string>();
  private checking: Promise<Inquiry> | undefined;
  private readonly texts = new Map<string, SourceText | undefined>();

  constructor(
    readonly workspace: Workspace,
    readonly provider: CodeProvider,
    private readonly call: CodeCall,
    /** No other provider would get the call if this one declined. */
    readonly isLastResort: boolean,
  ) {}

  get signal(): AbortSignal {
    return this.call.signal;
  }

  unsavedFiles(): Promise<string[]> {
    return this.call.unsavedFiles();
  }

  /** The same call put to the language servers, for checks whose own gaps do not make the answer incomplete. */
  checker(): Promise<Inquiry> {
    this.checking ??= this.call
      .languageServers()
      .then((provider) => new Inquiry(this.workspace, provider, this.call, true));
    return this.checking;
  }

  async hasServerFor(file: string): Promise<boolean> {
    return (await this.checker()).outline(file).then(
      () => true,
      (error) => !(error instanceof RigError),
    );
  }

  async ask<Asked extends Question>(question: Asked, params: Params<Asked>): Promise<Value<Asked>> {
    this.signal.throwIfAborted();
    const answer = this.provider.supports(question) ? await this.provider.ask(question, params) : undefined;
    if (!answer) throw new Declined();
    for (const reason of answer.incomplete ?? []) this.incomplete.add(reason);
    await this.noteUnsearchedFor(question, params);
    for (const name of answer.by ?? []) this.answeredBy.add(name);
    for (const reason of answer.skippedLanguages ?? []) this.skippedLanguages.add(reason);
    return Array.isArray(answer.value) && LISTS_CONTENT.has(question)
      ? (answer.value.filter((item) => this.shows((item as Place).file)) as Value<Asked>)
      : answer.value;
  }

  /** Marks the answer as incomplete for what may spell a name, and could not be searched. */
  async noteUnsearched(name: string, kind?: string): Promise<void> {
    await this.noteUnread((await this.workspace.mentions.searchForWord(name, kind)).unsearchable);
  }

  /** The same for these files, and for all that cannot be looked at under a folder. */
  async noteUnread(files: Iterable<Unread>, under = this.workspace.root): Promise<void> {
    const unread = [...(await this.workspace.unreadable(under)), ...files];
    if (unread.length === 0) return;
    const labels = unread.map(([path, cause]) => `${this.label(path)} (${cause})`);
    this.incomplete.add(`${someOf(labels)} could not be read; make it readable, or have .gitignore ignore it.`);
  }

  /** Whether the agent may see what is in a file. */
  shows(file: string): boolean {
    return this.call.reaches?.(file) ?? true;
  }

  /** Declines before any work is done for a question that could not be put in the end. */
  needs(question: Question): void {
    if (!this.provider.supports(question)) throw new Declined();
  }

  /** Has `text` give the provider's unsaved buffers, since its positions refer to them. Returns their labels. */
  async takeUnsavedTexts(): Promise<string[]> {
    const buffers = Object.entries((await this.provider.unsavedTexts?.()) ?? {}).filter(([file]) => this.shows(file));
    for (const [file, text] of buffers) {
      this.texts.set(file, new SourceText(text));
      this.unsaved.add(file);
    }
    return buffers.flatMap(([file]) => (isInside(file, this.workspace.root) ? this.label(file) : []));
  }

  /** Read once per call. */
  text(file: string): SourceText | undefined {
    if (!this.texts.has(file))
      this.texts.set(file, this.shows(file) ? this.workspace.mentions.textOf(file) : undefined);
    return this.texts.get(file);
  }

  /** As `text`, and behind a share also a library's that its server has named. None of that may be shown. */
  textToJudge(file: string): SourceText | undefined {
    return this.shows(file) || isInside(file, this.workspace.root) ? this.text(file) : SourceText.of(file);
  }

  label(file: string): string {
    return this.workspace.label(file);
  }

  readonly definition: FindDefinition = (point) => this.ask("definition", point);

  /** For a place that may well have none, where an IDE would leave the whole call to the next provider. */
  definitionOrNothing(point: Point): Promise<readonly Place[]> {
    return this.definition(point).catch((error) =>
      error instanceof Declined && this.isLastResort ? [] : Promise.reject(error),
    );
  }

  /** The files of the same kind as this one that have unsaved changes. */
  unsavedLike(file: string): string[] {
    return [...this.unsaved].filter(
      (each) => this.workspace.tree.tracks(each) && extensionOf(each) === extensionOf(file),
    );
  }

  spellings(file: string, name: string): Promise<Spelling[]> {
    const text = this.unsaved.has(file) ? this.text(file) : undefined;
    if (text) return spellingsIn(file, text, name, this.workspace.syntaxOf(file));
    return this.shows(file) ? this.workspace.spellings(file, name) : Promise.resolve([]);
  }

  async spellingAt({ file, range }: Place, name: string): Promise<Spelling | undefined> {
    // A library's file can be huge, and its syntax decides nothing.
    const spellings = this.workspace.tree.tracks(file) ? await this.spellings(file, name) : [];
    return spellings.find((each) => contains(each.range, range.start));
  }

  outline(file: string): Promise<CodeSymbol[]> {
    return this.ask("outline", { file });
  }

  /** The real path of a file or folder that the agent named. */
  path(given: string): string {
    const { root, tree } = this.workspace;
    const path = realPath(resolve(root, given));
    if (!isInside(path, root)) {
      throw new RigError("outside_project", `${given} lies outside the project ${root}, or links there.`, {
        next: "Pass a path inside the project, or the project_name that the file belongs to.",
      });
    }
    if (statOf(path, refusing(given))) return path;
    const ending = `/${given}`;
    const namesake = tree.files.find((file) => file.endsWith(ending));
    const near = tree.files.length > MAX_SUGGESTED_FROM ? tree.filesBeside(path) : tree.files;
    const known = near.slice(0, MAX_SUGGESTED_FROM).map((file) => this.label(file));
    const hint = namesake ? ` Did you mean "${this.label(namesake)}"?` : didYouMean(given, known);
    throw new RigError("not_found", `There is no file ${given} in ${root}.${hint}`, {
      next: "Pass a path relative to the project's root.",
    });
  }

  /** As `path`, for a file that can be read. */
  file(given: string): { file: string; text: SourceText } {
    const file = this.path(given);
    const text = this.text(file);
    if (text) return { file, text };
    this.workspace.tree.read(file, refusing(given));
    throw new RigError("invalid_file", `${given} is not a readable file of at most ${MAX_SOURCE_BYTES} bytes.`, {
      next: "Pass a source file.",
    });
  }

  /** The index of a line that the agent counted from 1. */
  lineIndex(given: string, line: number): number {
    const { lineCount } = this.file(given).text.document;
    if (line <= lineCount) return line - 1;
    throw new RigError("invalid_arguments", `${given} has no line ${line}: it ends at line ${lineCount}.`, {
      next: "Read the file again, since it may have changed.",
    });
  }

  private async noteUnsearchedFor(question: Question, params: Params<Question>): Promise<void> {
    if (question === "symbols") {
      const { query, exact } = params as Params<"symbols">;
      if (exact) await this.noteUnsearched(query);
      else await this.noteUnread((await this.workspace.mentions.searchForPart(query)).unsearchable);
    } else if (isAboutAllUses(question, params)) {
      const { file, position } = params as Point;
      const name = this.text(file)?.wordAt(position);
      if (name) await this.noteUnsearched(name, extensionOf(file));
      await this.noteUnread(await this.workspace.scripts.unreadable());
    }
  }
}

const refusing =
  (given: string): OnUnreadable =>
  (cause) => {
    throw unreadableError(given, cause);
  };
