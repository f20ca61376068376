import { existsSync, mkdirSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf, messageOf } from "../../common/errors.ts";
import { type Content, contentOf, holds, sameContent } from "../../common/user-files/content.ts";
import type { Draft } from "../../common/user-files/draft.ts";
import { editsFolder } from "../../common/user-files/folders.ts";
import { merge } from "../../common/user-files/merge.ts";
import { Staging } from "../../common/user-files/staging.ts";
import { isOpenForWriting } from "../../common/user-files/syscalls.ts";
import { removeEmpty } from "../../common/user-files/write.ts";
import { eachPaced } from "../tree/pace.ts";
import type { EditPlan, EditRecord, FileEdit } from "./record.ts";

/** Node has four threads for file calls, and other agents' calls need one too. */
const FLUSHES_AT_ONCE = 3;
const CLOSE_WAIT_MS = 1000;
const POLL_MS = 5;

/** Why one file stopped an edit. The message follows the file's name. */
export class FileFault extends Error {
  constructor(
    readonly file: string,
    /** Another writer was in the way, rather than the disk or a permission. */
    readonly isConflict: boolean,
    message: string,
  ) {
    super(message);
  }
}

const changed = (file: string): FileFault => new FileFault(file, true, "changed while the edit was being written");

/** False only on evidence: some of the old text is in these bytes, or the file exists where it should not, or the reverse. */
export function hasEdit(bytes: Content, { before, after }: FileEdit): boolean {
  if (!before || !after) return Boolean(bytes) === Boolean(after);
  return !bytes || bytes.equals(after) || !merge(after, before, bytes).isShared;
}

/** Any other change to a file that has had the edit simply came after it. */
function isReverted(edit: FileEdit): boolean {
  const { file, before, after } = edit;
  return before !== undefined && (after ? !hasEdit(contentOf(file), edit) : holds(file, before));
}

/** The steps of one edit to several files. Each may meet another writer, and any may be the daemon's last. */
export class Transaction {
  readonly staging: Staging;
  readonly drafts = new Map<FileEdit, Draft>();
  /** Those whose files have been changed, and not yet changed back. */
  readonly made = new Set<FileEdit>();

  constructor(
    readonly record: EditRecord,
    readonly plan: EditPlan,
  ) {
    this.staging = new Staging([editsFolder(), ...plan.gitFolders], record.id);
  }

  /** Does all that needs room on the disk, and touches no file of the user's. */
  async stage(signal: AbortSignal): Promise<void> {
    await this.record.save(this.plan).catch((error) => {
      throw unwritable(this.record.path, error);
    });
    await this.forEach(this.plan.files, (edit) => {
      signal.throwIfAborted();
      if (edit.before && !existsSync(edit.file)) throw changed(edit.file);
      const options = { name: String(this.drafts.size), like: edit.origin };
      this.drafts.set(edit, this.staging.stage(edit.file, edit.after, options));
    });
    const unflushed = this.staging.drafts.filter(({ content }) => content);
    const flush = async (): Promise<void> => {
      for (let draft = unflushed.pop(); draft; draft = unflushed.pop()) await flushToDisk(draft);
    };
    await Promise.all(Array.from({ length: FLUSHES_AT_ONCE }, flush));
  }

  async put(): Promise<void> {
    blaming(this.record.path, () => this.record.enter("writing"));
    for (const folder of this.plan.createdFolders) {
      // One by one, so that a folder which somebody has just deleted is not made again.
      blaming(folder, () => existsSync(folder) || mkdirSync(folder));
    }
    await this.forEach(this.plan.files, (edit) => {
      const draft = this.draftOf(edit);
      try {
        if (!draft.put(edit.before, edit.after)) throw changed(edit.file);
        this.made.add(edit);
      } finally {
        // A step that failed after the exchange may have left the draft in the file's place.
        if (draft.isOut) this.made.add(edit);
      }
    });
  }

