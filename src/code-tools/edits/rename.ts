import { RigError } from "../../common/errors.ts";
import { EXTENSIONS, extensionOf } from "../file-types.ts";
import { Declined, type Inquiry } from "../inquiry.ts";
import type { FileChange, Point, TextEdit } from "../provider.ts";
import { someOf } from "../render.ts";
import { findTarget, type SymbolInput, type Target } from "../resolve.ts";
import { placeKey } from "../symbols.ts";
import { eachPaced, filterPaced } from "../tree/pace.ts";
import { applyEdit, performEdit } from "./apply.ts";
import { editsIn, type PlacedEdit, withEdits } from "./changes.ts";
import { refuseClashes } from "./clashes.ts";
import { checkUtf8, conflict, writablePath } from "./plan.ts";

const NAME = String.raw`^(r#|[#@])?[\p{ID_Start}_$][\p{ID_Continue}$]*[?!']?$`;

export async function renameSymbol(
  inquiry: Inquiry,
  input: SymbolInput & { new_name: string; dry_run: boolean },
): Promise<string> {
  const { new_name: newName, dry_run: dryRun } = input;
  if (!new RegExp(NAME, "u").test(newName)) {
    throw new RigError("invalid_arguments", `${JSON.stringify(newName)} is not an identifier.`, {
      next: "Pass the new name alone, without its container.",
    });
  }
  const { mentions } = inquiry.workspace;
  const summaryOf = ({ name }: Target): string => `Renamed ${name} to ${newName}`;
  const ownTarget = async (): Promise<Target> => {
    const found = await findTarget(inquiry, input);
    const target = found.alias ?? found;
    writablePath(inquiry, target.file);
    checkFits(target, newName);
    return target;
  };
  if (inquiry.provider.perform && !dryRun) {
    const target = await ownTarget();
    if (target.name === newName) throw new Declined();
    const edit = { kind: "rename" as const, name: target.name, newName, ...target.at };
    return performEdit(inquiry, edit, summaryOf(target), await mentions.of(target.name));
  }
  inquiry.needs("rename");
  let oldName = "";
  const report = await applyEdit(inquiry, dryRun, async () => {
    const target = await ownTarget();
    oldName = target.name;
    const changes = target.name === newName ? [] : await renameChanges(inquiry, target, newName);
    await refuseLowerCaseTag(inquiry, changes, target.name, newName);
    await refuseClashes(inquiry, changes, newName);
    return { summary: summaryOf(target), changes, dependsOn: () => mentions.of(target.name) };
  });
  return dryRun || oldName === newName ? report : report + (await remains(inquiry, oldName));
}

/** The marks that other languages allow in a name. */
function checkFits({ file, name }: Target, newName: string): void {
  const extension = extensionOf(file);
  if (!Object.values(EXTENSIONS).flat().includes(extension)) return;
  const plain = extension === ".rs" ? newName.replace(/^r#/, "") : newName;
  const isPrivate = name.startsWith("#");
  if (plain.startsWith("#") === isPrivate && !/[#@?!']/.test(plain.slice(Number(isPrivate)))) return;
  throw new RigError("invalid_arguments", `${name} cannot be named ${newName}.`, {
    next: isPrivate ? "Start the new name with # too, so that it stays private." : "Use only letters, digits and _.",
  });
}

/** In JSX, a tag that starts with a small letter means an HTML element. */
async function refuseLowerCaseTag(
  inquiry: Inquiry,
  changes: readonly FileChange[],
  name: string,
  newName: string,
): Promise<void> {
  if (!/^[a-z]/.test(newName) || /^[a-z]/.test(name)) return;
  const [tag] = await filterPaced(editsIn(changes), ({ file, range }) => {
    const text = /\.(tsx|jsx?)$/.test(file) && inquiry.text(file);
    return text && /(?<![\w$])<$/.test(text.before(range.start)) && !text.after(range.end).startsWith(".");
  });
  if (!tag) return;
  throw new RigError("invalid_arguments", `<${newName}> would be an HTML element in ${inquiry.label(tag.file)}.`, {
    next: "Start a component's name with a capital letter.",
  });
}

/** No server sees a name in a string, or in code that the build leaves out, so the agent is shown where to look. */
async function remains(inquiry: Inquiry, name: string): Promise<string> {
  await inquiry.workspace.tree.refresh();
  const files = (await inquiry.workspace.mentions.of(name)).map((file) => inquiry.label(file));
  if (files.length === 0) return "";
  return `\nThe word ${name} still stands in ${someOf(files)}: in a comment, a string, a namesake or inactive code.`;
}

/**
 * TypeScript stops at `export { old }`, which it turns into `new as old`. The rename goes on from each such
 * place, so that the files behind it get the new name too.
 */
async function renameChanges(
  inquiry: Inquiry,
  { name, at, twins = [] }: Target,
  newName: string,
): Promise<FileChange[]> {
  const first = await inquiry.ask("rename", { ...at, newName });
  if (first.length === 0) {
    throw new RigError("unsupported", `${name} cannot be renamed here.`, { next: "Make this change by hand." });
  }
  const alias = `${newName} as ${name}`;
  const edits = new Map<string, PlacedEdit>();
  const onward: Point[] = [...twins];
  const take = (changes: readonly FileChange[]): Promise<void> =>
    eachPaced(editsIn(changes), ({ file, range, newText }) => {
      checkReplaces(inquiry, file, { range, newText }, name, newName);
      if (edits.has(placeKey({ file, range }))) return;
      edits.set(placeKey({ file, range }), { file, range, newText: newText === alias ? newName : newText });
      if (newText === alias) onward.push({ file, position: range.start });
    });
  await take(first);
  if (onward.length === 0) return first;
  for (const point of onward) await take(await inquiry.ask("rename", { ...point, newName }));
  return withEdits(first, [...edits.values()]);
}

/** The last guard against a backend whose picture of a file is not the one on disk. */
function checkReplaces(
  inquiry: Inquiry,
  file: string,
  { range, newText }: TextEdit,
  name: string,
  newName: string,
): void {
  const replaced = inquiry.text(file)?.document.getText(range);
  if (newText !== newName || !replaced || replaced.includes(name)) return;
  checkUtf8(inquiry.label(file), inquiry.workspace.tree.read(file) ?? Buffer.alloc(0));
  throw conflict(
    `The rename would replace "${replaced}" at ${inquiry.label(file)}:${range.start.line + 1}, where ${name} was expected.`,
  );
}
