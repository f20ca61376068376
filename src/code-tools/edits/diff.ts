import { linesIn, linesOf, type Replacement, replacements } from "../../common/line-diff.ts";
import { hunkLines } from "../../common/unified-diff.ts";
import type { Inquiry } from "../inquiry.ts";
import { counted, excerpt } from "../render.ts";
import { decode } from "../text.ts";
import { collectPaced, pause } from "../tree/pace.ts";
import type { Rewrite } from "../writing/plan.ts";

const MAX_LINES = 1000;
const MAX_CHARACTERS = 60_000;

/** The beginning of a unified diff. Of a long line it shows only the part around the first change. */
export async function diffOf(inquiry: Inquiry, rewrites: readonly Rewrite[]): Promise<string> {
  const shown: string[] = [];
  let characters = 0;
  for (const [index, rewrite] of rewrites.entries()) {
    for (const line of await linesFor(inquiry, rewrite)) {
      characters += line.length;
      if (shown.length === MAX_LINES || characters > MAX_CHARACTERS)
        return [...shown, `(the diff is cut here; it goes on in ${counted(rewrites.length - index, "file")})`].join(
          "\n",
        );
      shown.push(line);
    }
  }
  return shown.join("\n");
}

/** Sorted, with a moved file once, at its destination. */
export function shownRewrites(rewrites: readonly Rewrite[]): Rewrite[] {
  const moved = new Set(rewrites.map(({ origin }) => origin));
  return rewrites.filter((rewrite) => !moved.has(rewrite)).sort((a, b) => (a.file < b.file ? -1 : 1));
}

async function linesFor(inquiry: Inquiry, rewrite: Rewrite): Promise<string[]> {
  const { file: oldFile, before } = rewrite.origin ?? rewrite;
  const [old, now] = [await linesOfFile(before), await linesOfFile(rewrite.after)];
  const changes: Replacement[] = [];
  let differing = 0;
  for (const each of replacements(old, now)) {
    changes.push(each);
    differing += linesIn(each);
    if (differing > MAX_LINES) break;
    await pause();
  }
  return [
    `--- ${before ? `a/${inquiry.label(oldFile)}` : "/dev/null"}`,
    `+++ ${rewrite.after ? `b/${inquiry.label(rewrite.file)}` : "/dev/null"}`,
    ...hunkLines(changes, old, now, { context: 1, shorten: excerpt }),
  ];
}

const linesOfFile = (bytes: Buffer | undefined): Promise<string[]> => collectPaced(linesOf(bytes ? decode(bytes) : ""));
