import pLimit from "p-limit";
import * as z from "zod";
import { Declined } from "../../../../code-tools/inquiry.ts";
import { SourceText } from "../../../../code-tools/text.ts";
import { mapPaced } from "../../../../code-tools/tree/pace.ts";
import { statOf } from "../../../../common/disk.ts";
import type { CodeIde } from "./ide.ts";

// An IDE learns of changes on disk when it gets round to it, and answers from its buffers, saved or not.

/** An IDE that has the newest files has the older ones too. */
const NEWEST_COMPARED = 40;
const MAX_READ_LINES = 5000;
/** `read_file` cuts a line there. */
const MAX_LINE_LENGTH = 2000;

const canRead = (ide: CodeIde): boolean => ide.has("read_file") || ide.has("get_file_text_by_path");

/** Whether there is any way to know that the IDE sees what is on disk. */
export const canConfirm = (ide: CodeIde): boolean => ide.has("ide_sync_files") || canRead(ide);

/** Declines unless the IDE knows these files' languages, and sees them as they are on disk. */
export function confirmFresh(ide: CodeIde, files: readonly string[]): Promise<void> {
  const key = files.join("\0");
  const confirmation = ide.confirmed.get(key) ?? confirm(ide, files);
  ide.confirmed.set(key, confirmation);
  return confirmation;
}

async function confirm(ide: CodeIde, files: readonly string[]): Promise<void> {
  if (files.some((file) => ide.servers[0].suits?.(file) === false)) throw new Declined();
  const changedAt = new Map(await mapPaced(files, (file) => [file, statOf(file)?.ctimeMs ?? 0] as const));
  const newest = files.toSorted((a, b) => (changedAt.get(b) ?? 0) - (changedAt.get(a) ?? 0)).slice(0, NEWEST_COMPARED);
  if ((await differing(ide, newest)).length > 0) throw new Declined();
  if (!ide.has("ide_index_status")) return;
  const { isDumbMode } = await ide.json("ide_index_status", z.object({ isDumbMode: z.boolean() }), {});
  if (isDumbMode) ide.incomplete.add(`${ide.product} is still indexing this project.`);
}

/** The open files whose text in the IDE is not that on disk, though it has looked at the disk again. */
export async function unsavedFiles(ide: CodeIde): Promise<string[]> {
  if (!ide.has("get_all_open_file_paths")) return [];
  const { openFiles } = await ide.json("get_all_open_file_paths", z.object({ openFiles: z.array(z.string()) }), {});
  const { tree, mentions } = ide.workspace;
  return differing(
    ide,
    openFiles.map((path) => ide.absolute(path)).filter((file) => tree.tracks(file) && mentions.isSource(file)),
  );
}

async function differing(ide: CodeIde, files: readonly string[]): Promise<string[]> {
  if (!canRead(ide)) {
    await takeInChanges(ide);
    return [];
  }
  const verdictOn = async (file: string): Promise<string[]> => {
    if (await matchesDisk(ide, file)) return [];
    await takeInChanges(ide, file);
    return (await matchesDisk(ide, file)) ? [] : [file];
  };
  const limit = pLimit(4);
  return (await Promise.all(files.map((file) => limit(verdictOn, file)))).flat();
}

async function takeInChanges(ide: CodeIde, file?: string): Promise<void> {
  if (ide.has("ide_sync_files")) {
    if ((await ide.read("ide_sync_files", file ? { paths: [ide.relative(file)] } : {})).isError) throw new Declined();
  } else if (file && ide.has("get_file_problems")) {
    // The built-in server has no tool for it, but does so before it looks for problems.
    await ide.read("get_file_problems", { filePath: ide.relative(file) });
  }
}

async function matchesDisk(ide: CodeIde, file: string): Promise<boolean> {
  const path = ide.relative(file);
  const isNumbered = ide.has("read_file");
  const { text, isError } = isNumbered
    ? await ide.read("read_file", { file_path: path }, { limit: MAX_READ_LINES })
    : await ide.read(
        "get_file_text_by_path",
        { pathInProject: path },
        { truncateMode: "NONE", maxLinesCount: 2 ** 30 },
      );
  const onDisk = SourceText.of(file);
  if (isError || !onDisk) return false;
  // A very long file comes without its middle, so each line is found by its number.
  const lines = text
    .replace("\uFEFF", "")
    .split(/\r?\n/)
    .flatMap((line, index) => {
      const [, number, rest = ""] = /^L(\d+): ?(.*)$/s.exec(line) ?? [];
      if (!isNumbered) return [{ index, line }];
      return number ? [{ index: Number(number) - 1, line: rest }] : [];
    });
  const same = (a: string, b: string): boolean => a.slice(0, MAX_LINE_LENGTH - 1) === b.slice(0, MAX_LINE_LENGTH - 1);
  const end = { line: (lines.at(-1)?.index ?? -1) + 1, character: 0 };
  return (
    onDisk.document.offsetAt(end) === onDisk.text.length &&
    lines.every(({ index, line }) => same(line, onDisk.line(index)))
  );
}
