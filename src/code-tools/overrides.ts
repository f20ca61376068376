import { isInside } from "../common/paths.ts";
import { candidateFiles } from "./candidates.ts";
import type { Resolver } from "./probe.ts";
import type { CodeSymbol, Place, Point } from "./provider.ts";
import { enclosing, placeKey, pointAt } from "./symbols.ts";
import { contains, SourceText } from "./text.ts";
import { eachPaced, mapPaced } from "./tree/pace.ts";

/** The members that override the one at `point` or that it overrides, and so on. They can only be renamed together. */
export async function overridesOf(resolver: Resolver, point: Point): Promise<Place[]> {
  const { workspace, definition } = resolver;
  const bases = workspace.syntaxOf(point.file)?.bases;
  if (!bases) return [];
  const [owner, member] = enclosing(await resolver.outline(point.file), point.position).slice(-2);
  if (owner?.kind !== "class" || !member || !contains(member.range, point.position)) return [];
  const { name, files } = await candidateFiles(workspace, point, resolver.text(point.file));
  const memberOf = (type: CodeSymbol): CodeSymbol | undefined => type.children?.find((each) => each.name === name);

  /** The member of a class and those of its ancestors. */
  const lineOf = async (type: CodeSymbol, seen = new Set<string>()): Promise<Place[]> => {
    if (seen.has(placeKey(type))) return [];
    seen.add(placeKey(type));
    const line: Place[] = [memberOf(type) ?? []].flat();
    // Behind a share too, where the server can have named only a library, and none of this text is shown.
    const text = isInside(type.file, workspace.root) ? resolver.text(type.file) : SourceText.of(type.file);
    if (!text) return line;
    const from = text.document.offsetAt(type.range.end);
    for (const { index } of bases.exec(text.text.slice(from))?.[0].matchAll(/\w(?=\s*[,)[])/g) ?? []) {
      const [declared] = await definition({ file: type.file, position: text.document.positionAt(from + index) });
      if (!declared) continue;
      const base = enclosing(await resolver.outline(declared.file), pointAt(declared).position).at(-1);
      if (base?.kind === "class") line.push(...(await lineOf(base, seen)));
    }
    return line;
  };

  const everyIn = (symbols: readonly CodeSymbol[]): CodeSymbol[] =>
    symbols.flatMap((symbol) => [symbol, ...everyIn(symbol.children ?? [])]);
  const symbols = everyIn((await mapPaced(files, (file) => resolver.outline(file))).flat());
  const lines = await mapPaced(
    symbols.filter((each) => each.kind === "class" && memberOf(each)),
    (type) => lineOf(type),
  );
  const family = new Map<string, Place>([[placeKey(member), member]]);
  await eachPaced(family.keys(), (key) => {
    for (const line of lines.filter((each) => each.some((place) => placeKey(place) === key))) {
      for (const place of line) family.set(placeKey(place), place);
    }
  });
  return [...family.values()].slice(1);
}
