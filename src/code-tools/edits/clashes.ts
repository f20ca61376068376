import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import type { CodeSymbol, FileChange, Range } from "../provider.ts";
import { locationLine } from "../render.ts";
import { isLocalOf, plainName } from "../symbols.ts";
import { comparePositions, contains } from "../text.ts";

/** TypeScript and pyright rename onto a name that is taken, which breaks the code or quietly changes its meaning. */
export async function refuseClashes(inquiry: Inquiry, changes: readonly FileChange[], newName: string): Promise<void> {
  if (!inquiry.provider.supports("outline")) return;
  for (const change of changes) {
    const text = inquiry.text(change.file);
    if (change.kind !== "edit" || !text?.occurrences(newName).length) continue;
    const unqualified = change.edits
      .map(({ range }) => range)
      .filter(({ start }) => !/(?<!\.)\.$|::$|->$/.test(text.line(start.line).slice(0, start.character)));
    const [clash] = clashesIn(await inquiry.ask("outline", { file: change.file }), undefined, newName, unqualified);
    if (!clash) continue;
    throw new RigError("conflict", `${newName} is taken, so nothing was changed:\n${locationLine(inquiry, clash)}`, {
      next: "Choose another name, or rename that symbol first.",
    });
  }
}

function clashesIn(
  symbols: readonly CodeSymbol[],
  outer: CodeSymbol | undefined,
  newName: string,
  renamed: readonly Range[],
): CodeSymbol[] {
  const isRenamed = ({ range }: CodeSymbol): boolean =>
    renamed.some(({ start }) => comparePositions(start, range.start) === 0);
  // A member meets only its siblings. Any other name hides the new one throughout its file or function.
  const reaches =
    outer && !symbols.some((symbol) => isLocalOf(outer, symbol))
      ? symbols.some(isRenamed)
      : renamed.some(({ start }) => !outer?.extent || contains(outer.extent, start));
  return symbols.flatMap((symbol) => [
    ...(reaches && plainName(symbol.name) === newName && !isRenamed(symbol) ? [symbol] : []),
    ...clashesIn(symbol.children ?? [], symbol, newName, renamed),
  ]);
}
