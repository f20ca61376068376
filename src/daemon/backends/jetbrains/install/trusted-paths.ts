import { basename, isAbsolute, join } from "node:path";
import { statOf } from "../../../../common/disk.ts";
import { userHome } from "../../../../common/home.ts";
import { isInside, realPath, selfAndAncestors } from "../../../../common/paths.ts";
import { readForeignFile } from "../../../system/foreign-files.ts";
import { configFolders } from "./directories.ts";
import { hasReached, optionPlace, settingsJournal } from "./edits.ts";
import { productOfFolder } from "./products.ts";
import { movedConfigFolders } from "./properties.ts";
import { childrenOf, expandMacros } from "./settings.ts";
import { SettingsXml, type XmlPlace } from "./xml-edit.ts";

/** The IDE itself saves a choice only some time after it is made. */
const FRESH_MS = 1000;

const PROJECTS = optionPlace("Trusted.Paths", "TRUSTED_PROJECT_PATHS");
const LOCATIONS = optionPlace("Trusted.Paths.Settings", "TRUSTED_PATHS");

/** Real paths, each trusted (true) or refused (false). */
export type Verdicts = Map<string, boolean>;

export const trustFile = (config: string): string => join(config, "options", "trusted-paths.xml");

/** Spelt as the IDE spells it when it saves, so that an undo finds it again. */
export function trustPlace(path: string): XmlPlace {
  const key = userHome() !== "/" && isInside(path, userHome()) ? `$USER_HOME$${path.slice(userHome().length)}` : path;
  return [...PROJECTS, { tag: "map" }, { tag: "entry", key: ["key", key] }];
}

export function verdictsIn(xml: SettingsXml, config: string): Verdicts {
  const locations = childrenOf(xml.elementAt(LOCATIONS), "list", "option").map((each) => [
    each.attributes.value,
    "true",
  ]);
  const projects = childrenOf(xml.elementAt(PROJECTS), "map", "entry").map(({ attributes }) => [
    attributes.key,
    attributes.value,
  ]);
  const verdicts: Verdicts = new Map();
  for (const [key = "", value] of [...locations, ...projects]) {
    const path = expandMacros(key, config);
    if (isAbsolute(path)) verdicts.set(realPath(path), value === "true");
  }
  return verdicts;
}

/** The nearest folder around the path decides. */
export function verdictOn(path: string, verdicts: Verdicts): boolean | undefined {
  for (const folder of selfAndAncestors(path)) if (verdicts.has(folder)) return verdicts.get(folder);
  return undefined;
}

/** Empty for a file that is missing or damaged. */
export function readVerdicts(config: string): Verdicts {
  const text = readForeignFile(trustFile(config))?.text;
  try {
    return text ? verdictsIn(new SettingsXml(trustFile(config), text), config) : new Map();
  } catch {
    return new Map();
  }
}

/** What the user chose in the latest version of each product. rig's own marks are no choice of the user's. */
export class UserChoices {
  private checkedAt = Number.NEGATIVE_INFINITY;
  private signature = "";
  private verdicts: Verdicts[] = [];

  on(folder: string): boolean[] {
    this.refresh();
    return this.verdicts.flatMap((verdicts) => verdicts.get(folder) ?? []);
  }

  refusals(): string[] {
    this.refresh();
    return this.verdicts.flatMap((verdicts) => [...verdicts.keys()].filter((folder) => !verdicts.get(folder)));
  }

  private refresh(): void {
    if (performance.now() - this.checkedAt <= FRESH_MS) return;
    this.checkedAt = performance.now();
    const latest = latestConfigs();
    const signature = JSON.stringify(latest);
    if (signature === this.signature) return;
    this.signature = signature;
    try {
      const marks = settingsJournal().edits();
      this.verdicts = latest.map(({ id, config }) => {
        const verdicts = readVerdicts(config);
        for (const { note } of marks) {
          // The folder may have been replaced by a link since it was marked.
          const marked = note.ide === id && note.trusted && hasReached(config, note) && realPath(note.trusted);
          if (marked && verdicts.get(marked)) verdicts.delete(marked);
        }
        return verdicts;
      });
    } catch {
      // Without the journal, nobody can say whose a mark is.
      this.verdicts = [];
    }
  }
}

export function latestConfigs(): { id: string; config: string; stamp: number[] }[] {
  const byEdition = new Map<string, { id: string; config: string; stamp: number[] }>();
  for (const usual of configFolders().sort((a, b) => a.localeCompare(b, "en", { numeric: true }))) {
    const id = productOfFolder(basename(usual))?.product.id;
    const config = movedConfigFolders(usual)[0] ?? usual;
    const stats = id && statOf(trustFile(config));
    if (!stats && !statOf(join(config, "options"))) continue;
    const stamp = stats ? [stats.ino, stats.size, stats.ctimeMs] : [];
    if (id) byEdition.set(basename(usual).replace(/\d.*/, ""), { id, config, stamp });
  }
  return [...byEdition.values()];
}
