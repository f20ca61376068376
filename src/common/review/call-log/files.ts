import { closeSync, fstatSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "../../errors.ts";
import { readIfExists } from "../../files.ts";
import { inRigHome } from "../../home.ts";
import { isObject, parseJson } from "../../json.ts";
import { asDetails, asEntry, type Unfinished } from "./format.ts";

const BLOCK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** Each of the two logs is its present file and this many older ones. */
export const OLDER_FILES = 7;

export const entriesFile = (): string => inRigHome("logs", "calls", "entries.jsonl");
export const detailsFile = (): string => inRigHome("logs", "calls", "details.jsonl");
export const unfinishedFolder = (): string => inRigHome("logs", "calls", "unfinished");

/** A log's files, newest first. */
function generationsOf(file: string): string[] {
  return [file, ...Array.from({ length: OLDER_FILES }, (_, index) => `${file}.${index + 1}`)];
}

export interface OpenFile {
  readonly descriptor: number;
  readonly inode: number;
  /** When it was opened. */
  readonly size: number;
}

/** A log's files, newest first. They are opened together, so that a rotation meanwhile changes nothing. */
export function openGenerations(file: string): OpenFile[] {
  const opened: OpenFile[] = [];
  for (const path of generationsOf(file)) {
    const descriptor = unlessMissing(() => openSync(path, "r"));
    if (descriptor === undefined) continue;
    const { ino: inode, size } = fstatSync(descriptor);
    if (opened.some((each) => each.inode === inode)) closeSync(descriptor);
    else opened.push({ descriptor, inode, size });
  }
  return opened;
}

export function closeAll(files: readonly OpenFile[]): void {
  for (const { descriptor } of files) closeSync(descriptor);
}

export function readRange({ descriptor }: OpenFile, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
}

/** Runs of whole lines, from the end of the newest file to the start of the oldest. */
export function* blocksBackwards(files: readonly OpenFile[]): Generator<Buffer> {
  for (const file of files) {
    for (let end = file.size, length = BLOCK_BYTES; end > 0; ) {
      const start = Math.max(0, end - length);
      const bytes = readRange(file, start, end);
      const firstWhole = start === 0 ? 0 : bytes.indexOf(NEWLINE) + 1;
      if (start > 0 && (firstWhole === 0 || firstWhole === bytes.length)) {
        length *= 2;
        continue;
      }
      yield bytes.subarray(firstWhole);
      end = start + firstWhole;
    }
  }
}

/** The calls that a daemon has begun and not logged, oldest first. */
export function readUnfinished(): Unfinished[] {
  const folder = unfinishedFolder();
  const calls = (unlessMissing(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const stored = parseJson(readIfExists(join(folder, name))?.toString() ?? "");
    const [entry, details] = isObject(stored) ? [asEntry(stored.entry), asDetails(stored.details)] : [];
    return entry ? [{ entry, details }] : [];
  });
  return calls.sort((a, b) => Date.parse(a.entry.time) - Date.parse(b.entry.time));
}

function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}
