import { setTimeout as sleep } from "node:timers/promises";
import { outcomeUnknown, RigError } from "../../common/errors.ts";
import { realPath } from "../../common/paths.ts";
import { sameContent } from "../../common/user-files/content.ts";
import { checkWritable } from "../../common/user-files/staging.ts";
import { Declined, type Inquiry } from "../inquiry.ts";
import type { FileChange, OwnEdit } from "../provider.ts";
import { counted, someOf } from "../render.ts";
import { readSource } from "../text.ts";
import { eachPaced } from "../tree/pace.ts";
import type { Rewrite } from "../writing/plan.ts";
import { diffOf, shownRewrites } from "./diff.ts";
import { checkUtf8, conflict, planChanges, writablePath } from "./plan.ts";
import { writeAll } from "./write.ts";

const SAVE_WAIT_MS = 3000;
const MAX_ALIKE_DIFF_CHARACTERS = 8000;
const MAX_COUNTED_FILES = 200;

export interface PlannedEdit {
  /** What was done, such as `Renamed a to b`. */
  readonly summary: string;
  readonly changes: readonly FileChange[];
  /** Files that the edit does not touch, but that it would if they had changed. */
  readonly dependsOn?: () => Promise<readonly string[]>;
  /** What follows the diff: how the edit was checked. */
  readonly footer?: string;
  /** Does the writing, and gives the footer, for an edit that is checked only then. */
  readonly around?: (write: () => Promise<void>) => Promise<string>;
}

/** Has `work` think up an edit, and writes it unless a file that matters changed in the meantime. */
export async function applyEdit(inquiry: Inquiry, dryRun: boolean, work: () => Promise<PlannedEdit>): Promise<string> {
  const { tree } = inquiry.workspace;
  const changed = new Set<string>();
  const stopNoting = tree.changed.on((changes) => {
    for (const { path } of changes) changed.add(path);
  });
  try {
    const { summary, changes, dependsOn, around, ...planned } = await work();
    let { footer } = planned;
    const unsaved = dryRun ? [] : await inquiry.unsavedFiles();
    const rewrites = await planChanges(inquiry, changes);
    // After the files have been read, so that no change can fall between the check and the bytes.
    await tree.refresh();
    const involved = [...rewrites.map(({ file }) => file), ...((await dependsOn?.()) ?? [])];
    const moving = involved.find((file) => changed.has(file));
    if (moving) throw conflict(`${inquiry.label(moving)} changed while the edit was being worked out.`);
    if (!dryRun) {
      refuseIfIncomplete(inquiry);
      refuseIfUnsaved(inquiry, unsaved, involved);
      const write = async (): Promise<void> => {
        inquiry.signal.throwIfAborted();
        await writeAll(inquiry, summary, rewrites);
      };
      if (around) footer = await around(write);
      else await write();
    }
    const done = await report(
      inquiry,
      dryRun ? `Dry run, nothing was written. ${summary}` : summary,
      rewrites,
      footer ? changes : undefined,
    );
    return footer ? `${done}\n${footer}` : done;
  } finally {
    stopNoting();
  }
}

/** Has the backend write the edit itself, and reports what changed on disk. `files` are those that it may touch. */
export async function performEdit(
  inquiry: Inquiry,
  edit: OwnEdit,
  summary: string,
  files: readonly string[],
): Promise<string> {
  const before = new Map<string, Buffer | undefined>();
  await eachPaced(files, (file) => {
    const bytes = readSource(file);
    before.set(writablePath(inquiry, file), bytes);
    if (bytes) checkUtf8(inquiry.label(file), bytes);
  });
  if (edit.kind === "rename") await inquiry.noteUnsearched(edit.name);
  if (inquiry.incomplete.size > 0) throw new Declined();
  await eachPaced(before.keys(), declineUnlessWritable);
  refuseIfUnsaved(inquiry, await inquiry.unsavedFiles(), files);
  const { tree } = inquiry.workspace;
  const others = new Set<string>();
  const stopNoting = tree.changed.on((changes) => {
    for (const { path, kind } of changes) {
      if (before.has(path) || !inquiry.workspace.mentions.isSource(path)) continue;
      if (kind === "created") before.set(path, undefined);
      else others.add(inquiry.label(path));
    }
  });
  try {
    await inquiry.provider.perform?.(edit);
    if (edit.kind === "rename") await untilSaved(edit.file, before.get(edit.file));
    await tree.refresh();
  } finally {
    stopNoting();
  }
  const rewrites: Rewrite[] = [];
  await eachPaced(before, ([file, bytes]) => {
    const after = readSource(file);
    if (!sameContent(bytes, after)) rewrites.push({ file, before: bytes, after });
  });
  if (others.size > 0) inquiry.incomplete.add(`The diff lacks ${someOf([...others])}, which changed too.`);
  return report(inquiry, summary, rewrites);
}

/** An IDE would stop halfway, or lift the protection. Whether the edit really needs the file, a server can tell. */
function declineUnlessWritable(file: string): void {
  try {
    checkWritable(file);
  } catch {
    throw new Declined();
  }
}

/** An IDE may answer before it has saved. */
async function untilSaved(file: string, before: Buffer | undefined): Promise<void> {
  for (const deadline = Date.now() + SAVE_WAIT_MS; sameContent(readSource(file), before); await sleep(50)) {
    if (Date.now() > deadline) throw outcomeUnknown("The IDE reported the rename as done, but has not saved it.");
  }
}

/** With `places`, whose edits are all alike, a large diff becomes a count for each file. */
async function report(
  inquiry: Inquiry,
  summary: string,
  rewrites: readonly Rewrite[],
  places?: readonly FileChange[],
): Promise<string> {
  if (rewrites.length === 0) return `${summary}: no change was needed.`;
  const shown = shownRewrites(rewrites);
  const diff = await diffOf(inquiry, shown);
  const body = places && diff.length > MAX_ALIKE_DIFF_CHARACTERS ? countsOf(inquiry, places) : diff;
  return `${summary}: ${counted(shown.length, "file")} changed\n${body}`;
}

function countsOf(inquiry: Inquiry, changes: readonly FileChange[]): string {
  const lines = changes.flatMap((change) => {
    if (change.kind === "move") return `${inquiry.label(change.file)}: moved to ${inquiry.label(change.to)}`;
    return change.kind === "edit" ? `${inquiry.label(change.file)}: ${counted(change.edits.length, "place")}` : [];
  });
  const more = lines.length > MAX_COUNTED_FILES ? [`(and ${lines.length - MAX_COUNTED_FILES} more files)`] : [];
  return [...lines.sort().slice(0, MAX_COUNTED_FILES), ...more].join("\n");
}

function refuseIfIncomplete(inquiry: Inquiry): void {
  if (inquiry.incomplete.size === 0) return;
  throw new RigError(
    "unsupported",
    `The edit could be partial, so nothing was changed. ${[...inquiry.incomplete].join(" ")}`,
    {
      next: "Mend that and call again, or pass dry_run to get the part that is known and finish it by hand.",
    },
  );
}

function refuseIfUnsaved(inquiry: Inquiry, unsaved: readonly string[], involved: readonly string[]): void {
  const dirty = unsaved.map(realPath).filter((file) => involved.includes(file));
  if (dirty.length === 0) return;
  const labels = dirty.map((file) => inquiry.label(file));
  throw new RigError("unsaved_changes", `An editor has unsaved changes in ${someOf(labels)}. Nothing was changed.`, {
    next: "Ask the user to save or discard them, then call again.",
  });
}
