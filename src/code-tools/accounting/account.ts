import { RigError } from "../../common/errors.ts";
import { candidateFiles } from "../candidates.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Declaring, Syntax } from "../languages/syntax.ts";
import { isCode, type Reach, type Spelling } from "../parser/spelling.ts";
import { type FindDefinition, probe } from "../probe.ts";
import type { Place } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { keysOf, placeKey } from "../symbols.ts";
import { contains } from "../text.ts";
import { eachPaced, filterPaced, groupPaced } from "../tree/pace.ts";
import { type Family, familyOf } from "./family.ts";
import { canMean, hasShapeOf } from "./roles.ts";

/** Past these, places count as possible without a question. An IDE answers one at a time, and a long line is minified. */
const MAX_PROBES = { line: 200, server: 10_000, ide: 300 };

type Standing = "sure" | "possible" | "another";

/** Every spelling of one symbol's name, decided. */
export interface Account {
  readonly reach: Reach | undefined;
  readonly family: Family;
  /** All of them, comments too. */
  readonly spellings: readonly Spelling[];
  /** Those that mean the symbol, whether or not the provider listed them. */
  readonly sure: readonly Spelling[];
  readonly possible: readonly Spelling[];
  /** Those that mean something else, or are plain strings, but that a compiler's error could yet tie to it. */
  readonly linkable: readonly Spelling[];
  /** A place, with the undecided places that resolve to it. */
  groupOf(place: Spelling): Spelling[];
}

/** Takes a provider's list as evidence, and decides each other place that spells the name. */
export async function account(inquiry: Inquiry, target: Target, listed: readonly Place[]): Promise<Account> {
  const ledger = new Ledger(inquiry, target, await inquiry.spellingAt(target, target.name));
  await ledger.collect(listed);
  await ledger.resolve();
  return ledger.decide();
}

class Ledger {
  private readonly syntax: Syntax | undefined;
  private readonly reach: Reach | undefined;
  private readonly byKey = new Map<string, Spelling>();
  private byFile = new Map<string, Spelling[]>();
  /** Those that no list or definition has settled. */
  private open: Spelling[] = [];
  private readonly definitions = new Map<Spelling, readonly Place[]>();
  private readonly verdicts = new Map<Spelling, Standing>();
  /** The keys of the places that a use of the symbol may resolve to. */
  private readonly own = new Set<string>();
  private served: ReadonlySet<string> = new Set();

  constructor(
    private readonly inquiry: Inquiry,
    private readonly target: Target,
    declaration: Spelling | undefined,
  ) {
    this.syntax = inquiry.workspace.syntaxOf(target.at.file);
    this.reach = declaration?.declares?.reach;
  }

  async collect(listed: readonly Place[]): Promise<void> {
    const { inquiry, target, reach, syntax } = this;
    // A fixture's parameter is local by its syntax only.
    const isLocal = reach === "local" || (reach === "parameter" && !syntax?.hasKeywordArguments);
    const { files, unserved } = isLocal
      ? { files: [target.file], unserved: [] }
      : await candidateFiles(inquiry, target);
    this.served = new Set(files);
    await eachPaced(files, async (file) => this.add(await inquiry.spellings(file, target.name)));
    await eachPaced(unserved, (spelling) => this.byKey.set(placeKey(spelling), spelling));
    this.byFile = await groupPaced(this.byKey.values(), ({ file }) => file);
    const keys = await keysOf([target, ...listed]);
    this.own.add(placeKey(target));
    await eachPaced(this.byKey, ([key, spelling]) => {
      if (keys.has(key)) this.accept(spelling);
      else if (canMean(spelling, reach, syntax)) this.open.push(spelling);
    });
  }

