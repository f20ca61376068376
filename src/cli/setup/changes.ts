import { chmodSync, statSync } from "node:fs";
import * as z from "zod";
import { Journal } from "../../common/user-files/journal.ts";
import { readUserText } from "../../common/user-files/jsonc.ts";
import { shimArguments } from "./entry.ts";
import { type LauncherTarget, launcherPath, launcherText } from "./launcher.ts";
import { SettingsFile } from "./settings-file.ts";

/** One change to one file, planned but not yet made. */
export interface Change {
  /** Whose file it is, such as an agent's name. */
  readonly subject: string;
  /** In lower case, such as "add rig's entry". */
  readonly action: string;
  readonly file: string;
  /** Never a value of the user's, since those can be secrets. */
  readonly detail?: string;
  apply(): void;
}

const noteSchema = z.union([
  z.object({
    kind: z.literal("entry"),
    subject: z.string(),
    serversKey: z.string(),
    name: z.string(),
    earlier: z.record(z.string(), z.unknown()).optional(),
    /** The edit also had to add `serversKey`. */
    addedServers: z.boolean(),
  }),
  z.object({ kind: z.enum(["launcher", "skill", "service"]), subject: z.string() }),
]);

export type SetupNote = z.infer<typeof noteSchema>;

export const setupJournal = (): Journal<SetupNote> => new Journal("setup", noteSchema, reverse, isBlank);

const isBlank = (text: string): boolean => ["", "{}"].includes(text.replace(/\s/g, ""));

/** Claude Code rewrites its file at every start, so most entries are taken out this way and not byte by byte. */
function reverse(text: string, note: SetupNote, file: string): string | undefined {
  // A skill that the user has edited is theirs.
  if (note.kind !== "entry") return note.kind === "skill" ? text : undefined;
  const settings = new SettingsFile(file, text, note.serversKey);
  const isOurs = shimArguments(settings.servers[note.name]) !== undefined;
  const restored = isOurs ? settings.withServer(note.name, note.earlier) : settings;
  return (note.addedServers ? restored.withoutEmptyServers() : restored).text;
}

/** Writes one of rig's own files whole. No change if it has that text already. */
export function fileChange(file: string, text: string, note: SetupNote, noun: string): Change[] {
  const before = readUserText(file);
  if (before === text) return [];
  const apply = (): void => setupJournal().apply({ file, before, after: text, note });
  return [{ subject: note.subject, action: `${before === undefined ? "add" : "update"} ${noun}`, file, apply }];
}

export function launcherChange(name: LauncherTarget, note: SetupNote): Change[] {
  const file = launcherPath(name);
  const [write] = fileChange(file, launcherText(name), note, "the launcher");
  if (!write && statSync(file).mode & 0o100) return [];
  const apply = (): void => {
    write?.apply();
    chmodSync(file, 0o700);
  };
  return [{ subject: note.subject, action: write?.action ?? "make the launcher executable", file, apply }];
}

/** Takes the recorded edits to one file back. Throws `invalid_file` if that needs a file that cannot be parsed. */
export function undoChange(file: string): Change {
  const { before, after, notes, apply } = setupJournal().planUndo(file);
  const [note] = notes.slice(-1) as [SetupNote];
  const entryAction = note.kind === "entry" && note.earlier ? "restore the earlier entry" : "remove rig's entry";
  const edit = note.kind === "entry" ? entryAction : "restore the file";
  const action = before === after ? "leave as it is now" : after === undefined ? "remove the file" : edit;
  return { subject: note.subject, action, file, apply };
}
