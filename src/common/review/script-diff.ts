import { linesIn, linesOf, type Replacement, replacements } from "../line-diff.ts";
import { hunkLines } from "../unified-diff.ts";

/** Past this many changed lines a diff is slow to find, and no easier to read than the new text. */
const MAX_CHANGED_LINES = 2000;

const linesOfScript = (text: string): string[] => [...linesOf(`${text}\n`.replaceAll("\r\n", "\n"))];

/** A reviewer's edit as a unified diff. */
export function scriptDiff(before: string, after: string): string {
  const [old, now] = [linesOfScript(before), linesOfScript(after)];
  const changes: Replacement[] = [];
  let changed = 0;
  for (const change of replacements(old, now)) {
    changes.push(change);
    changed += linesIn(change);
    if (changed > MAX_CHANGED_LINES) return `The whole text is now:\n${after}`;
  }
  return ["--- submitted", "+++ edited", ...hunkLines(changes, old, now, { context: 3 })].join("\n");
}
