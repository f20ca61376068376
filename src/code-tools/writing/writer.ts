import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { coalesced } from "../../common/async.ts";
import { listing, statOf } from "../../common/disk.ts";
import { messageOf } from "../../common/errors.ts";
import { contentOf } from "../../common/user-files/content.ts";
import { editsFolder } from "../../common/user-files/folders.ts";
import { filterPaced } from "../tree/pace.ts";
import { lockIndex, unlockIndex } from "./index-lock.ts";
import { Notices } from "./notices.ts";
import { planWrites, type WriteRequest } from "./plan.ts";
import { EditRecord, type FileEdit } from "./record.ts";
import { reopen } from "./reopen.ts";
import { FileFault, hasEdit, Transaction } from "./transaction.ts";

/** The pauses between looks at the replaced files, where nothing says that all their writers are done. */
const LOOK_AFTER_MS = [50, 150, 450, 1350, 4000, 12_000, 42_000];
/** A project may be on a disk that is not mounted just now. */
const AWAIT_PROJECT_MS = 14 * 24 * 3600_000;
/** A younger folder of drafts may be that of a `rigctl` at work. */
const STRAY_AFTER_MS = 60_000;

/** An edit that was stopped. All of it is undone, but for what `entangled` and `stuck` say. */
export class WriteFailure extends Error {
  constructor(
    override readonly cause: unknown,
    /** Files in which another writer has changed the edit's own lines. */
    readonly entangled: readonly string[] = [],
    /** Why a file could not be put back. */
    readonly stuck?: unknown,
  ) {
    super(messageOf(cause));
  }
}

/** Writes edits to source files, each whole or not at all, and sees to those that a dead daemon left. */
export class EditWriter {
  readonly notices = new Notices();
  /** Finishes or undoes every edit that was cut off. It is quick when there is none, and never rejects. */
  readonly recover = coalesced(() => this.recoverAll());
  /** The ids of the edits that this daemon is seeing to, and the end of each. */
  private readonly open = new Map<string, Promise<void> | undefined>();
  private readonly closing = new AbortController();
  private hasLeftovers = true;
  /** The projects whose edits wait for their folders to come back. */
  private absent: string[] = [];

  /** Throws `WriteFailure`. The signal stops it only until the first file is changed. */
  async write(request: WriteRequest, signal: AbortSignal): Promise<void> {
    const plan = await planWrites(request).catch((cause) => Promise.reject(new WriteFailure(cause)));
    const transaction = new Transaction(new EditRecord(), plan);
    this.open.set(transaction.record.id, undefined);
    try {
      await transaction.stage(signal);
      for (const folder of plan.gitFolders) await lockIndex(folder, transaction.record.id);
      signal.throwIfAborted();
      await transaction.put();
      await transaction.verify();
    } catch (cause) {
      const entangled = await transaction.undo().catch((stuck) => {
        this.leave(transaction, stuck);
        throw new WriteFailure(cause, [], stuck);
      });
      await this.settle(transaction);
      throw new WriteFailure(cause, entangled);
    }
    await this.settle(transaction);
  }

  /** Takes a last look at the replaced files. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.open.values());
  }

  /** For an edit that is whole or undone. Nothing of it is left among the user's files when this resolves. */
  private async settle(transaction: Transaction): Promise<void> {
    const { record, staging, plan } = transaction;
    try {
      for (const folder of plan.gitFolders) unlockIndex(folder, record.id);
      if (record.phase === "staging") return await this.discard(transaction);
      record.enter("settled");
      if (staging.inWorkTree.length > 0 || transaction.made.size === 0) await this.carryOver(transaction);
      await transaction.remove(staging.inWorkTree);
    } catch (error) {
      return this.leave(transaction, error);
    }
    this.notices.clear(record.id);
    const watching = this.watch(transaction).catch((error) => this.leave(transaction, error));
    this.open.set(record.id, watching);
  }

  private async watch(transaction: Transaction): Promise<void> {
    const { signal } = this.closing;
    for (const ms of LOOK_AFTER_MS) {
      await sleep(ms, undefined, { signal }).catch(() => {});
      if ((await this.carryOver(transaction)) || signal.aborted) break;
    }
    await this.discard(transaction);
  }

  private async carryOver(transaction: Transaction): Promise<boolean> {
    const isFinal = await transaction.carryOver();
    for (const { file, copy } of transaction.staging.rescued.splice(0))
      this.notices.rescued(transaction.plan, file, copy);
    return isFinal;
  }

  private async discard(transaction: Transaction): Promise<void> {
    await transaction.remove([...transaction.staging.folders]);
    transaction.record.remove();
    this.open.delete(transaction.record.id);
  }

  /** Its record stays, and it is tried again before each answer. */
  private leave({ record, plan }: Pick<Transaction, "record"> & Partial<Transaction>, error: unknown): void {
    const cause = error instanceof FileFault ? `${error.file} ${error.message}` : messageOf(error);
    this.notices.stuck(record, plan, cause);
    for (const folder of plan?.gitFolders ?? []) unlockIndex(folder, record.id);
    this.open.delete(record.id);
    this.hasLeftovers = true;
  }

  private async recoverAll(): Promise<void> {
    if (!this.hasLeftovers && !this.absent.some(existsSync)) return;
    this.hasLeftovers = false;
    this.absent = [];
    const names = listing(editsFolder()).map(({ name }) => name);
    const records = names.flatMap((name) => EditRecord.named(name) ?? []);
    this.notices.keepStuck(records.map(({ id }) => id));
    for (const record of records.filter(({ id }) => !this.open.has(id))) {
      await this.resume(record).catch((error) => this.leave({ record }, error));
    }
    for (const name of names.filter((each) => each.startsWith(".") && !records.some(({ id }) => each.endsWith(id)))) {
      const stray = join(editsFolder(), name);
      if (Date.now() - (statOf(stray)?.mtimeMs ?? 0) > STRAY_AFTER_MS)
        await rm(stray, { recursive: true }).catch(() => {});
    }
  }

  private async resume(record: EditRecord): Promise<void> {
    const plan = await record.load();
    if (!plan && record.phase === "writing") throw new Error("its record is damaged");
    if (!plan) return record.remove();
    if (record.phase === "writing" && !existsSync(plan.root) && plan.ageMs < AWAIT_PROJECT_MS) {
      this.absent.push(plan.root);
      for (const folder of plan.gitFolders) unlockIndex(folder, record.id);
      this.notices.stuck(record, plan, `that folder is not there. If it has gone for good, remove ${record.path}`);
      return;
    }
    const transaction = await reopen(record, plan);
    try {
      if (record.phase === "writing") {
        // What has become of a file since it got the edit is a later change. The user may also have finished by hand.
        const lacks = (edit: FileEdit): boolean => !transaction.made.has(edit) && !hasEdit(contentOf(edit.file), edit);
        const isWhole = (await filterPaced(plan.files, lacks)).length === 0 && transaction.made.size > 0;
        this.notices.recovered(plan, isWhole ? "whole" : await transaction.undo());
      }
    } catch (error) {
      return this.leave(transaction, error);
    }
    await this.settle(transaction);
  }
}
