import { candidateFiles } from "./candidates.ts";
import { probe, type Resolver } from "./probe.ts";
import type { Place, Point } from "./provider.ts";
import { placeKey } from "./symbols.ts";
import { contains, spellings } from "./text.ts";
import { filterPaced } from "./tree/pace.ts";

/** The uses of the export at `point`, if it is one that is assigned at run time. Each spelling is followed to it. */
export async function usesOfAssignedExport(resolver: Resolver, point: Point): Promise<Place[]> {
  const { workspace, definition } = resolver;
  const { file, position } = point;
  const [exports, text] = [workspace.syntaxOf(file)?.assignedExports, resolver.text(file)];
  if (!text || !exports?.isExport({ file, text, range: { start: position, end: position } })) return [];
  const { name, files } = await candidateFiles(workspace, point, text);
  const importers = await filterPaced(files, (each) =>
    workspace.mentions.bytesOf(each)?.includes(exports.importMarker),
  );
  // After `exports.name = other`, a use resolves to `other`.
  const origins = new Set((await definition(point)).map(placeKey));
  const isOrigin = (place: Place): boolean =>
    origins.has(placeKey(place)) || (place.file === file && contains(place.range, position));
  const places = spellings(name, importers, (each) => resolver.text(each));
  const { found } = await probe(places, definition, ({ definitions }) => definitions.some(isOrigin));
  return found.map(({ place }) => place);
}
