import { statOf } from "../common/disk.ts";
import { isInside } from "../common/paths.ts";
import { dependentsOf } from "./dependents.ts";
import { type Uncommitted, uncommittedIn } from "./git.ts";
import { Declined, type Inquiry } from "./inquiry.ts";
import { extensionOf } from "./languages/index.ts";
import { type Syntax, stemsOf } from "./languages/syntax.ts";
import { isError, newAmong } from "./new-diagnostics.ts";
import type { Diagnostic, Overlay } from "./provider.ts";
import { counted, diagnosticLine, type Page, paged } from "./render.ts";
import { comparePlaces } from "./symbols.ts";
import { hasWord, MAX_SOURCE_BYTES, SourceText } from "./text.ts";
import { eachPaced, filterPaced, mapPaced } from "./tree/pace.ts";
import { unreadableAmong } from "./tree/unreadable.ts";

/** An IDE opens and checks files one by one. */
const MAX_FILES_IN_IDE = 500;

type DiagnosticsInput = { file?: string; severity: "error" | "warning" } & Page;

export async function diagnostics(inquiry: Inquiry, input: DiagnosticsInput): Promise<string> {
  inquiry.needs("diagnostics");
  if (input.file === undefined) return sinceLastCommit(inquiry, input);
  const { tree, mentions } = inquiry.workspace;
  const path = inquiry.path(input.file);
  if (!statOf(path)?.isDirectory())
    return report(
      inquiry,
      await check(inquiry, [inquiry.file(input.file).file], path),
      `in ${inquiry.label(path)}`,
      input,
    );
  const files = await filterPaced(tree.files, (file) => isInside(file, path) && mentions.isSource(file));
  const scope = `${counted(files.length, "source file")} under ${inquiry.label(path)}`;
  const found = await check(inquiry, files, path);
  return files.length === 0 ? nothingChecked(scope) : report(inquiry, found, `in ${scope}`, input);
}

const nothingChecked = (scope: string): string =>
  `Nothing was checked: there are ${scope}. Pass a file or a folder as file.`;

/** What the uncommitted changes broke, wherever that is. */
async function sinceLastCommit(inquiry: Inquiry, input: DiagnosticsInput): Promise<string> {
  const { workspace } = inquiry;
  const { tree, mentions, root } = workspace;
  const matters = (file: string): boolean => mentions.isSource(file) || workspace.isManifest(file);
  const changes = (await mapPaced(await tree.checkouts(), (folder) => uncommittedIn(folder, matters))).flat();
  // Only the language servers can check the texts of the last commit.
  if (!inquiry.provider.supports("diagnosticsWith") && !inquiry.isLastResort && (await hasServers(inquiry, changes)))
    throw new Declined();
  const files = await affectedBy(inquiry, changes);
  const found = (await check(inquiry, files, root)).filter((each) => isShown(each, input));
  if (files.length === 0) return nothingChecked("0 changed source files");
  const older = await olderAmong(inquiry, found, changes);
  const changed = changes.filter(({ file }) => mentions.isSource(file)).length;
  const reach = `in the ${counted(files.length, "file")} that ${counted(changed, "changed source file")} can affect`;
  if (!older) return report(inquiry, found, `${reach}, older ones included`, input);
  const scope = `new since the last commit, ${reach}`;
  const rest = older.size > 0 ? ` (${older.size} older not shown; pass a file or a folder for them)` : "";
  return report(
    inquiry,
    found.filter((each) => !older.has(each)),
    scope + rest,
    input,
  );
}

async function hasServers(inquiry: Inquiry, changes: readonly Uncommitted[]): Promise<boolean> {
  const { tree, mentions } = inquiry.workspace;
  const sources = changes.filter(({ file }) => mentions.isSource(file) && tree.tracks(file));
  const kinds = new Map(sources.map(({ file }) => [extensionOf(file), file]));
  return (await mapPaced(kinds.values(), (file) => inquiry.hasServerFor(file))).every(Boolean);
}

