import type { FileChange, Place, TextEdit } from "../provider.ts";

export type PlacedEdit = TextEdit & Place;

export function editsIn(changes: readonly FileChange[]): PlacedEdit[] {
  return changes.flatMap((change) =>
    change.kind === "edit" ? change.edits.map((edit) => ({ ...edit, file: change.file })) : [],
  );
}

/** `changes` with these edits in place of its own. They come first, since a file may be moved afterwards. */
export function withEdits(changes: readonly FileChange[], edits: readonly PlacedEdit[]): FileChange[] {
  const byFile = new Map<string, PlacedEdit[]>();
  for (const edit of edits) if (!byFile.get(edit.file)?.push(edit)) byFile.set(edit.file, [edit]);
  return [
    ...[...byFile].map(([file, own]): FileChange => ({ kind: "edit", file, edits: own })),
    ...changes.filter(({ kind }) => kind !== "edit"),
  ];
}
