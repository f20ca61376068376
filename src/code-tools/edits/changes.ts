import type { FileChange, Place, TextEdit } from "../provider.ts";
import { groupPaced } from "../tree/pace.ts";

export type PlacedEdit = TextEdit & Place;

export function editsIn(changes: readonly FileChange[]): PlacedEdit[] {
  return changes.flatMap((change) =>
    change.kind === "edit" ? change.edits.map((edit) => ({ ...edit, file: change.file })) : [],
  );
}

/** `changes` with these edits in place of its own. They come first, since a file may be moved afterwards. */
export async function withEdits(changes: readonly FileChange[], edits: readonly PlacedEdit[]): Promise<FileChange[]> {
  const byFile = await groupPaced(edits, ({ file }) => file);
  return [
    ...[...byFile].map(([file, own]): FileChange => ({ kind: "edit", file, edits: own })),
    ...changes.filter(({ kind }) => kind !== "edit"),
  ];
}
