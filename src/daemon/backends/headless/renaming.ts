import { editsIn, withEdits } from "../../../code-tools/edits/changes.ts";
import type { FileChange, Params } from "../../../code-tools/provider.ts";
import { distinct } from "../../../code-tools/symbols.ts";
import { filterPaced } from "../../../code-tools/tree/pace.ts";
import { positionAt, toChanges } from "./convert.ts";
import type { ServerLookup } from "./lookup.ts";
import { references } from "./searches.ts";

export async function rename(lookup: ServerLookup, { newName, ...point }: Params<"rename">): Promise<FileChange[]> {
  const { name } = await lookup.loadCandidates(point);
  const changes = toChanges(await lookup.request("textDocument/rename", { ...positionAt(point), newName }));
  if (changes.length === 0 || !lookup.server.spec.buildOf) return changes;
  // The server renames within one build. In the others, each use is the bare name.
  const covered = new Set(changes.map(({ file }) => file));
  const uses = await filterPaced(
    await references(lookup, point),
    ({ file, range }) => !covered.has(file) && lookup.text(file)?.document.getText(range) === name,
  );
  const more = uses.map((use) => ({ ...use, newText: newName }));
  return more.length === 0 ? changes : withEdits(changes, await distinct([...more, ...editsIn(changes)]));
}
