import { resolve } from "node:path";
import { type OnUnreadable, statOf } from "../common/disk.ts";
import { RigError } from "../common/errors.ts";
import { isInside, realPath } from "../common/paths.ts";
import { didYouMean } from "../common/suggest.ts";
import { extensionOf } from "./languages/index.ts";
import type { FindDefinition, Resolver } from "./probe.ts";
import type { CodeProvider, CodeSymbol, Params, Place, Point, Question, Value } from "./provider.ts";
import { someOf } from "./render.ts";
import { MAX_SOURCE_BYTES, SourceText } from "./text.ts";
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

/** One tool call put to one provider. It gathers the reasons why the answer may be partial. */
export class Inquiry implements Resolver {
  readonly incomplete = new Set<string>();
  readonly answeredBy = new Set<string>();
  /** Who inside the backend gave the latest answer. */
  lastServer: string | undefined;
  private readonly texts = new Map<string, SourceText | undefined>();

  constructor(
    readonly workspace: Workspace,
    readonly provider: CodeProvider,
    readonly signal: AbortSignal,
    /** Those of every editor that has the project open, whichever answers. */
    readonly unsavedFiles: () => Promise<string[]>,
    /** Set for an agent behind a share, which may know of no other file. Its code can import or link to any. */
    readonly reaches?: (file: string) => boolean,
  ) {}

  async ask<Asked extends Question>(question: Asked, params: Params<Asked>): Promise<Value<Asked>> {
    this.signal.throwIfAborted();
    const answer = this.provider.supports(question) ? await this.provider.ask(question, params) : undefined;
    if (!answer) throw new Declined();
    for (const reason of answer.incomplete ?? []) this.incomplete.add(reason);
    await this.noteUnsearchedFor(question, params);
    for (const name of answer.by ?? []) this.answeredBy.add(name);
    this.lastServer = answer.by?.[0];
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
    return this.reaches?.(file) ?? true;
  }

  /** Declines before any work is done for a question that could not be put in the end. */
  needs(question: Question): void {
    if (!this.provider.supports(question)) throw new Declined();
  }

  /** Has `text` give the provider's unsaved buffers, since its positions refer to them. Returns their labels. */
  async takeUnsavedTexts(): Promise<string[]> {
    const buffers = Object.entries((await this.provider.unsavedTexts?.()) ?? {}).filter(([file]) => this.shows(file));
    for (const [file, text] of buffers) this.texts.set(file, new SourceText(text));
    return buffers.flatMap(([file]) => (isInside(file, this.workspace.root) ? this.label(file) : []));
  }

  /** Read once per call. */
  text(file: string): SourceText | undefined {
    if (!this.texts.has(file))
      this.texts.set(file, this.shows(file) ? this.workspace.mentions.textOf(file) : undefined);
    return this.texts.get(file);
  }

  label(file: string): string {
    return this.workspace.label(file);
  }

  readonly definition: FindDefinition = (point) => this.ask("definition", point);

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
    }
  }
}

const refusing =
  (given: string): OnUnreadable =>
  (cause) => {
    throw unreadableError(given, cause);
  };