async function affectedBy(inquiry: Inquiry, changes: readonly Uncommitted[]): Promise<string[]> {
  const { workspace } = inquiry;
  const { tree, mentions } = workspace;
  const committed = new Map(changes.map(({ file, committed }) => [file, committed ?? undefined]));
  const byLanguage = new Map<string, [Syntax, string[]]>();
  const plain: string[] = [];
  for (const { file } of changes) {
    const syntaxes = mentions.isSource(file) ? [workspace.syntaxOf(file)] : workspace.readersOf(file);
    for (const syntax of syntaxes) {
      if (syntax) byLanguage.set(syntax.id, [syntax, [...(byLanguage.get(syntax.id)?.[1] ?? []), file]]);
      else if (tree.tracks(file)) plain.push(file);
    }
  }
  const lists = await mapPaced(byLanguage.values(), ([syntax, own]) =>
    dependentsOf(workspace, syntax, own, (file) => committed.get(file)),
  );
  return [...new Set([...plain, ...lists.flat()])];
}

/** Those that the last commit has too, if that can be told. */
async function olderAmong(
  inquiry: Inquiry,
  found: readonly Diagnostic[],
  changes: readonly Uncommitted[],
): Promise<Set<Diagnostic> | undefined> {
  const { mentions, tree } = inquiry.workspace;
  const sources = changes.filter(({ file }) => mentions.isSource(file));
  const overlay: Overlay = Object.fromEntries(sources.map(({ file, committed }) => [file, committed]));
  const files = [...new Set(found.map(({ file }) => file))].filter((file) => overlay[file] !== null);
  if (files.length === 0) return new Set();
  // A server cannot be shown an earlier manifest.
  if (sources.length < changes.length || !inquiry.provider.supports("diagnosticsWith")) return undefined;
  const before = await inquiry.ask("diagnosticsWith", { files, overlay });
  const earlierTexts = new Map(sources.map(({ file, committed }) => [file, new SourceText(committed ?? "")]));
  const sourceLine = ({ file, range }: Diagnostic, isEarlier: boolean): string | undefined =>
    ((isEarlier && earlierTexts.get(file)) || inquiry.text(file))?.line(range.start.line).trim();
  const byMessage = ({ file, code, message }: Diagnostic): string => `${file} ${code} ${message}`;
  const fresh = new Set(
    await newAmong(found, before, [
      (each, isEarlier) => `${byMessage(each)} ${sourceLine(each, isEarlier)}`,
      byMessage,
    ]),
  );
  // Some servers resolve no import to a file that is not on the disk, so they fault it in the last commit too.
  const gone = sources.flatMap(({ file }) => (tree.tracks(file) ? [] : stemsOf(file, /^(index|__init__)$/)));
  const namesGone = (each: Diagnostic): boolean =>
    isError(each) && gone.some((name) => hasWord(`${each.message} ${sourceLine(each, false)}`, name));
  return new Set(await filterPaced(found, (each) => !fresh.has(each) && !namesGone(each)));
}

async function check(inquiry: Inquiry, files: readonly string[], under: string): Promise<Diagnostic[]> {
  const isIde = !inquiry.provider.supports("diagnosticsWith");
  if (isIde && files.length > MAX_FILES_IN_IDE) {
    if (!inquiry.isLastResort) throw new Declined();
    inquiry.incomplete.add(
      `An IDE checks only the first ${MAX_FILES_IN_IDE} of ${files.length} files; pass a folder as file.`,
    );
  }
  const wanted = isIde ? files.slice(0, MAX_FILES_IN_IDE) : files;
  // A server finds no fault in a file that it cannot read.
  const unread = new Map(await unreadableAmong(wanted));
  await eachPaced(wanted, (file) => (statOf(file)?.size ?? 0) > MAX_SOURCE_BYTES && unread.set(file, "too large"));
  await inquiry.noteUnread(unread, under);
  return wanted.length === 0 ? [] : inquiry.ask("diagnostics", { files: wanted.filter((file) => !unread.has(file)) });
}

const isShown = (each: Diagnostic, { severity }: DiagnosticsInput): boolean =>
  isError(each) || (each.severity === "warning" && severity === "warning");

async function report(
  inquiry: Inquiry,
  found: readonly Diagnostic[],
  scope: string,
  input: DiagnosticsInput,
): Promise<string> {
  const [errors, warnings] = [new Set<string>(), new Set<string>()];
  await eachPaced(
    found.toSorted(comparePlaces),
    (each) => isShown(each, input) && (isError(each) ? errors : warnings).add(diagnosticLine(inquiry, each)),
  );
  const counts = [
    counted(errors.size, "error"),
    ...(input.severity === "warning" ? [counted(warnings.size, "warning")] : []),
  ];
  return paged(`${counts.join(" and ")} ${scope}`, [...errors, ...warnings], input, (line) => line);
}
