import type { FileChange, Place, TextEdit } from "../provider.ts";
import { hasWord, type SourceText } from "../text.ts";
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

/** An edit that spans several names as one edit for each that it changes, if it changes nothing else. */
export function narrowed(edit: PlacedEdit, text: SourceText, name: string, newName: string): PlacedEdit[] {
  const { document } = text;
  const replaced = document.getText(edit.range);
  if (replaced === name) return [edit];
  const edits: PlacedEdit[] = [];
  let [rebuilt, from] = ["", 0];
  for (const range of text.occurrences(name, edit.range)) {
    const at = document.offsetAt(range.start) - document.offsetAt(edit.range.start);
    rebuilt += replaced.slice(from, at);
    from = at + name.length;
    const isRenamed = hasWord(edit.newText.slice(rebuilt.length, rebuilt.length + newName.length + 1), newName);
    if (isRenamed) edits.push({ file: edit.file, range, newText: newName });
    rebuilt += isRenamed ? newName : name;
  }
  return rebuilt + replaced.slice(from) === edit.newText ? edits : [edit];
}
