import type { PlacedEdit } from "../../../code-tools/edits/changes.ts";
import type { Place, Point } from "../../../code-tools/provider.ts";
import { placeKey, pointAt } from "../../../code-tools/symbols.ts";
import { contains, spellings } from "../../../code-tools/text.ts";
import { collectPaced, filterPaced, mapPaced } from "../../../code-tools/tree/pace.ts";
import type { Ask } from "./following.ts";
import type { ServerLookup } from "./lookup.ts";

/** TypeScript leads from a use through `require` to `exports.name`, but not back. So each spelling is followed. */
export async function requiredUses(lookup: ServerLookup, point: Point, definition: Ask): Promise<Place[]> {
  const { mentions } = lookup.workspace;
  if (lookup.server.spec.id !== "typescript") return [];
  if (!/\bexports\.$/.test(mentions.textOf(point.file)?.before(point.position) ?? "")) return [];
  const { name, files } = await lookup.loadCandidates(point);
  const requiring = await filterPaced(files, (file) => mentions.bytesOf(file)?.includes("require("));
  const places = await collectPaced(spellings(name, requiring, (file) => mentions.textOf(file)));
  const leads = await mapPaced(places, (place) => definition(pointAt(place)));
  // After `exports.name = other`, a use leads past the export.
  const origins = new Set((await definition(point)).map(placeKey));
  const isOrigin = (lead: Place): boolean =>
    origins.has(placeKey(lead)) || (lead.file === point.file && contains(lead.range, point.position));
  return places.filter((_, index) => leads[index]?.some(isOrigin));
}

/** A destructured export keeps its local name, as in TypeScript's own renames, so its bare uses stay. */
export function renameRequired(lookup: ServerLookup, use: Place, name: string, newName: string): PlacedEdit[] {
  const text = lookup.workspace.mentions.textOf(use.file);
  if (!text) return [];
  if (/(?<!\.)\.$|\[["']$/.test(text.before(use.range.start))) return [{ ...use, newText: newName }];
  const rest = text.text.slice(text.document.offsetAt(use.range.end));
  if (!/^[^{};]*\}\s*=[^=>]/.test(rest)) return [];
  return [{ ...use, newText: /^\s*:/.test(rest) ? newName : `${newName}: ${name}` }];
}
