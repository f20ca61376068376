import type { Inquiry } from "../inquiry.ts";
import type { Declaring } from "../languages/syntax.ts";
import type { Spelling } from "../parser/spelling.ts";
import { spellingsIn } from "../parser/spellings.ts";
import type { Place } from "../provider.ts";
import { placeKey } from "../symbols.ts";
import { contains } from "../text.ts";
import type { MethodLinks } from "./family.ts";

/** The members of that name in the ancestors of a member's class. */
export async function overriddenBy(inquiry: Inquiry, member: Declaring, name: string): Promise<MethodLinks> {
  const { workspace } = inquiry;
  const spellings = async (file: string, word: string): Promise<Spelling[]> => {
    const text = workspace.tree.tracks(file) ? undefined : inquiry.textToJudge(file);
    return text ? spellingsIn(file, text, word, workspace.syntaxOf(file)) : inquiry.spellings(file, word);
  };
  const owner = (await spellings(member.file, member.declares.containers.at(-1) ?? "")).findLast(
    ({ declares }) => declares?.bases && contains(declares.extent, member.range.start),
  );
  const [related, unknownBases]: [Place[], Place[]] = [[], []];
  const classes = new Map(owner ? [[placeKey(owner), owner]] : []);
  for (const { file, declares } of classes.values()) {
    for (const position of declares?.bases ?? []) {
      const definitions = await inquiry.definitionOrNothing({ file, position });
      if (definitions.length === 0 && workspace.tree.tracks(file))
        unknownBases.push({ file, range: { start: position, end: position } });
      for (const definition of definitions) {
        const word = inquiry.textToJudge(definition.file)?.wordAt(definition.range.start) ?? "";
        const base = (await spellings(definition.file, word)).find((each) => placeKey(each) === placeKey(definition));
        const extent = base?.declares?.bases && base.declares.extent;
        if (!base || !extent) continue;
        classes.set(placeKey(base), base);
        const members = await spellings(base.file, name);
        related.push(
          ...members.filter(
            (each) =>
              each.declares?.reach === "member" &&
              each.declares.containers.at(-1) === word &&
              contains(extent, each.range.start),
          ),
        );
      }
    }
  }
  return { related, unknownBases };
}
