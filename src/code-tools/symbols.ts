import type { CodeSymbol, Place, Point, Position } from "./provider.ts";
import { comparePositions, contains } from "./text.ts";
import { eachPaced, groupPaced } from "./tree/pace.ts";

export const CALLABLE_KINDS = new Set(["function", "method", "constructor"]);
const VALUE_KINDS = new Set(["variable", "constant"]);

/** A symbol whose name is one plain word, whichever backend spelt it. */
export interface Declaration extends CodeSymbol {
  /** Outermost first. */
  readonly containers: readonly string[];
  /** Only the parser found it. */
  readonly isParsed?: boolean;
}

/** The words of `Cart.total`, `(*Cart).Total`, `shop::Cart::total`, `total(int)` or `impl Sum for Cart<T>`. */
export function namePath(spelling: string): string[] {
  let plain = spelling.replace(/^\(\*?([^)]*)\)\./, "$1.").replace(/(?<=.)\(.*$/s, "");
  for (let before = ""; before !== plain; ) {
    before = plain;
    plain = plain.replace(/(?<=.)(<[^<>]*>|\[[^[\]]*\])/g, "");
  }
  const words = plain.replace(/^impl (.* for )?/, "").split(/\.|::|(?<=\w)#/);
  return words.map((word) => word.trim()).filter(Boolean);
}

/** A variable inside a variable lies in a function that is assigned to it. */
export function isLocalOf(outer: CodeSymbol, { kind, range }: CodeSymbol): boolean {
  // Servers list a prototype's members under its constructor function.
  if (outer.extent && !contains(outer.extent, range.start)) return false;
  return (
    CALLABLE_KINDS.has(outer.kind) ||
    (VALUE_KINDS.has(kind) && (VALUE_KINDS.has(outer.kind) || outer.kind === "property"))
  );
}

/** A function that is assigned to a member is listed under it once more. */
export const repeats = (outer: CodeSymbol | undefined, { kind, name }: CodeSymbol): boolean =>
  kind === "function" && outer?.name === name && VALUE_KINDS.has(outer.kind);

/** The symbols of an outline or a search whose name fits, each with what contains it. */
export async function declarationsIn(
  symbols: readonly CodeSymbol[],
  fits = (_name: string): boolean => true,
): Promise<Declaration[]> {
  const found: Declaration[] = [];
  await eachPaced(chainsIn(symbols), (chain) => {
    const symbol = chain.at(-1) as CodeSymbol;
    if (repeats(chain.at(-2), symbol)) return;
    // A Rust `impl` block holds methods, but declares nothing.
    if (fits(plainName(symbol.name)) && !/^impl[ <]/.test(symbol.name)) found.push(declarationOf(chain, symbol));
  });
  return found;
}

/** The way from the outermost symbol to each one, in one array that changes as it goes. */
function* chainsIn(symbols: readonly CodeSymbol[], chain: CodeSymbol[] = []): Generator<readonly CodeSymbol[]> {
  for (const symbol of symbols) {
    chain.push(symbol);
    yield chain;
    if (symbol.children?.length) yield* chainsIn(symbol.children, chain);
    chain.pop();
  }
}

export function plainName(spelling: string): string {
  return /^[\w$]+$/.test(spelling) ? spelling : (namePath(spelling).at(-1) ?? spelling);
}

/** `chain` leads from the outermost symbol to this one. */
function declarationOf(chain: readonly CodeSymbol[], { children: _, ...symbol }: CodeSymbol): Declaration {
  const path = [chain[0]?.container ?? "", ...chain.map(({ name }) => name)].flatMap(namePath);
  const local =
    symbol.local || chain.some((each, index) => index > 0 && isLocalOf(chain[index - 1] as CodeSymbol, each));
  return { ...symbol, name: plainName(symbol.name), containers: path.slice(0, -1), local };
}

/** Whether the containers that the agent named are around it in that order. A module counts, by its file's path. */
export function liesIn({ containers, file }: Declaration, wanted: readonly string[]): boolean {
  const around = [...file.replace(/\.\w+$/, "").split("/"), ...containers];
  let from = 0;
  return wanted.every((container) => {
    from = around.indexOf(container, from) + 1;
    return from > 0;
  });
}

export function qualifiedName({ containers, name }: Declaration): string {
  return [...containers.slice(-1), name].join(".");
}

/** The symbols of an outline that hold a position, outermost first. */
export function enclosing(symbols: readonly CodeSymbol[], position: Position): CodeSymbol[] {
  const outer = symbols.find(({ range, extent = range }) => contains(extent, position));
  return outer ? [outer, ...enclosing(outer.children ?? [], position)] : [];
}

export const pointAt = ({ file, range }: Place): Point => ({ file, position: range.start });

export const placeKey = ({ file, range: { start } }: Place): string => `${file}:${start.line}:${start.character}`;

export const lineKey = ({ file, range }: Place): string => `${file}:${range.start.line}`;

export function comparePlaces(a: Place, b: Place): number {
  return a.file === b.file ? comparePositions(a.range.start, b.range.start) : a.file < b.file ? -1 : 1;
}

/** Sorted, with one item for each place. */
export async function distinct<Item extends Place>(places: readonly Item[]): Promise<Item[]> {
  const byFile = await groupPaced(places, ({ file }) => file);
  const sorted: Item[] = [];
  await eachPaced([...byFile.keys()].sort(), (file) => {
    const own = (byFile.get(file) as Item[]).sort((a, b) => comparePositions(a.range.start, b.range.start));
    for (const [index, place] of own.entries()) {
      const next = own[index + 1];
      if (!next || comparePositions(place.range.start, next.range.start) !== 0) sorted.push(place);
    }
  });
  return sorted;
}

export async function keysOf(places: readonly Place[]): Promise<Set<string>> {
  const keys = new Set<string>();
  await eachPaced(places, (place) => keys.add(placeKey(place)));
  return keys;
}
