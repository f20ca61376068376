import { mkdirSync, renameSync, rmSync } from "node:fs";
import { open, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { isMissing } from "../../common/files.ts";
import { parseJson } from "../../common/json.ts";
import type { Content } from "../../common/user-files/content.ts";
import { editsFolder } from "../../common/user-files/folders.ts";
import { newStagingId } from "../../common/user-files/staging.ts";

const VERSION = 1;
const BATCH_BYTES = 1024 * 1024;
const RECORD_NAME = /^([0-9a-f]+)\.(staging|writing|settled)$/;

/** `staging` has touched no file of the user's. `writing` may have changed some. `settled` is whole, or undone. */
export type Phase = "staging" | "writing" | "settled";

const headSchema = z.object({
  version: z.literal(VERSION),
  root: z.string(),
  summary: z.string(),
  /** Of each checkout that it touches. */
  gitFolders: z.array(z.string()),
  /** Outermost first. */
  createdFolders: z.array(z.string()),
  files: z.array(
    z.object({
      file: z.string(),
      /** Where its draft is, if neither in rig's folder nor in git's. */
      beside: z.string(),
      /** Set if it is rewritten in place. */
      inode: z.number().optional(),
      /** The lengths of its two contents; null if it does not exist. */
      before: z.int().nullable(),
      after: z.int().nullable(),
    }),
  ),
});

type Head = z.infer<typeof headSchema>;

export interface FileEdit extends Omit<Head["files"][number], "before" | "after"> {
  readonly before: Content;
  readonly after: Content;
  /** The file that it is moved from. */
  readonly origin?: string;
}

export interface EditPlan extends Omit<Head, "version" | "files"> {
  readonly files: readonly FileEdit[];
}

/**
 * All that the next daemon needs to finish or undo an edit: one line of JSON, then each file's old and new bytes.
 * The phase is in its name, so that changing it is atomic and needs no room on the disk.
 */
export class EditRecord {
  constructor(
    readonly id = newStagingId(),
    public phase: Phase = "staging",
  ) {}

  static named(name: string): EditRecord | undefined {
    const [, id, phase] = RECORD_NAME.exec(name) ?? [];
    return id ? new EditRecord(id, phase as Phase) : undefined;
  }

  get path(): string {
    return join(editsFolder(), `${this.id}.${this.phase}`);
  }

  async save(plan: EditPlan): Promise<void> {
    const files = plan.files.map(({ file, beside, inode, before, after }) => {
      return { file, beside, inode, before: before?.length ?? null, after: after?.length ?? null };
    });
    const head = Buffer.from(`${JSON.stringify({ version: VERSION, ...plan, files })}\n`);
    const parts = [head, ...plan.files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())];
    mkdirSync(editsFolder(), { recursive: true, mode: 0o700 });
    const handle = await open(this.path, "wx", 0o600);
    try {
      await writeFile(handle, inBatches(parts));
      await handle.sync();
    } finally {
      await handle.close();
    }
  }

  /** Undefined if it was cut short. One from a later release throws. */
  async load(): Promise<(EditPlan & { ageMs: number }) | undefined> {
    const bytes = await readFile(this.path);
    let at = bytes.indexOf("\n") + 1;
    if (at === 0) return undefined;
    const { files, ...head } = headSchema.parse(parseJson(bytes.toString("utf8", 0, at)));
    const take = (length: number | null): Content => {
      at += length ?? 0;
      return length === null ? undefined : bytes.subarray(at - length, at);
    };
    const edits = files.map((each) => ({ ...each, before: take(each.before), after: take(each.after) }));
    const ageMs = Date.now() - (await stat(this.path)).mtimeMs;
    return at === bytes.length ? { ...head, files: edits, ageMs } : undefined;
  }

  enter(phase: Phase): void {
    try {
      renameSync(this.path, new EditRecord(this.id, phase).path);
    } catch (error) {
      // Somebody may empty rig's folder. An edit that is over needs no record.
      if (phase !== "settled" || !isMissing(error)) throw error;
    }
    this.phase = phase;
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }
}

/** One write for each small part would be slow, and joining all of them would hold up other calls. */
function* inBatches(parts: readonly Buffer[]): Generator<Buffer> {
  let [from, size] = [0, 0];
  for (const [index, { length }] of parts.entries()) {
    size += length;
    if (size < BATCH_BYTES && index < parts.length - 1) continue;
    yield Buffer.concat(parts.slice(from, index + 1));
    [from, size] = [index + 1, 0];
  }
}
