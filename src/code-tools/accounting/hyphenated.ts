import type { Inquiry } from "../inquiry.ts";
import { extensionOf } from "../languages/index.ts";
import { probe } from "../probe.ts";
import type { Place } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { placeKey } from "../symbols.ts";
import { hyphenate, spellings } from "../text.ts";
import { filterPaced } from "../tree/pace.ts";

const BEFORE_BOUND = /(\s[@:]|\sv-(on|bind|model):)$/;

/** The attributes that spell `itemCount` as `item-count`, and that resolve to nothing else, as an event does. */
export async function hyphenatedUses(inquiry: Inquiry, { name, file }: Target): Promise<Place[]> {
  const { workspace } = inquiry;
  const extensions = workspace.syntaxOf(file)?.hyphenatesIn;
  const word = hyphenate(name);
  if (!extensions || !word.includes("-") || !inquiry.provider.supports("definition")) return [];
  const files = await filterPaced(workspace.tree.files, (each) => extensions.includes(extensionOf(each)));
  const spelling = files.length > 0 ? new Set(await workspace.mentions.of(word)) : undefined;
  const isAttribute = ({ file, range }: Place): boolean => {
    const text = inquiry.text(file);
    const before = ` ${text?.before(range.start)}`;
    return BEFORE_BOUND.test(before) || (/\s$/.test(before) && text?.after(range.end).startsWith("=") === true);
  };
  const places = spellings(
    word,
    files.filter((each) => spelling?.has(each)),
    (each) => inquiry.text(each),
  );
  const { found } = await probe(
    await filterPaced(places, isAttribute),
    (point) => inquiry.definitionOrNothing(point),
    ({ place, definitions }) => definitions.every((each) => placeKey(each) === placeKey(place)),
  );
  return found.map(({ place }) => place);
}
