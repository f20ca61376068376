import type { Inquiry } from "../inquiry.ts";
import type { Declaring } from "../languages/syntax.ts";
import type { Reach, Spelling } from "../parser/spelling.ts";
import type { Place } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { placeKey } from "../symbols.ts";
import { filterPaced, groupPaced } from "../tree/pace.ts";
import { computedNames } from "./computed.ts";
import { type Family, familyOf } from "./family.ts";
import { Judge, type Standing } from "./judge.ts";
import { Ledger } from "./ledger.ts";

/** Every spelling of one symbol's name, decided. */
export interface Account {
  readonly reach: Reach | undefined;
  readonly family: Family;
  /** All of them, comments too. */
  readonly spellings: readonly Spelling[];
  /** Those that mean the symbol, whether or not the provider listed them. */
  readonly sure: readonly Spelling[];
  readonly possible: readonly Spelling[];
  /** Those that mean something else or are plain strings, though a compiler's error could yet tie them to it. */
  readonly others: readonly Spelling[];
  /** Strings that spell a part of the name, and from which it may be built. */
  readonly computed: readonly Place[];
  /** A place, with the undecided places that resolve to it. */
  groupOf(place: Spelling): Spelling[];
}

/** Takes a provider's list as evidence, and decides each other place that spells the name. Unless `isWhole`, the account may lack listed ones. */
export async function account(
  inquiry: Inquiry,
  target: Target,
  listed: readonly Place[],
  { isWhole = true } = {},
): Promise<Account> {
  const reach = (await inquiry.spellingAt(target, target.name))?.declares?.reach;
  const ledger = new Ledger(inquiry, target, reach);
  await ledger.collect(listed, isWhole);
  await ledger.acceptResolved();
  await ledger.acceptUnions();
  const family = await acceptFamily(ledger);
  const judge = await Judge.of(ledger, family);
  const decided = await groupPaced(ledger.open, (each) => judge.standingOf(each));
  const having = (standing: Standing): Spelling[] => decided.get(standing) ?? [];
  const users = await groupPaced(ledger.open, (each) => ledger.definitions.get(each)?.map(placeKey)[0] ?? "");
  return {
    reach,
    family,
    spellings: [...ledger.byKey.values()],
    sure: [...ledger.sure, ...having("sure")],
    possible: having("possible"),
    others: having("another"),
    computed: reach === "member" ? await computedNames(inquiry, target) : [],
    groupOf: (place) => [...new Set([place, ...(users.get(placeKey(place)) ?? [])])],
  };
}

async function acceptFamily(ledger: Ledger): Promise<Family> {
  const { inquiry, target, sure } = ledger;
  const declarations = (await filterPaced(ledger.byKey.values(), ({ declares }) => declares)) as Declaring[];
  const family = await familyOf(
    inquiry,
    target,
    declarations.filter((each) => sure.has(each)),
    declarations.filter((each) => !sure.has(each)),
  );
  for (const member of family.members) ledger.accept(member);
  for (const place of family.inLibraries) ledger.own.add(placeKey(place));
  const exporting = new Set(family.members.map(({ file }) => file));
  for (const each of ledger.open)
    if (each.isExport && ledger.reach === "global" && exporting.has(each.file)) ledger.accept(each);
  await ledger.acceptResolved();
  return family;
}
