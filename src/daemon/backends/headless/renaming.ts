import { editsIn, withEdits } from "../../../code-tools/edits/changes.ts";
import type { FileChange, Params, Point } from "../../../code-tools/provider.ts";
import { declarationsIn, distinct, pointAt } from "../../../code-tools/symbols.ts";
import { contains } from "../../../code-tools/text.ts";
import { filterPaced, mapPaced } from "../../../code-tools/tree/pace.ts";
import { RigError } from "../../../common/errors.ts";
import { renameRequired, requiredUses } from "./commonjs.ts";
import { positionAt, toChanges } from "./convert.ts";
import { type Ask, noteUnresolved } from "./following.ts";
import { overridesOf } from "./overrides.ts";
import { definition, references } from "./searches.ts";
import type { Visit } from "./visit.ts";

export async function rename(visit: Visit, { newName, ...point }: Params<"rename">): Promise<FileChange[]> {
  const { server } = visit;
  const { name } = await visit.loadUsers(point);
  if (server.language.keywords?.split(/\s+/).includes(newName) && !(await isScriptMember(visit, point))) {
    throw new RigError("invalid_arguments", `${newName} is a keyword in ${server.language.title}.`, {
      next: "Choose another name.",
    });
  }
  const renameAt = async (at: Point): Promise<FileChange[]> =>
    toChanges(await visit.request("textDocument/rename", { ...positionAt(at), newName }));
  const leads: Ask = (from) => definition(visit, from);
  const changes = await renameAt(point);
  if (changes.length === 0) return changes;
  const required = await requiredUses(visit, point, leads);
  const more = (await mapPaced(required, (use) => renameRequired(visit, use, name, newName))).flat();
  for (const member of await overridesOf(visit, point, leads)) {
    if (!visit.workspace.tree.tracks(member.file)) {
      throw new RigError("outside_project", `${name} overrides a member in ${member.file}. Nothing was changed.`, {
        next: "Keep the name, since that class calls it by this one.",
      });
    }
    more.push(...editsIn(await renameAt(pointAt(member))));
  }
  if (server.language.buildOf) {
    // The server renames within one build. In the others, each use is the bare name.
    const covered = new Set(changes.map(({ file }) => file));
    const uses = await filterPaced(
      await references(visit, point),
      ({ file, range }) =>
        !covered.has(file) && visit.workspace.mentions.textOf(file)?.document.getText(range) === name,
    );
    for (const use of uses) more.push({ ...use, newText: newName });
  }
  const edits = await distinct([...more, ...editsIn(changes)]);
  await noteUnresolved(visit, point, edits, leads);
  return more.length === 0 ? changes : withEdits(changes, edits);
}

/** JavaScript lets a member bear a keyword's name, such as `delete`. */
async function isScriptMember(visit: Visit, { file, position }: Point): Promise<boolean> {
  if (visit.server.language.id !== "typescript") return false;
  const declarations = await declarationsIn(await visit.outlineOf(file));
  return declarations.some(
    ({ kind, range }) => (kind === "method" || kind === "property") && contains(range, position),
  );
}
