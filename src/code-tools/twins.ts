import type { Inquiry } from "./inquiry.ts";
import type { Declaring } from "./languages/syntax.ts";
import type { Spelling } from "./parser/spelling.ts";
import type { Target } from "./resolve.ts";
import { mapPaced } from "./tree/pace.ts";

/** Each is compared with each. */
const MAX_COMPARED = 300;

/** One target for the declarations that must change together, and none for a place that only repeats another. */
export async function withoutTwins(inquiry: Inquiry, targets: readonly Target[]): Promise<Target[]> {
  if (targets.length < 2 || targets.length > MAX_COMPARED) return [...targets];
  const spellings = await mapPaced(targets, (each) => inquiry.spellingAt(each, each.name));
  const declaring = targets.flatMap((target, index) => {
    const spelling = spellings[index];
    return spelling?.declares && !(spelling.isExport && spelling.role !== "pattern")
      ? [{ target, spelling: spelling as Declaring }]
      : [];
  });
  const declaredIn = new Set(declaring.map(({ target }) => target.file));
  // An embedded type, a forward declaration, or `exports.name = name`.
  const isRepeat = ({ file }: Target, spelling: Spelling | undefined): boolean =>
    spelling?.isExport
      ? declaredIn.has(file)
      : declaring.length > 0 && (spelling?.role === "name" || spelling?.role === "qualified");
  const kept: typeof declaring = [];
  // A type stands for its constructors, and a source for its stub.
  const rank = ({ target, spelling }: (typeof declaring)[number]): number =>
    Number(spelling.declares.reach === "member") + Number(/\.d\.\w+$|\.pyi$/.test(target.file));
  for (const each of declaring.toSorted((a, b) => rank(a) - rank(b))) {
    const { file, name } = each.target;
    const areTwins = inquiry.workspace.syntaxOf(file)?.areTwins;
    if (
      !kept.some(
        ({ spelling }) =>
          inquiry.workspace.syntaxOf(spelling.file)?.areTwins === areTwins && areTwins?.(spelling, each.spelling, name),
      )
    )
      kept.push(each);
  }
  return targets.filter((target, index) =>
    declaring.some((each) => each.target === target)
      ? kept.some((each) => each.target === target)
      : !isRepeat(target, spellings[index]),
  );
}
