import { mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { structuredPatch } from "diff";
import writeFileAtomic from "write-file-atomic";
import { messageOf, RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import { someOf } from "../render.ts";
import { decode, readSource } from "../text.ts";
import { conflict, type Rewrite, sameBytes } from "./plan.ts";

const MAX_DIFF_LINES = 1000;
const DIFF_TIMEOUT_MS = 500;

/** Changes all of the files or none. Synchronous, so that no other call sees it half done. */
export function writeAll(inquiry: Inquiry, rewrites: readonly Rewrite[]): void {
  const stale = rewrites.find(({ file, before }) => !sameBytes(readSource(file), before));
  if (stale) throw conflict(`${inquiry.label(stale.file)} changed while the edit was being worked out.`);
  const written: Rewrite[] = [];
  // Removals come last, so that no crash loses the only copy of a file.
  for (const rewrite of rewrites.toSorted((a, b) => Number(!a.after) - Number(!b.after))) {
    try {
      put(rewrite.file, rewrite.after, (rewrite.origin ?? rewrite).mode);
      written.push(rewrite);
    } catch (cause) {
      const stuck = written.reverse().filter((each) => !restored(each));
      const outcome =
        stuck.length > 0
          ? `${someOf(stuck.map(({ file }) => inquiry.label(file)))} could not be put back.`
          : "Nothing was changed.";
      throw new RigError(
        "invalid_file",
        `${inquiry.label(rewrite.file)} could not be written: ${messageOf(cause)}. ${outcome}`,
        {
          ran: stuck.length > 0 ? "unknown" : "no",
          next: "Mend the cause, then call again.",
          cause,
        },
      );
    }
  }
}

function restored({ file, before, mode }: Rewrite): boolean {
  try {
    put(file, before, mode);
    return true;
  } catch {
    return false;
  }
}

function put(file: string, bytes: Buffer | undefined, mode: number | undefined): void {
  if (bytes) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, bytes, { mode });
  } else rmSync(file);
}

/** A unified diff with one line of context. */
export function diffOf(inquiry: Inquiry, rewrites: readonly Rewrite[]): string {
  const lines = shownRewrites(rewrites).flatMap((rewrite) => {
    const { file: oldFile, before } = rewrite.origin ?? rewrite;
    const [oldText = "", newText = ""] = [before, rewrite.after].map((bytes) => bytes && decode(bytes));
    const patch = structuredPatch("", "", oldText, newText, "", "", { context: 1, timeout: DIFF_TIMEOUT_MS });
    const hunks = patch?.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines,
    ]);
    return [
      `--- ${before ? `a/${inquiry.label(oldFile)}` : "/dev/null"}`,
      `+++ ${rewrite.after ? `b/${inquiry.label(rewrite.file)}` : "/dev/null"}`,
      ...(hunks ?? ["(too many changes to show)"]),
    ];
  });
  const cut =
    lines.length > MAX_DIFF_LINES ? [`(${lines.length - MAX_DIFF_LINES} more lines of the diff are not shown)`] : [];
  return [...lines.slice(0, MAX_DIFF_LINES), ...cut].join("\n");
}

/** Sorted, with a moved file once, at its destination. */
export function shownRewrites(rewrites: readonly Rewrite[]): Rewrite[] {
  const moved = new Set(rewrites.map(({ origin }) => origin));
  return rewrites.filter((rewrite) => !moved.has(rewrite)).sort((a, b) => (a.file < b.file ? -1 : 1));
}
