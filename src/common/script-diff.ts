import { structuredPatch } from "diff";

/** Past this many changed lines a diff is slow to find, and no easier to read than the new text. */
const MAX_CHANGED_LINES = 2000;

/** A reviewer's edit as a unified diff. */
export function scriptDiff(before: string, after: string): string {
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES, stripTrailingCr: true };
  const patch = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", options);
  if (!patch) return `The whole text is now:\n${after}`;
  const hunks = patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines,
  ]);
  return ["--- submitted", "+++ edited", ...hunks].join("\n");
}