  /** Throws if a file has got its old text back, or if somebody has written, or still can write, to one that was replaced. */
  async verify(): Promise<void> {
    const deadline = performance.now() + CLOSE_WAIT_MS;
    await eachPaced(this.plan.files, async (edit) => {
      const { path, content, file } = this.draftOf(edit);
      while (content && blaming(file, () => isOpenForWriting(path))) {
        if (performance.now() > deadline) throw new FileFault(file, true, "is open for writing in another program");
        await sleep(POLL_MS);
      }
      if (!blaming(file, () => holds(path, content) && !isReverted(edit))) throw changed(file);
    });
  }

  /** Takes the edit out of each file that has it. Gives those in which another writer has changed the same lines. */
  async undo(): Promise<string[]> {
    const entangled: string[] = [];
    const faults: unknown[] = [];
    await eachPaced([...this.made].reverse(), (edit) => {
      try {
        if (!blaming(edit.file, () => this.takeBack(edit))) entangled.push(edit.file);
        this.made.delete(edit);
      } catch (fault) {
        // A file that was deleted in the course of this has no edit left to take out.
        if (edit.after && !existsSync(edit.file)) this.made.delete(edit);
        else faults.push(fault);
      }
    });
    if (faults.length > 0) throw faults[0];
    removeEmpty(this.plan.createdFolders);
    return entangled;
  }

  /** Carries over what has been written to the replaced files. True if it is certain that no more can come. */
  async carryOver(): Promise<boolean> {
    let isFinal = true;
    await this.forEach(this.staging.drafts, (draft) => {
      if (!this.staging.carryOver(draft)) isFinal = false;
    });
    return isFinal;
  }

  async remove(folders: readonly string[]): Promise<void> {
    const doomed = new Set(folders);
    await eachPaced(this.staging.drafts, ({ path }) => doomed.has(dirname(path)) && rmSync(path, { force: true }));
    await eachPaced(folders, (folder) => this.staging.remove([folder]));
  }

  private takeBack(edit: FileEdit): boolean {
    const { file, before, after } = edit;
    const draft = this.draftOf(edit);
    // The file that was replaced goes back itself if it can, which needs no room on the disk.
    const canGoBack = draft.keepsInode ? !draft.isOut && existsSync(draft.path) : sameContent(draft.content, before);
    if (canGoBack && draft.put(after, before)) return true;
    if (!before || !after) {
      if (holds(file, after)) return this.staging.replace(file, after, before) || !existsSync(dirname(file));
      if (holds(file, before)) return true;
      // Somebody has made a file where one was removed, and the place that it was moved to goes as well.
      if (before) this.staging.rescue(draft, contentOf(draft.path) ?? before);
      return false;
    }
    let isClean = true;
    const isAmended = this.staging.amend(file, (current) => {
      const { bytes, conflicts } = merge(after, before, current);
      isClean = !conflicts;
      return bytes;
    });
    return isAmended ? isClean : !contentOf(file);
  }

  private draftOf(edit: FileEdit): Draft {
    return this.drafts.get(edit) as Draft;
  }

  private forEach<Item extends { file: string }>(items: readonly Item[], step: (item: Item) => void): Promise<void> {
    return eachPaced(items, (item) => blaming(item.file, () => step(item)));
  }
}

async function flushToDisk({ path, file }: Draft): Promise<void> {
  try {
    const handle = await open(path, "r");
    await handle.sync().finally(() => handle.close());
  } catch (error) {
    throw unwritable(file, error);
  }
}

/** Has a system error name the user's file, rather than its draft. */
export function blaming<Value>(file: string, step: () => Value): Value {
  try {
    return step();
  } catch (error) {
    if (!/^E[A-Z]+$/.test(errnoOf(error) ?? "")) throw error;
    throw errnoOf(error) === "ENOENT" ? changed(file) : unwritable(file, error);
  }
}

function unwritable(file: string, error: unknown): FileFault {
  return new FileFault(file, false, `could not be written: ${messageOf(error).replace(/, \w+( '.*)?$/s, "")}`);
}
