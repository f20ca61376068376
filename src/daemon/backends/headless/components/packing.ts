import type { Span, SpanMapping } from "./translation.ts";

type MappingFeatures = Omit<SpanMapping, "source" | "generated">;

/** Mappings as numbers. A large component has tens of thousands, and receiving as many objects would stall the daemon. */
export interface PackedMappings {
  /** For each: its source span, its generated span, and the index of its features. */
  readonly rows: Int32Array;
  readonly features: readonly MappingFeatures[];
}

const ROW = 5;
const COLUMN = { source: 0, generated: 2 };

export function pack(mappings: readonly SpanMapping[]): PackedMappings {
  const indexes = new Map<string, number>();
  const rows = mappings.flatMap(({ source, generated, ...features }) => {
    const key = JSON.stringify(features);
    if (!indexes.has(key)) indexes.set(key, indexes.size);
    return [...source, ...generated, indexes.get(key) as number];
  });
  return { rows: Int32Array.from(rows), features: [...indexes.keys()].map((key) => JSON.parse(key)) };
}

/** The mappings whose span on one side fits. */
export function unpack(
  { rows, features }: PackedMappings,
  side: keyof typeof COLUMN,
  fits: (start: number, end: number) => boolean,
): SpanMapping[] {
  const found: SpanMapping[] = [];
  const spanAt = (at: number): Span => [rows[at] as number, rows[at + 1] as number];
  for (let row = 0, at = COLUMN[side]; row < rows.length; row += ROW, at += ROW) {
    if (!fits(rows[at] as number, rows[at + 1] as number)) continue;
    const own = features[rows[row + ROW - 1] as number] as MappingFeatures;
    found.push({ ...own, source: spanAt(row + COLUMN.source), generated: spanAt(row + COLUMN.generated) });
  }
  return found;
}
