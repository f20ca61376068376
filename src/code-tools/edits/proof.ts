import { isLink } from "../../common/disk.ts";
import { RigError } from "../../common/errors.ts";
import { realPath } from "../../common/paths.ts";
import type { Inquiry } from "../inquiry.ts";
import { isError, newAmong } from "../new-diagnostics.ts";
import type { Diagnostic, FileChange, Overlay, Position } from "../provider.ts";
import { counted } from "../render.ts";
import { decode } from "../text.ts";
import { eachPaced, mapPaced } from "../tree/pace.ts";
import { planChanges } from "./plan.ts";

/** Finds the errors that an edit would bring, without writing it. */
export class Proof {
  /** Why it cannot, once that has shown. */
  obstacle: string | undefined;
  private readonly earlier = new Map<string, Diagnostic[]>();

  constructor(
    private readonly inquiry: Inquiry,
    /** The language servers, whoever worked the edit out. */
    private readonly checker: Inquiry,
    /** Those that the edit can affect. */
    readonly files: readonly string[],
    /** Those among them that spell the name. */
    private readonly spelling: ReadonlySet<string>,
  ) {}

  /** For the edit's answer. */
  verdict(errors: readonly Diagnostic[]): string {
    if (this.obstacle) return `No compiler checked it: ${this.obstacle}`;
    const { answeredBy, incomplete } = this.checker;
    const found = errors.length > 0 ? counted(errors.length, "new error") : "no new error";
    return [
      `${[...answeredBy].join(", ")} finds ${found} in ${counted(this.files.length, "file")}.`,
      ...incomplete,
    ].join(" ");
  }

  async errorsWith(changes: readonly FileChange[], files: readonly string[] = this.files): Promise<Diagnostic[]> {
    const rewrites = await planChanges(this.inquiry, changes);
    const overlay: Overlay = Object.fromEntries(
      await mapPaced(rewrites, ({ file, after }) => [file, after ? decode(after) : null]),
    );
    // A server reads a link to a file as a file of its own.
    await eachPaced(this.files, (file) => {
      const text = isLink(file) ? overlay[realPath(file)] : undefined;
      if (text !== undefined) overlay[file] = text;
    });
    return this.unlessUnable(async () => this.fresh(await this.check(files, overlay)));
  }

  /** Has the compiler check untyped files too, by a directive on a line of its own. */
  private async check(files: readonly string[], overlay: Overlay = {}): Promise<Diagnostic[]> {
    const { workspace } = this.inquiry;
    const directed: Overlay = {};
    await eachPaced(files, async (file) => {
      const { isUntyped, checkDirective } = workspace.syntaxOf(file) ?? {};
      const text = isUntyped?.(file) && this.spelling.has(file) && (overlay[file] ?? this.inquiry.text(file)?.text);
      if (text) directed[file] = `${checkDirective}\n${text.replace(/^#!/, "//")}`;
    });
    const texts = { ...overlay, ...directed };
    const found = await (Object.keys(texts).length > 0
      ? this.checker.ask("diagnosticsWith", { files: [...files], overlay: texts })
      : this.checker.ask("diagnostics", { files: [...files] }));
    const up = ({ line, character }: Position): Position => ({ line: Math.max(0, line - 1), character });
    return mapPaced(found, (each) =>
      directed[each.file] ? { ...each, range: { start: up(each.range.start), end: up(each.range.end) } } : each,
    );
  }

  /** For an edit that can be checked only once it is written, since servers see no file that is not on the disk. */
  async errorsAround(write: () => Promise<void>, moves: ReadonlyMap<string, string>): Promise<Diagnostic[]> {
    const before = await this.unlessUnable(() => this.checker.ask("diagnostics", { files: [...this.files] }));
    await write();
    await this.inquiry.workspace.tree.refresh();
    const moved = (file: string): string => moves.get(file) ?? file;
    const now = await this.unlessUnable(() => this.checker.ask("diagnostics", { files: this.files.map(moved) })).catch(
      () => [],
    );
    return newAmong(
      now.filter(isError),
      before.map((each) => ({ ...each, file: moved(each.file) })),
      [byLine],
    );
  }

  /** Only the files that have errors are checked as they are now. */
  private async fresh(found: readonly Diagnostic[]): Promise<Diagnostic[]> {
    const errors = found.filter(isError);
    const files = [...new Set(errors.map(({ file }) => file))];
    const unknown = files.filter((file) => !this.earlier.has(file) && this.inquiry.workspace.tree.tracks(file));
    const before = unknown.length > 0 ? await this.check(unknown) : [];
    for (const file of unknown)
      this.earlier.set(
        file,
        before.filter((each) => each.file === file && isError(each)),
      );
    return newAmong(
      errors,
      files.flatMap((file) => this.earlier.get(file) ?? []),
      [byLine],
    );
  }

  private async unlessUnable(check: () => Promise<Diagnostic[]>): Promise<Diagnostic[]> {
    if (this.obstacle) return [];
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof RigError) || !UNABLE.includes(error.code)) throw error;
      this.obstacle = error.message;
      return [];
    }
  }
}

/** No server checks the language here. Any other failure stops the edit. */
const UNABLE = ["missing_dependency", "untrusted", "unsupported_language", "unsupported"];

/** A rename moves no line, but changes messages. */
export const byLine = ({ file, range, code }: Diagnostic): string => `${file}:${range.start.line} ${code}`;
