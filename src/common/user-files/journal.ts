import { createHash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { selfAndAncestors } from "../paths.ts";
import { StoredFile } from "../stored.ts";
import { readUserText } from "./jsonc.ts";
import { linkTarget, removeEmpty, type TextChange, writeUserFile, writing } from "./write.ts";

export interface JournalEdit<Note> extends TextChange {
  readonly after: string;
  /** What was changed and what stood there, as JSON: all that `Reverse` needs, and what an undo selects by. */
  readonly note: Note;
}

/**
 * Takes one edit out of a file that has changed since, and leaves all else. Returns the text as it is if the edit
 * is no longer there, and undefined to have the file removed.
 */
export type Reverse<Note> = (text: string, note: Note, file: string) => string | undefined;

/** The undo of every selected edit to one file. `before` equals `after` if nothing of them is left in it. */
export interface Undo<Note> extends TextChange {
  readonly notes: readonly Note[];
  /** `result` stands in for `after`, for a caller that has more to take out. */
  apply(result?: string): void;
}

const entrySchema = z.object({
  file: z.string(),
  /** Digests; `before` is absent for a file that the edit created. */
  before: z.string().optional(),
  after: z.string(),
  /** Only the replaced stretch is kept, since users' files can be large and can hold secrets. */
  splice: z.object({ at: z.int(), length: z.int(), was: z.string() }),
  /** By this edit, or by an earlier one that was still on record. */
  createdFile: z.boolean(),
  /** Deepest first. */
  createdFolders: z.array(z.string()),
});

type JournalEntry<Note> = z.infer<typeof entrySchema> & { note: Note };

/** rig's edits to users' files: each is atomic, is recorded in `state/<name>-journal.json`, and can be undone. */
export class Journal<Note> {
  private readonly stored: StoredFile<{ entries: JournalEntry<Note>[] }>;

  constructor(
    name: string,
    noteSchema: z.ZodType<Note>,
    private readonly reverse: Reverse<Note>,
    /** Whether a file says nothing. One that rig created goes when an undo leaves it so. */
    private readonly isBlank: (text: string) => boolean,
  ) {
    const entries = z.array(entrySchema.extend({ note: noteSchema })) as z.ZodType<JournalEntry<Note>[]>;
    this.stored = new StoredFile(`${name}-journal.json`, 1, z.object({ entries }));
  }

  /** The recorded edits, oldest first. */
  edits(): { file: string; note: Note }[] {
    return this.entries();
  }

  /** Throws `conflict` if the file is no longer `edit.before`. */
  apply(edit: JournalEdit<Note>): void {
    const { file, before, after, note } = edit;
    if (before === after) return;
    const earlier = this.entries();
    const createdFolders = [...selfAndAncestors(dirname(linkTarget(file)))].filter((folder) => !existsSync(folder));
    const splice = spliceOf(before ?? "", after);
    const createdFile = before === undefined || earlier.some((each) => each.file === file && each.createdFile);
    const entry = {
      file,
      before: digestIfAny(before),
      after: digest(after),
      splice,
      createdFile,
      createdFolders,
      note,
    };
    // The record comes first: after a kill, a record without its edit is harmless, and the opposite is not.
    this.save([...earlier, entry]);
    try {
      writeUserFile(edit);
    } catch (error) {
      removeEmpty(createdFolders);
      this.save(earlier);
      throw error;
    }
  }

  /** The files with selected edits, last edited first. `planUndo` and `apply` take them one at a time. */
  files(select: (note: Note) => boolean = () => true): string[] {
    const selected = this.entries().filter(({ note }) => select(note));
    return [...new Set(selected.map(({ file }) => file).reverse())];
  }

  /** Changes nothing. A file that is still as rig left it gets its exact bytes back, or goes if rig created it. */
  planUndo(file: string, select: (note: Note) => boolean = () => true): Undo<Note> {
    const isSelected = (entry: JournalEntry<Note>): boolean => entry.file === file && select(entry.note);
    const entries = this.entries().filter(isSelected).reverse();
    const before = readUserText(file);
    const rest = entries.reduce((text, entry) => (text === undefined ? text : this.undone(text, entry)), before);
    const isLeftOver = rest !== undefined && entries.at(-1)?.createdFile && this.isBlank(rest);
    const after = isLeftOver ? undefined : rest;
    const apply = (result = after): void => {
      if (before !== result) writeUserFile({ file, before, after: result });
      const folders = entries.flatMap(({ createdFolders }) => createdFolders);
      removeEmpty(folders);
      // A folder that still holds another of rig's files goes with the last of them.
      const inherit = (entry: JournalEntry<Note>): JournalEntry<Note> => {
        const around = [...selfAndAncestors(dirname(linkTarget(entry.file)))];
        const created = [...entry.createdFolders, ...folders];
        return { ...entry, createdFolders: around.filter((folder) => created.includes(folder)) };
      };
      const kept = this.entries().filter((entry) => !isSelected(entry));
      this.save(kept.map(inherit));
    };
    return { file, before, after, notes: entries.map(({ note }) => note), apply };
  }

  private undone(text: string, { file, before, after, splice, note }: JournalEntry<Note>): string | undefined {
    const now = digest(text);
    if (now === before) return text;
    if (now !== after) return this.reverse(text, note, file);
    return before && text.slice(0, splice.at) + splice.was + text.slice(splice.at + splice.length);
  }

  private entries(): JournalEntry<Note>[] {
    return this.stored.read()?.entries ?? [];
  }

  private save(entries: JournalEntry<Note>[]): void {
    writing(this.stored.path, () =>
      entries.length > 0 ? this.stored.write({ entries }) : rmSync(this.stored.path, { force: true }),
    );
  }
}

/** A unified diff, for a dry run. */
export async function diffOf({ file, before, after }: TextChange): Promise<string> {
  if (before === after) return "";
  const { unifiedDiff } = await import("../unified-diff.ts");
  const name = (text: string | undefined): string => (text === undefined ? "/dev/null" : file);
  const hunks = unifiedDiff(before ?? "", after ?? "", { context: 2 });
  return [`--- ${name(before)}`, `+++ ${name(after)}`, ...hunks, ""].join("\n");
}

function spliceOf(before: string, after: string): JournalEntry<unknown>["splice"] {
  const shortest = Math.min(before.length, after.length);
  let at = 0;
  while (at < shortest && before[at] === after[at]) at++;
  let tail = 0;
  while (at + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { at, length: after.length - at - tail, was: before.slice(at, before.length - tail) };
}

const digest = (text: string): string => createHash("sha256").update(text).digest("hex");
const digestIfAny = (text: string | undefined): string | undefined => (text === undefined ? undefined : digest(text));
