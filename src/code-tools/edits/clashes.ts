import { RigError } from "../../common/errors.ts";
import { EXTENSIONS, extensionOf } from "../file-types.ts";
import type { Inquiry } from "../inquiry.ts";
import type { CodeSymbol, FileChange, Place, Range } from "../provider.ts";
import { locationLine } from "../render.ts";
import { enclosing, isLocalOf, plainName } from "../symbols.ts";
import { comparePositions, contains } from "../text.ts";

const QUALIFIER = /(?<!\.)\.$|::$|->$/;
/** Follows a key or a named argument, which belongs to another scope, unless the name is declared there. */
const KEY_END = /^(\??:|=[^=])/;
const UNCHECKED = [...EXTENSIONS.typescript, ...EXTENSIONS.python];
const MEMBER_KINDS = new Set(["method", "property", "field"]);

/** TypeScript and pyright rename onto a name that is taken, which breaks the code or quietly changes its meaning. */
export async function refuseClashes(inquiry: Inquiry, changes: readonly FileChange[], newName: string): Promise<void> {
  if (!inquiry.provider.supports("outline")) return;
  for (const change of changes) {
    const text = inquiry.text(change.file);
    if (change.kind !== "edit" || !text?.occurrences(newName).length) continue;
    const outline = await inquiry.ask("outline", { file: change.file });
    const isDeclared = ({ start }: Range): boolean =>
      enclosing(outline, start).some(({ range }) => contains(range, start));
    const unqualified = change.edits
      .filter(({ newText }) => !newText.startsWith(`${newName}:`))
      .map(({ range }) => range)
      .filter((range) => !KEY_END.test(text.after(range.end)) || isDeclared(range))
      .filter(({ start }) => !QUALIFIER.test(text.before(start)));
    const clash =
      clashesIn(outline, undefined, newName, unqualified)[0] ??
      (await unlistedClash(inquiry, change.file, outline, newName, unqualified));
    if (!clash) continue;
    throw new RigError("conflict", `${newName} is taken, so nothing was changed:\n${locationLine(inquiry, clash)}`, {
      next: "Choose another name, or rename that symbol first.",
    });
  }
}

/** Outlines lack parameters, imports and globals, so each use of the new name is asked where it comes from. */
async function unlistedClash(
  inquiry: Inquiry,
  file: string,
  outline: readonly CodeSymbol[],
  newName: string,
  renamed: readonly Range[],
): Promise<Place | undefined> {
  const text = inquiry.text(file);
  if (!text || !UNCHECKED.includes(extensionOf(file)) || !inquiry.provider.supports("definition")) return undefined;
  const isMember = ({ start }: Range): boolean => {
    const [outer, symbol] = enclosing(outline, start).slice(-2);
    return Boolean(outer && symbol && contains(symbol.range, start) && MEMBER_KINDS.has(symbol.kind));
  };
  const variables = renamed.filter((range) => !isMember(range));
  if (variables.length === 0) return undefined;
  for (const range of text.occurrences(newName)) {
    if (QUALIFIER.test(text.before(range.start)) || isMember(range)) continue;
    const [source] = await inquiry.ask("definition", { file, position: range.start });
    if (!source) continue;
    const here = source.file === file;
    if (!(here && contains(source.range, range.start)) && KEY_END.test(text.after(range.end))) continue;
    const around = here ? enclosing(outline, source.range.start) : [];
    const scope = around.findLast((symbol) => !contains(symbol.range, source.range.start))?.extent;
    if (variables.some(({ start }) => !scope || contains(scope, start))) return { file, range };
  }
  return undefined;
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
