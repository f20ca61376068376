import type { Inquiry } from "../inquiry.ts";
import type { Place } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { filterPaced, mapPaced } from "../tree/pace.ts";

/** Between the words of `visit_name` or `visitName`. */
const SEAM = /(?<=[^_]_)(?=[^_])|(?<=[a-z])(?=[A-Z])/g;

/** The strings from which code may build a member's name, as `getattr(self, "visit_" + kind)` does. */
export async function computedNames(inquiry: Inquiry, { name, file }: Target): Promise<Place[]> {
  const { workspace } = inquiry;
  const syntax = workspace.syntaxOf(file);
  const buildsName = syntax?.buildsName;
  if (!buildsName) return [];
  const parts = [...name.matchAll(SEAM)].flatMap(({ index }) => [
    { part: name.slice(0, index), isStart: true },
    { part: name.slice(name[index - 1] === "_" ? index - 1 : index), isStart: false },
  ]);
  const found = await mapPaced(parts, async ({ part, isStart }) => {
    const files = await filterPaced(await workspace.mentions.of(part), (each) => workspace.syntaxOf(each) === syntax);
    return mapPaced(files, async (each) => {
      const text = inquiry.text(each);
      const ranges = await filterPaced(text?.occurrences(part) ?? [], ({ start, end }) =>
        buildsName({ before: text?.before(start) ?? "", after: text?.after(end) ?? "", isStart }, text?.text ?? ""),
      );
      return ranges.map((range) => ({ file: each, range }));
    });
  });
  return found.flat(2);
}
