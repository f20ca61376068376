import type { Position, Range } from "vscode-languageserver-protocol";
import { TextDocument } from "vscode-languageserver-textdocument";
import { uriOf } from "../convert.ts";
import { type PackedMappings, unpack } from "./packing.ts";
import type { GeneratedModule, Span, SpanMapping, Translation } from "./translation.ts";

const lengthOf = ([start, end]: Span): number => end - start;
export const covers = (outer: Span, inner: Span): boolean => outer[0] <= inner[0] && inner[1] <= outer[1];
export const isSameSpan = (a: Span, b: Span): boolean => a[0] === b[0] && a[1] === b[1];
const isCopy = ({ source, generated }: SpanMapping): boolean => lengthOf(source) === lengthOf(generated);

export const spanIn = (text: TextDocument, { start, end }: Range): Span => [text.offsetAt(start), text.offsetAt(end)];

export function rangeIn(text: TextDocument, [start, end]: Span): Range {
  return { start: text.positionAt(start), end: text.positionAt(end) };
}

/** A generated module beside its component, with the ways from one to the other. */
export class MappedModule {
  readonly uri: string;
  readonly generated: TextDocument;

  constructor(
    private readonly module: GeneratedModule<PackedMappings>,
    readonly source: TextDocument,
    readonly translation: Translation<PackedMappings>,
  ) {
    this.uri = uriOf(module.path);
    this.generated = TextDocument.create(this.uri, "", 0, module.text);
  }

  /** Every place that a position of the component became. One at the very end of a name counts only if no other does. */
  positionsOf(position: Position): Position[] {
    const at = this.source.offsetAt(position);
    const around = this.around("source", [at, at]).filter(({ navigates }) => navigates);
    const inside = around.filter(({ source }) => at < source[1]);
    const copies = (inside.length > 0 ? inside : around).filter(isCopy);
    // A name that is spelled otherwise has no copy at its hyphen. Anything longer is a whole element.
    const isName = ({ source }: SpanMapping): boolean => !/\s|</.test(this.source.getText().slice(...source));
    const offsets =
      copies.length > 0
        ? copies.map(({ source, generated }) => generated[0] + at - source[0])
        : inside.filter(isName).map(({ generated }) => generated[0]);
    return [...new Set(offsets)].map((offset) => this.generated.positionAt(offset));
  }

  /** The component's own text behind a generated range, if it has any. */
  exact(range: Range, fits: (mapping: SpanMapping) => boolean = ({ navigates }) => navigates): Span | undefined {
    const span = spanIn(this.generated, range);
    const around = this.around("generated", span).filter(fits);
    const whole = around.find(({ generated }) => isSameSpan(generated, span));
    const copy = around.find(isCopy);
    const shift = copy ? copy.source[0] - copy.generated[0] : 0;
    return whole?.source ?? (copy && [span[0] + shift, span[1] + shift]);
  }

  /** As `exact`, also for a range that has generated code between its ends. */
  loose(range: Range, fits: (mapping: SpanMapping) => boolean = () => true): Span | undefined {
    const edge = (position: Position, side: 0 | 1): number | undefined => {
      const at = this.generated.offsetAt(position);
      const around = this.around("generated", [at - side, at + 1 - side]).filter(fits);
      const copy = around.find(isCopy);
      if (copy) return copy.source[0] + at - copy.generated[0];
      // One character of the source stands for all the code that was written in its place.
      return around.find(({ source, generated }) => generated[side] === at || lengthOf(source) === 1)?.source[side];
    };
    const exact = this.exact(range, fits);
    if (exact) return exact;
    const [start, end] = [edge(range.start, 0), edge(range.end, 1)];
    return start === undefined || end === undefined ? undefined : [start, Math.max(start, end)];
  }

  /** The source's first name inside a wrapper that was generated within one of its expressions, as for a callee. */
  wrapped(range: Range, fits: (mapping: SpanMapping) => boolean): Span | undefined {
    const span = spanIn(this.generated, range);
    if (!this.around("generated", span).some(fits)) return undefined;
    return unpack(this.module.mappings, "generated", (start, end) => covers(span, [start, end])).find(fits)?.source;
  }

  /** The places at which the component writes `name` in another spelling, as `item-count` for `itemCount`. */
  respellingsOf(name: string): Span[] {
    const { mappings, text } = this.module;
    return unpack(mappings, "generated", (start, end) => end - start === name.length && text.startsWith(name, start))
      .filter(({ navigates, source }) => navigates && this.source.getText().slice(...source) !== name)
      .map(({ source }) => source);
  }

  /** The other generated names of the symbol at `range`. */
  linkedTo(range: Range): Range[] {
    const span = spanIn(this.generated, range);
    return this.module.links
      .filter((group) => group.some((each) => isSameSpan(each, span)))
      .flatMap((group) => group.filter((each) => !isSameSpan(each, span)))
      .map((each) => rangeIn(this.generated, each));
  }

  private around(side: "source" | "generated", span: Span): SpanMapping[] {
    return unpack(this.module.mappings, side, (start, end) => start <= span[0] && span[1] <= end);
  }
}
