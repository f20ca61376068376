import type { CodeSymbol, Place, Point } from "../../../code-tools/provider.ts";
import { enclosing, placeKey, pointAt } from "../../../code-tools/symbols.ts";
import { contains } from "../../../code-tools/text.ts";
import { eachPaced, mapPaced } from "../../../code-tools/tree/pace.ts";
import type { Ask } from "./following.ts";
import type { ServerLookup } from "./lookup.ts";

/** The members that override the one at `point` or that it overrides, and so on. They can only be renamed together. */
export async function overridesOf(lookup: ServerLookup, point: Point, definition: Ask): Promise<Place[]> {
  const { server, workspace } = lookup;
  const { bases } = server.spec;
  if (!bases) return [];
  const [owner, member] = enclosing(await lookup.outlineOf(point.file), point.position).slice(-2);
  if (owner?.kind !== "class" || !member || !contains(member.range, point.position)) return [];
  const { name, files } = await lookup.loadCandidates(point);
  const memberOf = (type: CodeSymbol): CodeSymbol | undefined => type.children?.find((each) => each.name === name);

  /** The member of a class and those of its ancestors. */
  const lineOf = async (type: CodeSymbol, seen = new Set<string>()): Promise<Place[]> => {
    if (seen.has(placeKey(type))) return [];
    seen.add(placeKey(type));
    const line: Place[] = [memberOf(type) ?? []].flat();
    const text = workspace.mentions.textOf(type.file);
    if (!text) return line;
    const from = text.document.offsetAt(type.range.end);
    for (const { index } of bases.exec(text.text.slice(from))?.[0].matchAll(/\w(?=\s*[,)[])/g) ?? []) {
      const [lead] = await definition({ file: type.file, position: text.document.positionAt(from + index) });
      if (!lead) continue;
      await lookup.open([lead.file]);
      const base = enclosing(await lookup.outlineOf(lead.file), pointAt(lead).position).at(-1);
      if (base?.kind === "class") line.push(...(await lineOf(base, seen)));
    }
    return line;
  };

  const everyIn = (symbols: readonly CodeSymbol[]): CodeSymbol[] =>
    symbols.flatMap((symbol) => [symbol, ...everyIn(symbol.children ?? [])]);
  const symbols = everyIn((await mapPaced(files, (file) => lookup.outlineOf(file))).flat());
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