  async resolve(): Promise<void> {
    const { inquiry } = this;
    if (!inquiry.provider.supports("definition")) return;
    const limit = MAX_PROBES[inquiry.provider.supports("diagnosticsWith") ? "server" : "ide"];
    const inCode = await filterPaced(this.open, (each) => isCode(each) && this.served.has(each.file));
    const byLine = await groupPaced(inCode, ({ file, range }) => `${file}:${range.start.line}`);
    const askable = [...byLine.values()].flatMap((places) => places.slice(0, MAX_PROBES.line));
    const definition: FindDefinition = (point) =>
      inquiry.definitionOrNothing(point).catch((error) => {
        if (error instanceof RigError && error.code === "backend_error") return [];
        throw error;
      });
    const { found } = await probe(askable.slice(0, limit), definition, () => true);
    for (const { place, definitions } of found) this.definitions.set(place as Spelling, definitions);
  }

  async decide(): Promise<Account> {
    const { inquiry, target, reach } = this;
    const declarations = (await filterPaced(this.byKey.values(), ({ declares }) => declares)) as Declaring[];
    await this.acceptResolved();
    const isSure = (each: Spelling): boolean => this.verdicts.get(each) === "sure";
    const family = await familyOf(
      inquiry,
      target,
      declarations.filter(isSure),
      declarations.filter((each) => !isSure(each)),
    );
    for (const member of family.members) this.accept(member);
    for (const place of family.inLibraries) this.own.add(placeKey(place));
    const exporting = new Set(family.members.map(({ file }) => file));
    for (const each of this.open)
      if (each.isExport && reach === "global" && exporting.has(each.file)) this.accept(each);
    await this.acceptResolved();
    const isAlone = await this.hasNoNamesake();
    await eachPaced(this.open, (each) => this.verdictOn(each, family, isAlone));
    const spellings = [...this.byKey.values()];
    const having = (verdict: Standing): Promise<Spelling[]> =>
      filterPaced(spellings, (each) => this.verdicts.get(each) === verdict);
    const users = await groupPaced(this.open, (each) => this.definitions.get(each)?.map(placeKey)[0] ?? "");
    const isLinkable = ({ role, declares }: Spelling): boolean =>
      role === "literal" || (declares ? declares.reach === reach : role === "key" || role === "shorthand");
    return {
      reach,
      family,
      spellings,
      sure: await having("sure"),
      possible: await having("possible"),
      linkable: (await having("another")).filter(isLinkable),
      groupOf: (place) => [...new Set([place, ...(users.get(placeKey(place)) ?? [])])],
    };
  }

  private add(spellings: readonly Spelling[]): Promise<void> {
    return eachPaced(spellings, (spelling) => this.byKey.set(placeKey(spelling), spelling));
  }

  private accept(spelling: Spelling): void {
    this.verdicts.set(spelling, "sure");
    // `{ total }` names a variable and a key at once. What resolves to it means the one that is not this symbol.
    const isTwofold =
      this.reach === "member" ? spelling.role === "pattern" : spelling.role === "shorthand" && !spelling.isExport;
    if (!isTwofold) this.own.add(placeKey(spelling));
  }

  /** An import that joins brings its own uses along, so this goes on until nothing more does. */
  private async acceptResolved(): Promise<void> {
    for (let before = -1; before !== this.open.length; ) {
      before = this.open.length;
      await eachPaced(this.open, (each) => {
        if (this.resolvedTo(each).some((place) => this.own.has(placeKey(place)))) this.accept(each);
      });
      this.open = await filterPaced(this.open, (each) => !this.verdicts.has(each));
    }
  }

  /** Where a place is defined, apart from itself. A server may give a whole declaration in place of its name. */
  private resolvedTo(spelling: Spelling): Place[] {
    const places = (this.definitions.get(spelling) ?? []).map((place) => {
      const isExact = this.byKey.has(placeKey(place));
      const inside = isExact
        ? undefined
        : this.byFile.get(place.file)?.find(({ range }) => contains(place.range, range.start));
      return inside?.declares || inside?.role === "key" ? inside : place;
    });
    return places.filter((place) => placeKey(place) !== placeKey(spelling));
  }

