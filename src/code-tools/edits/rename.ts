import { RigError } from "../../common/errors.ts";
import { dependentsOf } from "../dependents.ts";
import { Declined, type Inquiry } from "../inquiry.ts";
import { extensionOf } from "../languages/index.ts";
import { isCode, type Spelling } from "../parser/spelling.ts";
import type { Diagnostic, Place } from "../provider.ts";
import { counted, diagnosticLine, locationLine } from "../render.ts";
import { findTarget, type SymbolInput, type Target } from "../resolve.ts";
import { distinct } from "../symbols.ts";
import { filterPaced, mapPaced } from "../tree/pace.ts";
import { applyEdit, type PlannedEdit, performEdit } from "./apply.ts";
import { refuseClashes } from "./clashes.ts";
import { type DecisionInput, Decisions } from "./decisions.ts";
import { disproved, extendUntilSound } from "./extension.ts";
import { checkIdentifier, checkNewName, checkTags } from "./new-name.ts";
import { writablePath } from "./plan.ts";
import { Proof } from "./proof.ts";
import { RenamePlan } from "./rename-plan.ts";

const MAX_LISTED = { places: 500, errors: 50 };

type RenameInput = SymbolInput & DecisionInput & { new_name: string; dry_run: boolean };

const summaryOf = (name: string, newName: string): string => `Renamed ${name} to ${newName}`;

export async function renameSymbol(inquiry: Inquiry, input: RenameInput): Promise<string> {
  const { new_name: newName, dry_run: dryRun } = input;
  checkIdentifier(newName);
  const decisions = new Decisions(inquiry, input);
  const checkedTarget = async (): Promise<Target> => {
    const found = await findTarget(inquiry, input);
    const target = found.alias ?? found;
    writablePath(inquiry, target.file);
    await checkNewName(inquiry, target, newName);
    return target;
  };
  if (inquiry.provider.perform && !dryRun && !decisions.isGiven)
    return renameInIde(inquiry, await checkedTarget(), newName);
  inquiry.needs("rename");
  return applyEdit(inquiry, dryRun, async () => {
    const target = await checkedTarget();
    const summary = summaryOf(target.name, newName);
    const dependsOn = (): Promise<string[]> => inquiry.workspace.mentions.of(target.name);
    if (target.name === newName) return { summary, changes: [] };
    return {
      summary,
      dependsOn,
      ...(await provedRename(inquiry, await RenamePlan.of(inquiry, target, newName), decisions, dryRun)),
    };
  });
}

async function provedRename(
  inquiry: Inquiry,
  plan: RenamePlan,
  decisions: Decisions,
  dryRun: boolean,
): Promise<Omit<PlannedEdit, "summary">> {
  const { target, newName, accounted, moves } = plan;
  const { spellings, possible, family, computed } = accounted;
  // These do not spell the name, so a decision only clears them.
  const indirect = [...family.unknownBases, ...computed];
  const doubts: Place[] = [...possible, ...indirect];
  await decisions.check(
    inquiry,
    [...(await filterPaced(spellings, (each) => !plan.has(each))), ...indirect],
    target.name,
  );
  await plan.add(await filterPaced(spellings, (each) => decisions.namedFor(each) === "include"));
  await plan.add(possible.filter((each) => decisions.on(each) === "include"));
  await checkTags(inquiry, await filterPaced(spellings, (each) => plan.has(each)), newName);
  await refuseClashes(inquiry, await plan.changes(), newName);

  const spelling = new Set(spellings.map(({ file }) => file));
  const proof = new Proof(inquiry, await inquiry.checker(), await affectedBy(inquiry, plan), spelling);
  // An edit that cannot be written anyway is not worth the wait.
  const isProved = moves.size === 0 && (dryRun || inquiry.incomplete.size === 0);
  const errors = isProved
    ? await extendUntilSound(inquiry, plan, proof, (place) => decisions.namedFor(place) !== "exclude")
    : [];
  const open = await distinct(doubts.filter((each) => !plan.has(each) && !decisions.on(each)));
  const cleared = isProved && errors.length === 0 ? await disproved(plan, proof, open) : new Set<Place>();
  const undecided = open.filter((each) => !cleared.has(each));
  const findings = (found: readonly Diagnostic[]): string[] => [
    ...listed("Possible", undecided, MAX_LISTED.places, (place) => locationLine(inquiry, place)),
    ...listed("New errors", found, MAX_LISTED.errors, (each) => diagnosticLine(inquiry, each)),
  ];
  if (undecided.length > 0 || (errors.length > 0 && !decisions.isGiven)) {
    const causes = [
      undecided.length > 0 && `${counted(undecided.length, "more place")} may mean ${target.name}`,
      errors.length > 0 && `the rename would bring ${counted(errors.length, "error")}`,
    ];
    const cause = `${causes.filter(Boolean).join(", and ").replace(/^t/, "T")}.`;
    if (dryRun) inquiry.incomplete.add(cause);
    else {
      throw new RigError(
        "unsupported",
        [`${cause} Nothing was changed.`, ...inquiry.incomplete, ...findings(errors)].join("\n"),
        {
          next: 'Call again with the places to rename too as include, and those to leave as exclude: file:line, or ["all"]. rig then writes, even with errors.',
        },
      );
    }
  }
  const checked = (found: readonly Diagnostic[], verdict: string): string =>
    [`Checked: ${tally(plan, cleared)} ${verdict}`, ...findings(found)].join("\n");
  const changes = await plan.changes();
  if (isProved || dryRun)
    return {
      changes,
      footer: checked(errors, isProved ? proof.verdict(errors) : "A move is checked only once it is written."),
    };
  return {
    changes,
    async around(write) {
      const found = await proof.errorsAround(write, moves);
      return checked(found, proof.verdict(found));
    },
  };
}

