import { RigError } from "../../common/errors.ts";
import { usesOfAssignedExport } from "../assigned-exports.ts";
import type { Inquiry } from "../inquiry.ts";
import { overridesOf } from "../overrides.ts";
import type { FileChange, Point, TextEdit } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { placeKey, pointAt } from "../symbols.ts";
import { eachPaced, mapPaced } from "../tree/pace.ts";
import { unresolvedUses } from "../unresolved.ts";
import { editsIn, type PlacedEdit, withEdits } from "./changes.ts";
import { checkUtf8, conflict } from "./plan.ts";

/**
 * The provider's rename, and what servers leave out of it: overrides, uses of an assigned export, and all that lies
 * behind a re-export, where a server keeps the old name as an alias.
 */
export async function renameChanges(
  inquiry: Inquiry,
  { name, at, twins = [] }: Target,
  newName: string,
): Promise<FileChange[]> {
  const first = await inquiry.ask("rename", { ...at, newName });
  if (first.length === 0) {
    throw new RigError("unsupported", `${name} cannot be renamed here.`, { next: "Make this change by hand." });
  }
  const server = inquiry.lastServer ?? "The editor";
  const alias = inquiry.workspace.syntaxOf(at.file)?.aliasFor?.(name, newName);
  const edits = new Map<string, PlacedEdit>();
  const starts: Point[] = [at, ...twins];
  const take = (found: readonly PlacedEdit[]): Promise<void> =>
    eachPaced(found, ({ file, range, newText }) => {
      checkReplaces(inquiry, file, { range, newText }, name, newName);
      if (edits.has(placeKey({ file, range }))) return;
      edits.set(placeKey({ file, range }), { file, range, newText: newText === alias ? newName : newText });
      if (newText === alias) starts.push({ file, position: range.start });
    });
  const renameAt = async (point: Point): Promise<void> =>
    take(editsIn(await inquiry.ask("rename", { ...point, newName })));
  await take(editsIn(first));
  const firstCount = edits.size;
  for (const point of starts) {
    if (point !== at) await renameAt(point);
    await take(await editsOfAssignedExport(inquiry, point, newName));
  }
  for (const member of await overridesOf(inquiry, at)) {
    if (!inquiry.workspace.tree.tracks(member.file)) {
      throw new RigError("outside_project", `${name} overrides a member in ${member.file}. Nothing was changed.`, {
        next: "Keep the name, since that class calls it by this one.",
      });
    }
    await renameAt(pointAt(member));
  }
  const all = [...edits.values()];
  for (const point of starts) {
    for (const reason of await unresolvedUses(inquiry, server, point, all)) inquiry.incomplete.add(reason);
  }
  return starts.length === 1 && all.length === firstCount ? first : withEdits(first, all);
}

async function editsOfAssignedExport(inquiry: Inquiry, point: Point, newName: string): Promise<PlacedEdit[]> {
  const exports = inquiry.workspace.syntaxOf(point.file)?.assignedExports;
  const edits = await mapPaced(await usesOfAssignedExport(inquiry, point), (use) => {
    const text = inquiry.text(use.file);
    const newText = text && exports?.renamed({ ...use, text }, newName);
    return newText ? [{ ...use, newText }] : [];
  });
  return edits.flat();
}

/** The last guard against a backend whose picture of a file is not the one on disk. */
function checkReplaces(
  inquiry: Inquiry,
  file: string,
  { range, newText }: TextEdit,
  name: string,
  newName: string,
): void {
  const replaced = inquiry.text(file)?.document.getText(range);
  if (newText !== newName || !replaced || replaced.includes(name)) return;
  checkUtf8(inquiry.label(file), inquiry.workspace.tree.read(file) ?? Buffer.alloc(0));
  throw conflict(
    `The rename would replace "${replaced}" at ${inquiry.label(file)}:${range.start.line + 1}, where ${name} was expected.`,
  );
}
