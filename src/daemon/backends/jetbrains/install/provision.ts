import { dirname, join, relative } from "node:path";
import { readUserText } from "../../../../common/user-files/jsonc.ts";
import type { ProvisionStep } from "../../../ides/family.ts";
import { hasReached, type OptionNote, optionPlace, settingsJournal, takenBack } from "./edits.ts";
import { trustFile, trustPlace, verdictOn, verdictsIn } from "./trusted-paths.ts";
import { SettingsXml, type XmlPlace } from "./xml-edit.ts";

export const WINDOW_SETTING = {
  file: "ide.general.xml",
  component: "GeneralSettings",
  option: "confirmOpenNewProject2",
};
export const NEW_WINDOW = "0";

/** XML has no way to write most control characters. */
const UNWRITABLE = /(?![\t\r\n])\p{Cc}/u;

/** The steps that edit one file, each planned on the text that the one before leaves. Throws `invalid_file`. */
class FileSteps {
  readonly steps: ProvisionStep[] = [];
  xml: SettingsXml;
  private text: string | undefined;

  constructor(
    private readonly ide: string,
    private readonly file: string,
  ) {
    this.text = readUserText(file);
    this.xml = new SettingsXml(file, this.text);
  }

  set(description: string, place: XmlPlace, value: string, mark?: Pick<OptionNote, "trusted" | "alongside">): this {
    const was = this.xml.elementAt(place)?.attributes.value;
    if (was === value) return this;
    const change = { file: this.file, before: this.text, after: this.xml.withValue(place, value) };
    const apply = (): void =>
      settingsJournal().apply({ ...change, note: { ide: this.ide, place, value, was, ...mark } });
    this.steps.push({ description, change, needsStopped: true, apply });
    this.text = change.after;
    this.xml = new SettingsXml(this.file, this.text);
    return this;
  }
}

export const SERVER_ON = "switch the MCP server on";

export function serverSteps(ide: string, config: string): ProvisionStep[] {
  const file = new FileSteps(ide, join(config, "options", "mcpServer.xml"));
  return file.set(SERVER_ON, optionPlace("McpServerSettings", "enableMcpServer"), "true").steps;
}

export function windowSteps(ide: string, config: string): ProvisionStep[] {
  const { file, component, option } = WINDOW_SETTING;
  const steps = new FileSteps(ide, join(config, "options", file));
  return steps.set("open projects in a new window", optionPlace(component, option), NEW_WINDOW).steps;
}

/** A folder that the user refused in this IDE stays refused. */
export function trustSteps(
  ide: string,
  config: string,
  trusted: readonly string[],
  alongside: string[],
): ProvisionStep[] {
  if (trusted.length === 0) return [];
  const file = new FileSteps(ide, trustFile(config));
  const verdicts = verdictsIn(file.xml, config);
  for (const path of trusted) {
    if (verdictOn(path, verdicts) !== undefined || UNWRITABLE.test(path)) continue;
    file.set(`mark ${path} as trusted`, trustPlace(path), "true", { trusted: path, alongside });
    verdicts.set(path, true);
  }
  return file.steps;
}

/** One step for each file of any version. `configs` are the versions that are installed now. */
export function undoSteps(
  ide: string,
  configs: readonly string[],
  onlyTrustOf?: (path: string) => boolean,
): (() => ProvisionStep[])[] {
  const journal = settingsJournal();
  const select = (note: OptionNote): boolean =>
    note.ide === ide && (!onlyTrustOf || (note.trusted !== undefined && onlyTrustOf(note.trusted)));
  const marks = journal.edits().filter(({ note }) => select(note) && note.trusted);
  const files = journal.files(select);
  const imported = marks.length > 0 ? configs.map(trustFile) : [];
  const described = (file: string): string => relative(dirname(dirname(dirname(file))), file);
  return [...new Set([...imported, ...files])].map((file) => () => {
    const undo = journal.planUndo(file, select);
    // A new version has imported the marks made in an old one, and they would pass for the user's own.
    const config = configs.find((each) => trustFile(each) === file);
    const foreign = marks.filter((mark) => mark.file !== file && config && hasReached(config, mark.note));
    const after = foreign.reduce((text, { note }) => text && takenBack(text, note, file), undo.after);
    if (undo.notes.length === 0 && after === undo.before) return [];
    const apply = (): void => undo.apply(after);
    const what = onlyTrustOf ? "marks of trust that no longer hold" : "changes";
    const change = { file, before: undo.before, after };
    return [{ description: `take back rig's ${what} in ${described(file)}`, change, needsStopped: true, apply }];
  });
}
