import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { type Content, contentOf, holds } from "../../common/user-files/content.ts";
import { Draft, inTransit, trade } from "../../common/user-files/draft.ts";
import { startsWith } from "../../common/user-files/merge.ts";
import { carriedOver } from "../../common/user-files/staging.ts";
import { eachPaced } from "../tree/pace.ts";
import type { EditPlan, EditRecord, FileEdit } from "./record.ts";
import { hasEdit, Transaction } from "./transaction.ts";

/** Works out from the disk how far a dead daemon had come with an edit. */
export async function reopen(record: EditRecord, plan: EditPlan): Promise<Transaction> {
  const transaction = new Transaction(record, plan);
  const { staging, drafts, made } = transaction;
  await eachPaced(plan.files, (edit) => {
    const folders = [...staging.places, edit.beside].map((place) => staging.folderIn(place));
    for (const folder of folders) staging.folders.add(folder);
    if (record.phase === "staging") return;
    const paths = folders.map((folder) => join(folder, String(drafts.size)));
    const path = [...paths, ...paths.map(inTransit)].find((each) => existsSync(each)) ?? (paths[0] as string);
    const draft = new Draft(path, edit.file, undefined, edit.inode !== undefined);
    if (draft.keepsInode && lstatSync(path, { throwIfNoEntry: false })?.ino === edit.inode) returnInode(draft, edit);
    const found = contentOf(path);
    const isOwn = found !== undefined && hasEdit(found, edit);
    draft.content = found && (contentOf(carriedOver(path)) ?? (isOwn ? edit.after : edit.before));
    if (found && isTailInFile(draft, found)) draft.content = found;
    drafts.set(edit, staging.adopt(draft));
    // A draft that is still in its folder has replaced nothing, unless it only stood in, or was linked into place.
    const onlyFileTells = !found || draft.keepsInode || !edit.before;
    if (onlyFileTells ? hasEdit(contentOf(edit.file), edit) : !isOwn) made.add(edit);
  });
  return transaction;
}

/** The daemon may have died between carrying an appended text over and noting that it had. */
function isTailInFile({ file, content }: Draft, found: Buffer): boolean {
  if (!content || found.length === content.length || !startsWith(found, content)) return false;
  const tail = found.subarray(content.length);
  return contentOf(file)?.subarray(-tail.length).equals(tail) ?? false;
}

/** The file was being rewritten in place, and its draft still stands in for it. */
function returnInode(draft: Draft, { file, before, after }: FileEdit): void {
  if (!before || !after || !isBetween(contentOf(draft.path), before, after)) return;
  const isStandingIn = holds(file, after);
  draft.overwrite(isStandingIn ? after : before);
  if (isStandingIn) trade(draft.path, file, after, after);
}

/** Whether each byte is that of one of two contents, as when one was being written over the other. */
function isBetween(bytes: Content, a: Buffer, b: Buffer): boolean {
  return bytes?.every((byte, at) => byte === a[at] || byte === b[at]) ?? false;
}
