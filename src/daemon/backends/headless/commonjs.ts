import type { PlacedEdit } from "../../../code-tools/edits/changes.ts";
import type { Place, Point } from "../../../code-tools/provider.ts";
import { placeKey, pointAt } from "../../../code-tools/symbols.ts";
import { contains } from "../../../code-tools/text.ts";
import type { Ask } from "./following.ts";
import type { Visit } from "./visit.ts";

/** TypeScript leads from a use through `require` to `exports.name`, but not back. So each spelling is followed. */
export async function requiredUses(visit: Visit, point: Point, definition: Ask): Promise<Place[]> {
  const { mentions } = visit.workspace;
  if (visit.server.language.id !== "typescript") return [];
  if (!/\bexports\.$/.test(mentions.textOf(point.file)?.before(point.position) ?? "")) return [];
  const { name, files } = await visit.loadUsers(point);
  const spellings = files.flatMap((file) => {
    const text = mentions.textOf(file);
    return text?.text.includes("require(") ? text.occurrences(name).map((range) => ({ file, range })) : [];
  });
  const leads = await Promise.all(spellings.map((place) => definition(pointAt(place))));
  // After `exports.name = other`, a use leads past the export.
  const origins = new Set((await definition(point)).map(placeKey));
  const isOrigin = (lead: Place): boolean =>
    origins.has(placeKey(lead)) || (lead.file === point.file && contains(lead.range, point.position));
  return spellings.filter((_, index) => leads[index]?.some(isOrigin));
}

/** A destructured export keeps its local name, as in TypeScript's own renames, so its bare uses stay. */
export function renameRequired(visit: Visit, use: Place, name: string, newName: string): PlacedEdit[] {
  const text = visit.workspace.mentions.textOf(use.file);
  if (!text) return [];
  if (/(?<!\.)\.$|\[["']$/.test(text.before(use.range.start))) return [{ ...use, newText: newName }];
  const rest = text.text.slice(text.document.offsetAt(use.range.end));
  if (!/^[^{};]*\}\s*=[^=>]/.test(rest)) return [];
  return [{ ...use, newText: /^\s*:/.test(rest) ? newName : `${newName}: ${name}` }];
}