/** The files in which a rename can cause an error. */
async function affectedBy(inquiry: Inquiry, plan: RenamePlan): Promise<string[]> {
  const { workspace } = inquiry;
  const { files, accounted, target } = plan;
  const syntax = workspace.syntaxOf(target.file);
  const isOwn = (file: string): boolean => syntax?.extensions.includes(extensionOf(file)) ?? true;
  const spelling = [...files, ...accounted.spellings.filter(isCode).map(({ file }) => file)];
  const reachesFurther =
    (syntax?.isStructural && accounted.reach === "member") || files.some((file) => syntax?.headers?.test(file));
  const dependents =
    syntax && reachesFurther
      ? (await dependentsOf(workspace, syntax, files.filter(isOwn))).slice(0, syntax.maxDependents)
      : [];
  return [...new Set([...spelling, ...dependents])].filter(isOwn);
}

/** What became of the spellings that were not renamed. */
function tally(plan: RenamePlan, cleared: ReadonlySet<Place>): string {
  const left = plan.accounted.spellings.filter((each) => !plan.has(each));
  const possible = new Set(plan.accounted.possible.filter((each) => !cleared.has(each)));
  const count = (fits: (each: Spelling) => boolean, what: string): string[] => {
    const { length } = left.filter(fits);
    return length > 0 ? [`${length} ${what}`] : [];
  };
  const parts = [
    ...count((each) => possible.has(each), "possible"),
    ...count((each) => !possible.has(each) && isCode(each), "with another meaning"),
    ...count((each) => !possible.has(each) && !isCode(each), "in comments or strings"),
  ];
  const { name } = plan.target;
  return parts.length > 0
    ? `${name} stays in ${counted(left.length, "place")}: ${parts.join(", ")}.`
    : `no ${name} is left.`;
}

function listed<Item>(title: string, items: readonly Item[], most: number, line: (item: Item) => string): string[] {
  if (items.length === 0) return [];
  return [
    `${title}:`,
    ...items.slice(0, most).map(line),
    ...(items.length > most ? [`(and ${items.length - most} more)`] : []),
  ];
}

/** An IDE's own edit cannot be proved first. So it gets only what no language server can do, and no guard might refuse. */
async function renameInIde(inquiry: Inquiry, { name, file, at }: Target, newName: string): Promise<string> {
  const { workspace } = inquiry;
  if (name === newName || (!inquiry.isLastResort && (await inquiry.hasServerFor(file)))) throw new Declined();
  const files = await workspace.mentions.of(name);
  if (workspace.syntaxOf(file)?.serversAllowClashes) {
    const taken = new Set(await workspace.mentions.of(newName));
    if (files.some((each) => taken.has(each))) throw new Declined();
  }
  const spellings = (await mapPaced(files, (each) => inquiry.spellings(each, name))).flat();
  await checkTags(inquiry, spellings, newName).catch(() => {
    throw new Declined();
  });
  const report = await performEdit(inquiry, { kind: "rename", name, newName, ...at }, summaryOf(name, newName), files);
  const after = await mapPaced(await workspace.mentions.of(name), (each) => workspace.spellings(each, name));
  const left = after.flat().filter((each) => isCode(each) || each.role === "string");
  if (left.length > 0)
    inquiry.incomplete.add(`${name} still stands in code in ${counted(left.length, "place")}, which may mean it.`);
  const lineOf = (place: Place): string =>
    locationLine({ label: (each) => workspace.label(each), text: (each) => workspace.mentions.textOf(each) }, place);
  return [
    report,
    "Checked: the IDE wrote this itself, and no compiler checked it.",
    ...listed("Possible", left, MAX_LISTED.places, lineOf),
  ].join("\n");
}
