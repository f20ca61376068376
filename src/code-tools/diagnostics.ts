import { join } from "node:path";
import { statOf } from "../common/disk.ts";
import { messageOf, RigError } from "../common/errors.ts";
import { checkoutAt } from "../common/git.ts";
import { isInside, selfAndAncestors } from "../common/paths.ts";
import { gitChanges } from "./git.ts";
import type { Inquiry } from "./inquiry.ts";
import type { Diagnostic } from "./provider.ts";
import { counted, location, type Page, paged } from "./render.ts";
import { comparePlaces } from "./symbols.ts";
import { MAX_SOURCE_BYTES } from "./text.ts";
import { eachPaced, filterPaced } from "./tree/pace.ts";
import { unreadableAmong } from "./tree/unreadable.ts";

const MAX_CHECKED_FILES = 500;

export async function diagnostics(inquiry: Inquiry, input: { file?: string } & Page): Promise<string> {
  inquiry.needs("diagnostics");
  const { files, scope, under } = await filesToCheck(inquiry, input.file);
  const readable = await readableAmong(inquiry, files.slice(0, MAX_CHECKED_FILES), under);
  if (files.length === 0) return `Nothing was checked: there are ${scope}. Pass a file or a folder as file.`;
  if (files.length > MAX_CHECKED_FILES) {
    inquiry.incomplete.add(
      `Only the first ${MAX_CHECKED_FILES} of ${files.length} files were checked; pass a folder as file.`,
    );
  }
  const found = await inquiry.ask("diagnostics", { files: readable });
  const render = (each: Diagnostic): string =>
    `${location(inquiry, each)}: ${each.severity}: ${each.message.trim().replace(/\s*\n\s*/g, "\n    ")}${each.code ? ` [${each.code}]` : ""}`;
  const [errors, warnings] = [new Set<string>(), new Set<string>()];
  await eachPaced(found.toSorted(comparePlaces), (each) => {
    if (each.severity === "error") errors.add(render(each));
    else if (each.severity === "warning") warnings.add(render(each));
  });
  const total = `${counted(errors.size, "error")} and ${counted(warnings.size, "warning")} in ${scope}`;
  return paged(total, [...errors, ...warnings], input, (line) => line);
}

/** A server finds no fault in a file that it cannot read. */
async function readableAmong(inquiry: Inquiry, files: readonly string[], under: string): Promise<string[]> {
  const unread = new Map(await unreadableAmong(files));
  for (const file of files) if ((statOf(file)?.size ?? 0) > MAX_SOURCE_BYTES) unread.set(file, "too large");
  await inquiry.noteUnread(unread, under);
  return files.filter((file) => !unread.has(file));
}

async function filesToCheck(
  inquiry: Inquiry,
  given: string | undefined,
): Promise<{ files: string[]; scope: string; under: string }> {
  const { root, tree, mentions } = inquiry.workspace;
  if (given === undefined) {
    const repositories = await tree.checkouts();
    const changed = new Set((await Promise.all(repositories.map(changedFiles))).flat());
    const files = await filterPaced(tree.files, (file) => changed.has(file) && mentions.isSource(file));
    return { files, scope: counted(files.length, "changed source file"), under: root };
  }
  const path = inquiry.path(given);
  if (!statOf(path)?.isDirectory())
    return { files: [inquiry.file(given).file], scope: inquiry.label(path), under: path };
  const files = await filterPaced(tree.files, (file) => isInside(file, path) && mentions.isSource(file));
  return { files, scope: `${counted(files.length, "source file")} under ${inquiry.label(path)}`, under: path };
}

async function changedFiles(folder: string): Promise<string[]> {
  const top = [...selfAndAncestors(folder)].find(checkoutAt);
  const next = 'Pass a file or a folder as file; "." checks the whole project.';
  if (!top)
    throw new RigError("invalid_arguments", `${folder} is not in a git repository, so no file counts as changed.`, {
      next,
    });
  const entries = await gitChanges(folder).catch((cause) => {
    throw new RigError("backend_error", `git could not list the changed files: ${messageOf(cause).trim()}`, {
      next,
      cause,
    });
  });
  return entries.map((entry) => join(top, entry));
}
