import type { Inquiry } from "./inquiry.ts";
import type { Diagnostic, Place } from "./provider.ts";
import { eachPaced } from "./tree/pace.ts";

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

/** How files are named and read for an answer. */
export type FileView = Pick<Inquiry, "label" | "text">;

export function location(inquiry: FileView, { file, range: { start } }: Place): string {
  return `${inquiry.label(file)}:${start.line + 1}:${start.character + 1}`;
}

/** Of a long line, such as a minified one, only the part around a column. */
export function excerpt(line: string, column: number): string {
  if (line.length <= MAX_LINE_CHARACTERS) return line;
  const from = Math.max(0, Math.min(column, line.length) - MAX_LINE_CHARACTERS / 2);
  const to = from + MAX_LINE_CHARACTERS;
  return `${from > 0 ? "…" : ""}${line.slice(from, to).toWellFormed()}${to < line.length ? "…" : ""}`;
}

/** `path:line:column: source line`. */
export function locationLine(inquiry: FileView, place: Place): string {
  const { line, character } = place.range.start;
  const shown = excerpt(inquiry.text(place.file)?.line(line) ?? "", character);
  return `${location(inquiry, place)}: ${shown.trim()}`.trimEnd();
}

export function diagnosticLine(inquiry: FileView, each: Diagnostic): string {
  const message = each.message.trim().replace(/\s*\n\s*/g, "\n    ");
  return `${location(inquiry, each)}: ${each.severity}: ${message}${each.code ? ` [${each.code}]` : ""}`;
}

/** As `paged`, with the possible places after the sure ones. */
export function pagedWithPossible<Item extends Place>(
  inquiry: FileView,
  total: string,
  [sure, possible]: [readonly Item[], readonly Place[]],
  page: Page,
  render: (item: Item) => string,
): Promise<string> {
  const firstShown = possible[Math.max(0, page.offset - sure.length)];
  const doubtful = new Set(possible);
  return paged<Place>(
    possible.length > 0 ? `${total}, and ${possible.length} possible` : total,
    [...sure, ...possible],
    page,
    (item) =>
      doubtful.has(item)
        ? `${item === firstShown ? "Possible:\n" : ""}${locationLine(inquiry, item)}`
        : render(item as Item),
  );
}

/** A line that gives the total, and under it one page of the items. */
export async function paged<Item>(
  total: string,
  items: readonly Item[],
  { limit, offset }: Page,
  render: (item: Item) => string,
): Promise<string> {
  const shown = items.slice(offset, offset + limit);
  const end = offset + shown.length;
  const more = end < items.length ? `; pass offset=${end} for more` : "";
  const extent = shown.length === 0 ? ` (none from offset ${offset})` : ` (showing ${offset + 1}-${end}${more})`;
  const lines = [total + (shown.length === items.length ? "" : extent)];
  await eachPaced(shown, (item) => lines.push(render(item)));
  return lines.join("\n");
}
