import { Declined, type Inquiry } from "../inquiry.ts";
import { someOf } from "../render.ts";
import { findTarget, type SymbolInput, type Target } from "../resolve.ts";
import { spellings } from "../text.ts";
import { applyEdit, performEdit } from "./apply.ts";
import { editsIn } from "./changes.ts";
import { refuseClashes } from "./clashes.ts";
import { checkIdentifier, checkNewName, checkPlaces } from "./new-name.ts";
import { writablePath } from "./plan.ts";
import { renameChanges } from "./rename-changes.ts";

export async function renameSymbol(
  inquiry: Inquiry,
  input: SymbolInput & { new_name: string; dry_run: boolean },
): Promise<string> {
  const { new_name: newName, dry_run: dryRun } = input;
  checkIdentifier(newName);
  let oldName = "";
  const checkedTarget = async (): Promise<Target> => {
    const found = await findTarget(inquiry, input);
    const target = found.alias ?? found;
    writablePath(inquiry, target.file);
    await checkNewName(inquiry, target, newName);
    oldName = target.name;
    return target;
  };
  const report = await (inquiry.provider.perform && !dryRun
    ? renameInIde(inquiry, await checkedTarget(), newName)
    : renameByChanges(inquiry, checkedTarget, newName, dryRun));
  return dryRun || oldName === newName ? report : report + (await remains(inquiry, oldName));
}

const summaryOf = (name: string, newName: string): string => `Renamed ${name} to ${newName}`;

function renameByChanges(
  inquiry: Inquiry,
  checkedTarget: () => Promise<Target>,
  newName: string,
  dryRun: boolean,
): Promise<string> {
  inquiry.needs("rename");
  return applyEdit(inquiry, dryRun, async () => {
    const target = await checkedTarget();
    const { name } = target;
    const changes = name === newName ? [] : await renameChanges(inquiry, target, newName);
    await checkPlaces(inquiry, editsIn(changes), newName);
    await refuseClashes(inquiry, changes, newName);
    return { summary: summaryOf(name, newName), changes, dependsOn: () => inquiry.workspace.mentions.of(name) };
  });
}

/** An IDE that writes its own edit shows nothing to check first. So it gets no rename that a guard might refuse. */
async function renameInIde(inquiry: Inquiry, { name, file, at }: Target, newName: string): Promise<string> {
  if (name === newName) throw new Declined();
  const { workspace } = inquiry;
  const files = await workspace.mentions.of(name);
  if (workspace.syntaxOf(file)?.serversAllowClashes) {
    const taken = new Set(await workspace.mentions.of(newName));
    if (files.some((each) => taken.has(each))) throw new Declined();
  }
  await checkPlaces(
    inquiry,
    spellings(name, files, (each) => inquiry.text(each)),
    newName,
  ).catch(() => {
    throw new Declined();
  });
  return performEdit(inquiry, { kind: "rename", name, newName, ...at }, summaryOf(name, newName), files);
}

/** No server sees a name in a string, or in code that the build leaves out, so the agent is shown where to look. */
async function remains(inquiry: Inquiry, name: string): Promise<string> {
  await inquiry.workspace.tree.refresh();
  const files = (await inquiry.workspace.mentions.of(name)).map((file) => inquiry.label(file));
  if (files.length === 0) return "";
  return `\nThe word ${name} still stands in ${someOf(files)}: in a comment, a string, a namesake or inactive code.`;
}
