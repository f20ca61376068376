import type { Inquiry } from "./inquiry.ts";
import type { Place } from "./provider.ts";

const MAX_LINE_CHARACTERS = 200;

export interface Page {
  limit: number;
  offset: number;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The first few of a list, for a sentence. */
export function someOf(items: readonly string[]): string {
  return items.slice(0, 5).join(", ") + (items.length > 5 ? ` and ${items.length - 5} more` : "");
}

export function inFiles(places: readonly Place[]): string {
  return places.length === 0 ? "" : ` in ${counted(new Set(places.map(({ file }) => file)).size, "file")}`;
}

export function location(inquiry: Inquiry, { file, range: { start } }: Place): string {
  return `${inquiry.label(file)}:${start.line + 1}:${start.character + 1}`;
}

/** `path:line:column: source line`. Of a long line, such as a minified one, only the part around the place. */
export function locationLine(inquiry: Inquiry, place: Place): string {
  const { line, character } = place.range.start;
  const whole = inquiry.text(place.file)?.line(line) ?? "";
  const from = whole.length > MAX_LINE_CHARACTERS ? Math.max(0, character - MAX_LINE_CHARACTERS / 2) : 0;
  const to = from + MAX_LINE_CHARACTERS;
  const shown = `${from > 0 ? "…" : ""}${whole.slice(from, to).trim()}${to < whole.length ? "…" : ""}`;
  return `${location(inquiry, place)}: ${shown.toWellFormed()}`.trimEnd();
}

/** A line that gives the total, and under it one page of the items. */
export function paged<Item>(
  total: string,
  items: readonly Item[],
  { limit, offset }: Page,
  render: (item: Item) => string,
): string {
  const shown = items.slice(offset, offset + limit);
  const end = offset + shown.length;
  const more = end < items.length ? `; pass offset=${end} for more` : "";
  const extent = shown.length === 0 ? ` (none from offset ${offset})` : ` (showing ${offset + 1}-${end}${more})`;
  return [total + (shown.length === items.length ? "" : extent), ...shown.map(render)].join("\n");
}
