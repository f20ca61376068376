import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import { inTurn, type Probe, probe } from "../probe.ts";
import type { CodeSymbol, FileChange, Place, Range } from "../provider.ts";
import { locationLine } from "../render.ts";
import { enclosing, isLocalOf, plainName } from "../symbols.ts";
import { contains, spellings } from "../text.ts";
import { eachPaced, filterPaced, pause } from "../tree/pace.ts";

const QUALIFIER = /(?<!\.)\.$|::$|->$/;
/** Follows a key or a named argument, which belongs to another scope, unless the name is declared there. */
const KEY_END = /^(\??:|=[^=])/;
const MEMBER_KINDS = new Set(["method", "property", "field"]);

/** Some servers rename onto a name that is taken, which breaks the code or quietly changes its meaning. */
export async function refuseClashes(inquiry: Inquiry, changes: readonly FileChange[], newName: string): Promise<void> {
  if (!inquiry.provider.supports("outline")) return;
  await eachPaced(changes, async (change) => {
    const text = inquiry.text(change.file);
    if (change.kind !== "edit" || !text?.firstOccurrence(newName)) return;
    const outline = await inquiry.ask("outline", { file: change.file });
    const isDeclared = ({ start }: Range): boolean =>
      enclosing(outline, start).some(({ range }) => contains(range, start));
    const unqualified = await filterPaced(
      change.edits.filter(({ newText }) => !newText.startsWith(`${newName}:`)).map(({ range }) => range),
      (range) =>
        (!KEY_END.test(text.after(range.end)) || isDeclared(range)) && !QUALIFIER.test(text.before(range.start)),
    );
    const clash =
      (await clashIn(outline, newName, unqualified)) ??
      (await unlistedClash(inquiry, change.file, outline, newName, unqualified));
    if (!clash) return;
    throw new RigError("conflict", `${newName} is taken, so nothing was changed:\n${locationLine(inquiry, clash)}`, {
      next: "Choose another name, or rename that symbol first.",
    });
  });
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
  if (!text || !inquiry.workspace.syntaxOf(file)?.serversAllowClashes || !inquiry.provider.supports("definition"))
    return undefined;
  const isMember = ({ start }: Range): boolean => {
    const [outer, symbol] = enclosing(outline, start).slice(-2);
    return Boolean(outer && symbol && contains(symbol.range, start) && MEMBER_KINDS.has(symbol.kind));
  };
  const variables = await filterPaced(renamed, (range) => !isMember(range));
  if (variables.length === 0) return undefined;
  const uses = await filterPaced(
    spellings(newName, [file], () => text),
    ({ range }) => !QUALIFIER.test(text.before(range.start)) && !isMember(range),
  );
  const clashes = ({ place: { range }, definitions: [source] }: Probe): boolean => {
    if (!source) return false;
    const here = source.file === file;
    if (!(here && contains(source.range, range.start)) && KEY_END.test(text.after(range.end))) return false;
    const around = here ? enclosing(outline, source.range.start) : [];
    const scope = around.findLast((symbol) => !contains(symbol.range, source.range.start))?.extent;
    return variables.some(({ start }) => !scope || contains(scope, start));
  };
  return (await probe(uses, inquiry.definition, clashes, inTurn)).found[0]?.place;
}

async function clashIn(
  outline: readonly CodeSymbol[],
  newName: string,
  renamed: readonly Range[],
): Promise<CodeSymbol | undefined> {
  const keyOf = ({ start }: Range): string => `${start.line}:${start.character}`;
  const keys = new Set(renamed.map(keyOf));
  const isRenamed = ({ range }: CodeSymbol): boolean => keys.has(keyOf(range));
  const scopes: [outer: CodeSymbol | undefined, symbols: readonly CodeSymbol[]][] = [[undefined, outline]];
  for (const [outer, symbols] of scopes) {
    const [namesake] = await filterPaced(symbols, (symbol) => {
      if (symbol.children?.length) scopes.push([symbol, symbol.children]);
      return plainName(symbol.name) === newName && !isRenamed(symbol);
    });
    // A member meets only its siblings. Any other name hides the new one throughout its file or function.
    const reaches = (): boolean =>
      outer && !symbols.some((symbol) => isLocalOf(outer, symbol))
        ? symbols.some(isRenamed)
        : renamed.some(({ start }) => !outer?.extent || contains(outer.extent, start));
    if (namesake && reaches()) return namesake;
    await pause();
  }
  return undefined;
}
