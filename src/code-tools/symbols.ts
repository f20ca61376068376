import type { CodeSymbol, Place } from "./provider.ts";
import { comparePositions } from "./text.ts";

export const CALLABLE_KINDS = new Set(["function", "method", "constructor"]);

/** A symbol whose name is one plain word, whichever backend spelt it. */
export interface Declaration extends CodeSymbol {
  /** Outermost first. */
  readonly containers: readonly string[];
  /** Declared inside a function. */
  readonly local: boolean;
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

/** Every symbol of an outline or a search, with what contains it. */
export function declarationsIn(symbols: readonly CodeSymbol[], outer?: Declaration): Declaration[] {
  return symbols.flatMap(({ children = [], ...symbol }) => {
    const path = namePath(symbol.name);
    const around = outer ? [...outer.containers, outer.name] : namePath(symbol.container ?? "");
    const declaration = {
      ...symbol,
      name: path.at(-1) ?? symbol.name,
      containers: [...around, ...path.slice(0, -1)],
      local: outer ? outer.local || CALLABLE_KINDS.has(outer.kind) : ((symbol as Declaration).local ?? false),
    };
    // A Rust `impl` block holds methods, but declares nothing.
    return [
      ...(/^impl\b./.test(symbol.name) && children.length > 0 ? [] : [declaration]),
      ...declarationsIn(children, declaration),
    ];
  });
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

export const placeKey = ({ file, range: { start } }: Place): string => `${file}:${start.line}:${start.character}`;

export function comparePlaces(a: Place, b: Place): number {
  return a.file === b.file ? comparePositions(a.range.start, b.range.start) : a.file < b.file ? -1 : 1;
}

/** Sorted, with one item for each place. */
export function distinct<Item extends Place>(places: readonly Item[]): Item[] {
  return [...new Map(places.map((place) => [placeKey(place), place])).values()].sort(comparePlaces);
}
