import { editsIn, withEdits } from "../../../code-tools/edits/changes.ts";
import type { FileChange, Params, Point } from "../../../code-tools/provider.ts";
import { declarationsIn, distinct, pointAt } from "../../../code-tools/symbols.ts";
import { contains } from "../../../code-tools/text.ts";
import { filterPaced, mapPaced } from "../../../code-tools/tree/pace.ts";
import { RigError } from "../../../common/errors.ts";
import { renameRequired, requiredUses } from "./commonjs.ts";
import { positionAt, toChanges } from "./convert.ts";
import { type Ask, noteUnresolved } from "./following.ts";
import type { ServerLookup } from "./lookup.ts";
import { overridesOf } from "./overrides.ts";
import { definition, references } from "./searches.ts";

export async function rename(lookup: ServerLookup, { newName, ...point }: Params<"rename">): Promise<FileChange[]> {
  const { server } = lookup;
  const { name } = await lookup.loadCandidates(point);
  if (server.spec.keywords?.split(/\s+/).includes(newName) && !(await isScriptMember(lookup, point))) {
    throw new RigError("invalid_arguments", `${newName} is a keyword in ${server.spec.title}.`, {
      next: "Choose another name.",
    });
  }
  const renameAt = async (at: Point): Promise<FileChange[]> =>
    toChanges(await lookup.request("textDocument/rename", { ...positionAt(at), newName }));
  const leads: Ask = (from) => definition(lookup, from);
  const changes = await renameAt(point);
  if (changes.length === 0) return changes;
  const required = await requiredUses(lookup, point, leads);
  const more = (await mapPaced(required, (use) => renameRequired(lookup, use, name, newName))).flat();
  for (const member of await overridesOf(lookup, point, leads)) {
    if (!lookup.workspace.tree.tracks(member.file)) {
      throw new RigError("outside_project", `${name} overrides a member in ${member.file}. Nothing was changed.`, {
        next: "Keep the name, since that class calls it by this one.",
      });
    }
    more.push(...editsIn(await renameAt(pointAt(member))));
  }
  if (server.spec.buildOf) {
    // The server renames within one build. In the others, each use is the bare name.
    const covered = new Set(changes.map(({ file }) => file));
    const uses = await filterPaced(
      await references(lookup, point),
      ({ file, range }) =>
        !covered.has(file) && lookup.workspace.mentions.textOf(file)?.document.getText(range) === name,
    );
    for (const use of uses) more.push({ ...use, newText: newName });
  }
  const edits = await distinct([...more, ...editsIn(changes)]);
  await noteUnresolved(lookup, point, edits, leads);
  return more.length === 0 ? changes : withEdits(changes, edits);
}

/** JavaScript lets a member bear a keyword's name, such as `delete`. */
async function isScriptMember(lookup: ServerLookup, { file, position }: Point): Promise<boolean> {
  if (lookup.server.spec.id !== "typescript") return false;
  const declarations = await declarationsIn(await lookup.outlineOf(file));
  return declarations.some(
    ({ kind, range }) => (kind === "method" || kind === "property") && contains(range, position),
  );
}