  /** Whether nothing else that the project declares or uses could be meant by the same kind of place. */
  private async hasNoNamesake(): Promise<boolean> {
    const { reach } = this;
    const isNamesake = (each: Spelling): boolean => {
      if (each.declares) return each.declares.reach === reach;
      const [definition] = this.resolvedTo(each);
      const declared = definition && this.byKey.get(placeKey(definition));
      return definition !== undefined && (!declared || declared.declares?.reach === reach);
    };
    return (await filterPaced(this.open, isNamesake)).length === 0;
  }

  private verdictOn(spelling: Spelling, family: Family, isAlone: boolean): Standing {
    const known = this.verdicts.get(spelling);
    if (known) return known;
    // Two places can resolve to each other.
    this.verdicts.set(spelling, "possible");
    const verdict = this.judge(spelling, family, isAlone);
    this.verdicts.set(spelling, verdict);
    return verdict;
  }

  private judge(spelling: Spelling, family: Family, isAlone: boolean): Standing {
    const { role, declares } = spelling;
    const { reach } = this;
    if (role === "literal") return "another";
    if (role === "string") return "possible";
    const inherited = (from: Spelling | undefined): Standing =>
      from && canMean(from, reach, this.syntax) && from.role !== "shorthand"
        ? this.verdictOn(from, family, isAlone)
        : "another";
    const [definition] = this.resolvedTo(spelling);
    if (definition) {
      // An import that does not resolve is all that its uses resolve to.
      const declared = this.byKey.get(placeKey(definition));
      return declared && !(reach === "member" && declared.role === "pattern") && !declares
        ? inherited(declared)
        : "another";
    }
    const isItsOwn = (this.definitions.get(spelling)?.length ?? 0) > 0;
    if (role === "shorthand" && reach !== "member") return this.judgeBare(spelling, family, isAlone);
    if (
      role === "shorthand" ||
      (role === "key" && isItsOwn && spelling.siblings) ||
      (declares?.reach === "member" && isItsOwn)
    )
      return reach === "member" && !declares && hasShapeOf(spelling, family.members) ? "possible" : "another";
    if (role === "pattern") return reach === "member" || reach === "global" ? "possible" : "another";
    if (declares) {
      const isRead = isItsOwn || !this.served.has(spelling.file);
      const isAlike = family.members.some(
        (each) =>
          each.declares.reach === declares.reach && each.declares.containers.at(-1) === declares.containers.at(-1),
      );
      return !isRead && isAlike && !declares.scope ? "possible" : "another";
    }
    if (role === "name") return this.judgeBare(spelling, family, isAlone);
    const isOnlyOne = isAlone && this.syntax?.seesGlobal && (spelling.isInProject || spelling.isTemplate);
    return isOnlyOne && role !== "unparsed" && role !== "key" && !(spelling.isInProject && reach === "member")
      ? "sure"
      : "possible";
  }

  /** For a name with nothing before it that no server resolves, as in a macro's body or in inactive code. */
  private judgeBare(spelling: Spelling, family: Family, isAlone: boolean): Standing {
    const { file, range } = spelling;
    const { reach, syntax } = this;
    const inFile = this.byFile.get(file) ?? [];
    const binding = inFile.findLast(({ declares }) => declares?.scope && contains(declares.scope, range.start));
    const follow = (from: Spelling): Standing =>
      from !== spelling && canMean(from, reach, syntax) ? this.verdictOn(from, family, isAlone) : "another";
    if (binding) return follow(binding);
    if (reach === "local" || reach === "parameter") return "another";
    const source = inFile.find((each) => each.role === "import" || each.declares?.reach === "global");
    const isInert = this.definitions.get(spelling)?.length === 0 || !this.served.has(file);
    if (source && (isInert || spelling.role === "shorthand") && follow(source) !== "sure") return follow(source);
    if (reach === "member") return syntax?.hasBareMembers ? "possible" : "another";
    const sees = syntax?.seesGlobal && family.members.some((member) => syntax.seesGlobal?.(file, member));
    if (syntax?.seesGlobal && !sees && !spelling.isTemplate) return "another";
    return (sees && isAlone) || (source?.file === file && source.declares && follow(source) === "sure")
      ? "sure"
      : "possible";
  }
}
