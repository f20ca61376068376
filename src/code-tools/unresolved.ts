import { candidateFiles } from "./candidates.ts";
import { probe, type Resolver } from "./probe.ts";
import type { Place, Point } from "./provider.ts";
import { someOf } from "./render.ts";
import { statementFinder } from "./statements.ts";
import { enclosing, keysOf, placeKey } from "./symbols.ts";
import { spellings } from "./text.ts";
import { filterPaced } from "./tree/pace.ts";

const MAX_PROBES = 2000;
const RECEIVER = /(?<![\w$])([\w$]*)[)\]?!]*(?<!\.)\.$/;

/**
 * Why `found` may lack uses of the symbol at `point`, if it may: `server` cannot resolve an import from what looks
 * like its module, or a member of that name on a value of unknown type.
 */
export async function unresolvedUses(
  resolver: Resolver,
  server: string,
  point: Point,
  found: readonly Place[],
): Promise<string[]> {
  const { workspace } = resolver;
  const syntax = workspace.syntaxOf(point.file);
  if (!syntax?.imports) return [];
  const { name, files } = await candidateFiles(workspace, point, resolver.text(point.file));
  const importAt = statementFinder(resolver, syntax.imports);
  const path = workspace
    .label(point.file)
    .replace(/\.\w+$/, "")
    .split("/");
  const namesModule = (words: string): boolean =>
    /^([@~]\/|#)/.test(words) || words.split(/[./@]/).some((word) => path.includes(word));
  const around = enclosing(await resolver.outline(point.file), point.position);
  const isMember = around.length > 1 || resolver.text(point.file)?.before(point.position).endsWith(".");
  const seen = await keysOf(found);
  const isDoubtful = (place: Place): boolean => {
    const text = resolver.text(place.file);
    if (!text || seen.has(placeKey(place)) || text.seemsComment(place.range.start)) return false;
    const before = text.before(place.range.start);
    const statement = importAt(place);
    if (statement) return !isMember && !/["'/.]$|from $/.test(before) && namesModule(statement.groups?.module ?? "");
    const receiver = before.endsWith(".") ? RECEIVER.exec(before)?.[1] : undefined;
    if (receiver === undefined) return false;
    return isMember ? !syntax.typedFiles?.test(place.file) : path.includes(receiver);
  };
  const doubtful = await filterPaced(
    spellings(name, files, (file) => resolver.text(file)),
    isDoubtful,
  );
  const tooCommon = [`${name} is too common to check whether ${server} resolves each use.`];
  if (doubtful.length > MAX_PROBES) return tooCommon;
  const { found: unresolved } = await probe(
    doubtful,
    resolver.definition,
    // An import that cannot be resolved has no definition but itself.
    ({ place, definitions }) => definitions.every(({ file }) => file === place.file && importAt(place)),
    // One place settles a line, and a minified one has hundreds.
    { groupBy: (place) => workspace.labelLine(place) },
  );
  const lines = unresolved.map(({ place }) => workspace.labelLine(place));
  return lines.length > 0 ? [`${server} cannot tell what ${name} means at ${someOf(lines)}.`] : [];
}
