import type { FileChange, Place, TextEdit } from "../provider.ts";

export type PlacedEdit = TextEdit & Place;

export function editsIn(changes: readonly FileChange[]): PlacedEdit[] {
  return changes.flatMap((change) =>
    change.kind === "edit" ? change.edits.map((edit) => ({ ...edit, file: change.file })) : [],
  );
}

/** `changes` with these edits in place of its own. They come first, since a file may be moved afterwards. */
export function withEdits(changes: readonly FileChange[], edits: readonly PlacedEdit[]): FileChange[] {
  const files = [...new Set(edits.map(({ file }) => file))];
  return [
    ...files.map((file): FileChange => ({ kind: "edit", file, edits: edits.filter((edit) => edit.file === file) })),
    ...changes.filter(({ kind }) => kind !== "edit"),
  ];
}
