import type { Inquiry } from "../inquiry.ts";
import { isCode, type Spelling } from "../parser/spelling.ts";
import type { Diagnostic, Place } from "../provider.ts";
import { lineKey } from "../symbols.ts";
import { hasWord } from "../text.ts";
import type { PlacedEdit } from "./changes.ts";
import type { Proof } from "./proof.ts";
import type { RenamePlan } from "./rename-plan.ts";

/** Each is one more check, of the files that have errors. */
const MAX_TRIALS = 40;
const MAX_FRUITLESS_TRIALS = 12;

/**
 * Checks a rename, and extends it by each place whose renaming takes an error away: the compiler has then shown that it
 * belongs. Returns the errors that remain.
 */
export async function extendUntilSound(
  inquiry: Inquiry,
  plan: RenamePlan,
  proof: Proof,
  mayAdd: (place: Spelling) => boolean,
): Promise<Diagnostic[]> {
  const { possible, family } = plan.accounted;
  const search = new ExtensionSearch(inquiry, plan, proof, mayAdd);
  let errors = await search.mend([]);
  const { tombstone } = inquiry.workspace.syntaxOf(plan.target.file) ?? {};
  const hasLooseKeys = possible.some((each) => each.siblings && mayAdd(each) && !plan.has(each));
  if (errors.length > 0 || !tombstone || !hasLooseKeys) return errors;
  // A value that is spread or passed on may keep the old key without any error, unless that key is forbidden.
  const stones = family.members
    .filter(({ declares, file }) => declares.kind === "property" && /tsx?$/.test(file))
    .map(({ file, declares: { extent } }) => ({
      file,
      range: { start: extent.start, end: extent.start },
      newText: tombstone(plan.target.name),
    }));
  const before = search.added;
  if (stones.length > 0) await search.mend(stones);
  if (search.added > before) errors = await proof.errorsWith(await plan.changes());
  return errors;
}

/** Those of these places in macros that the compiler shows to mean something else, since renaming one too brings an error. */
export async function disproved(plan: RenamePlan, proof: Proof, places: readonly Place[]): Promise<Set<Place>> {
  const inMacros = plan.accounted.possible.filter((each) => each.isTemplate && places.includes(each));
  const shown = new Set<Place>();
  if (places.length > MAX_FRUITLESS_TRIALS || inMacros.length < places.length) return shown;
  for (const place of inMacros) {
    // One that stays in doubt stops the rename anyway.
    if ((await proof.errorsWith(await plan.changes([place]))).length === 0) break;
    shown.add(place);
  }
  return shown;
}

class ExtensionSearch {
  added = 0;
  private trials = 0;

  constructor(
    private readonly inquiry: Inquiry,
    private readonly plan: RenamePlan,
    private readonly proof: Proof,
    private readonly mayAdd: (place: Spelling) => boolean,
  ) {}

  async mend(extra: readonly PlacedEdit[]): Promise<Diagnostic[]> {
    const { plan, proof } = this;
    for (;;) {
      const before = this.added;
      const errors = await proof.errorsWith(await plan.changes([], extra));
      if (errors.length > 0) await this.tryCandidates(errors, extra);
      // What was added can break other files than those that were looked at.
      if (this.added === before) return errors;
    }
  }

  private async tryCandidates(first: readonly Diagnostic[], extra: readonly PlacedEdit[]): Promise<void> {
    const { plan, proof } = this;
    const tried = new Set<Spelling>();
    let errors = first;
    for (
      let fruitless = 0;
      errors.length > 0 && fruitless < MAX_FRUITLESS_TRIALS && this.trials < MAX_TRIALS;
      this.trials++
    ) {
      const open = this.candidatesFor(errors).filter((each) => !plan.has(each) && !tried.has(each));
      const distances = new Map(open.map((each) => [each, this.distance(each, errors)]));
      const [nearest] = open.sort((a, b) => (distances.get(a) as number) - (distances.get(b) as number));
      if (!nearest) return;
      // Several places on the very spots of errors are tried at once, since there can be hundreds.
      const batch = distances.get(nearest) === 0 ? open.filter((each) => distances.get(each) === 0) : [nearest];
      for (const each of batch) tried.add(each);
      const group = batch.flatMap(plan.accounted.groupOf);
      const files = [...new Set(errors.map(({ file }) => file))];
      const left = await proof.errorsWith(await plan.changes(group, extra), files);
      const remaining = new Set(left.map(lineKey));
      const mended =
        batch.length > 1
          ? batch.filter((each) => !remaining.has(lineKey(each)))
          : left.length < errors.length
            ? batch
            : [];
      if (mended.length === 0) {
        fruitless++;
        continue;
      }
      await plan.add(mended.flatMap(plan.accounted.groupOf));
      this.added += mended.length;
      errors = left;
    }
  }

  /** A mere use of something else counts only on the line of an error. */
  private candidatesFor(errors: readonly Diagnostic[]): Spelling[] {
    const { possible, others, spellings, reach } = this.plan.accounted;
    const lines = new Set(errors.map(lineKey));
    const canLink = ({ role, declares }: Spelling): boolean =>
      role === "literal" || (declares ? declares.reach === reach : role === "key" || role === "shorthand");
    const onLines = spellings.filter((each) => isCode(each) && lines.has(lineKey(each)));
    return [...new Set([...possible, ...others.filter(canLink), ...onLines])].filter(this.mayAdd);
  }

  /** 0 for the spot of an error; then its line, a type that its message names, its file, and anywhere. */
  private distance({ file, range: { start }, declares }: Spelling, errors: readonly Diagnostic[]): number {
    const owner = declares?.containers.at(-1);
    const line = this.inquiry.text(file)?.line(start.line) ?? "";
    return errors.reduce((least, error) => {
      const isHere = error.file === file;
      const gap = Math.abs(error.range.start.line - start.line);
      const isOnSpot = isHere && gap === 0 && Math.abs(error.range.start.character - start.character) <= 1;
      const errorLine = this.inquiry.text(error.file)?.line(error.range.start.line) ?? "";
      const macro = /^\s*#\s*define\s+(\w+)/.exec(line)?.[1];
      const isNamed = (owner && hasWord(error.message, owner)) || (macro && hasWord(errorLine, macro));
      return Math.min(least, isOnSpot ? 0 : isHere && gap === 0 ? 1 : isNamed ? 2 : isHere ? 3 + gap / 1e6 : 5);
    }, 6);
  }
}
