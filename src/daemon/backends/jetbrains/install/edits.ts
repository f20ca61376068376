import * as z from "zod";
import { Journal } from "../../../../common/user-files/journal.ts";
import { placeSchema, SettingsXml, type XmlPlace } from "./xml-edit.ts";

const noteSchema = z.object({
  ide: z.string(),
  place: placeSchema,
  value: z.string(),
  /** Absent if the setting was not in the file. */
  was: z.string().optional(),
  /** The folder, for a mark of trust. */
  trusted: z.string().optional(),
  /** For a mark of trust: the config folders of the product's other versions that had already run. */
  alongside: z.array(z.string()).optional(),
});

/** One setting that rig made in an IDE's file. */
export type OptionNote = z.infer<typeof noteSchema>;

export const settingsJournal = (): Journal<OptionNote> => new Journal("jetbrains", noteSchema, takenBack, isBlank);

const isBlank = (text: string): boolean => /^<application>\s*<\/application>\s*$/.test(text);

/** A version imports rig's marks, with the other settings, at its first start. One that had run before has its own. */
export const hasReached = (config: string, { alongside = [] }: OptionNote): boolean => !alongside.includes(config);

/** A setting that the user has changed since is theirs, and stays. */
export function takenBack(text: string, { place, value, was }: OptionNote, file: string): string {
  const xml = new SettingsXml(file, text);
  if (xml.elementAt(place)?.attributes.value !== value) return text;
  return was === undefined ? xml.without(place) : xml.withValue(place, was);
}

export const optionPlace = (component: string, option: string): XmlPlace => [
  { tag: "component", key: ["name", component] },
  { tag: "option", key: ["name", option] },
];
