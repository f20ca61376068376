import type { Spelling } from "../parser/spelling.ts";
import type { Place } from "../provider.ts";
import { placeKey } from "../symbols.ts";
import { contains, hasWord } from "../text.ts";
import { filterPaced } from "../tree/pace.ts";
import type { Family } from "./family.ts";
import type { Ledger } from "./ledger.ts";
import { canMean, hasShapeOf, siblingsOfAll } from "./roles.ts";

export type Standing = "sure" | "possible" | "another";

/** Decides the places that neither a list nor a definition ties to the symbol. */
export class Judge {
  private readonly standings = new Map<Spelling, Standing>();
  private known: ReadonlySet<string> | undefined;
  private members: Spelling[] | undefined;
  private hasBlindReads: boolean | undefined;

  static async of(ledger: Ledger, family: Family): Promise<Judge> {
    const { reach, byKey, syntax } = ledger;
    const kind = family.members[0]?.declares.kind;
    // Where fields and methods are written apart, one is no namesake of the other.
    const isAlike = ({ declares }: Spelling): boolean =>
      declares?.reach === reach && (reach !== "member" || !syntax?.fitsMember || declares?.kind === kind);
    const isNamesake = (each: Spelling): boolean => {
      if (each.declares) return isAlike(each);
      const [definition] = each.isTemplate ? [] : ledger.resolvedTo(each);
      const declared = definition && byKey.get(placeKey(definition));
      return definition !== undefined && (!declared || isAlike(declared));
    };
    const exports = await filterPaced(ledger.sure, (each) => each.isExport || each.alias || each.role === "import");
    const isPrivate =
      exports.length === 0 && family.members.length > 0 && family.members.every(({ declares }) => declares.isPrivate);
    return new Judge(ledger, family, (await filterPaced(ledger.open, isNamesake)).length === 0, isPrivate);
  }

  private constructor(
    private readonly ledger: Ledger,
    private readonly family: Family,
    /** Nothing else that the project declares or uses could be meant by the same kind of place. */
    private readonly isAlone: boolean,
    /** Only a bare name in its own file can mean it. */
    private readonly isPrivate: boolean,
  ) {}

  standingOf(spelling: Spelling): Standing {
    const known = this.ledger.sure.has(spelling) ? "sure" : this.standings.get(spelling);
    if (known) return known;
    // Two places can resolve to each other.
    this.standings.set(spelling, "possible");
    const standing = this.decide(spelling);
    this.standings.set(spelling, standing);
    return standing;
  }

  /** A key of an object has no declaration, and so no reach. */
  private get isMember(): boolean {
    const { reach, byKey, target } = this.ledger;
    return reach ? reach === "member" : byKey.get(placeKey(target))?.role === "key";
  }

  /** Whether an object with such a key may stand in for the symbol's own. With no types, any may be what an unresolved use reads. */
  private mayBeValue(key: Spelling): boolean {
    const { ledger } = this;
    this.known ??= siblingsOfAll(ledger.sure);
    this.hasBlindReads ??= ledger.open.some(
      (each) => ["qualified", "pattern"].includes(each.role) && this.standingOf(each) === "possible",
    );
    return hasShapeOf(key, this.known) || (this.hasBlindReads && ledger.syntax?.isUntyped?.(key.file) === true);
  }

  private decide(spelling: Spelling): Standing {
    const { ledger } = this;
    const { reach, syntax } = ledger;
    const { role, declares, file } = spelling;
    if (this.isPrivate && (file !== ledger.target.file || !["name", "shorthand", "unparsed"].includes(role)))
      return "another";
    // With no types, nothing ties a string to the key that it is later used as.
    if (role === "literal") return syntax?.isUntyped?.(file) && this.isMember ? "possible" : "another";
    if (role === "string") return reach !== "parameter" || this.mayPassByName(file) ? "possible" : "another";
    if (ledger.isGuess(spelling)) return this.decideUnresolved(spelling);
    const binding = ledger.bindingOf(spelling);
    if (binding && ledger.leadsHome(spelling)) return this.follow(binding);
    const [definition] = ledger.resolvedTo(spelling);
    if (!definition || this.isCatchAll(spelling, definition)) return this.decideUnresolved(spelling);
    // An import that does not resolve is all that its uses resolve to.
    const declared = ledger.byKey.get(placeKey(definition));
    const isFollowed = declared && !declares && declared.role !== "shorthand";
    return isFollowed && !(reach === "member" && declared.role === "pattern") ? this.follow(declared) : "another";
  }

  /** A string names a parameter only near its function: as a key of what is spread into a call, or in a decorator. */
  private mayPassByName(file: string): boolean {
    const { inquiry, syntax } = this.ledger;
    const text = inquiry.text(file)?.text ?? "";
    return this.family.members.some(({ file: own, declares: { containers } }) => {
      const callee = containers.findLast((name) => !syntax?.constructors?.includes(name)) ?? "";
      return file === own || (text.includes("**") && hasWord(text, callee));
    });
  }

  /** A keyword argument that lands in `**options` may be passed on to anything. */
  private isCatchAll({ role }: Spelling, { file, range }: Place): boolean {
    const { inquiry, syntax, target } = this.ledger;
    const text = role === "key" && syntax?.hasKeywordArguments ? inquiry.text(file) : undefined;
    return text !== undefined && text.wordAt(range.start) !== target.name;
  }

  private follow(from: Spelling): Standing {
    return canMean(from, this.ledger.reach, this.ledger.syntax) ? this.standingOf(from) : "another";
  }

  private decideUnresolved(spelling: Spelling): Standing {
    const { ledger, family } = this;
    const { reach, syntax } = ledger;
    const { role, declares, receiver } = spelling;
    const kind = reach === "member" && !declares && role !== "unparsed" && family.members[0]?.declares.kind;
    if (kind && syntax?.fitsMember?.(spelling, kind) === false) return "another";
    const owners = receiver && reach === "member" ? this.membersOf(receiver, spelling) : [];
    if (owners.length > 0 && owners.every((each) => ledger.sure.has(each))) return "sure";
    if (owners.length > 0 && !owners.some((each) => ledger.sure.has(each))) return "another";
    const isItsOwn = ledger.resolvedTo(spelling).length < (ledger.definitions.get(spelling)?.length ?? 0);
    if (role === "shorthand" && !this.isMember) return this.decideBare(spelling);
    const bindsAnew = declares ? declares.reach === "member" : role === "name" && !spelling.isTemplate;
    if (isItsOwn && (bindsAnew || !syntax?.grammar)) return "another";
    if (role === "shorthand" || (role === "key" && isItsOwn && spelling.siblings))
      return this.isMember && this.mayBeValue(spelling) ? "possible" : "another";
    if (role === "pattern") return reach === "member" || reach === "global" ? "possible" : "another";
    if (declares) {
      const isRead = isItsOwn || !ledger.served.has(spelling.file);
      const isAlike = family.members.some(
        (each) =>
          each.declares.reach === declares.reach && each.declares.containers.at(-1) === declares.containers.at(-1),
      );
      return !isRead && isAlike && !declares.scope ? "possible" : "another";
    }
    if (role === "name") return this.decideBare(spelling);
    const isOnlyOne = this.isAlone && syntax?.seesGlobal && (spelling.isInProject || spelling.isTemplate);
    return isOnlyOne && role !== "unparsed" && role !== "key" && !(spelling.isInProject && reach === "member")
      ? "sure"
      : "possible";
  }

  /** The declarations of the name in the types of that name that a use can mean. */
  private membersOf(type: string, use: Spelling): Spelling[] {
    const { byKey, syntax } = this.ledger;
    const { file } = use;
    const fits = (kind: string): boolean => syntax?.fitsMember?.(use, kind) ?? true;
    this.members ??= [...byKey.values()].filter(({ declares }) => declares?.reach === "member");
    return this.members.filter(
      (each) =>
        each.declares?.containers.at(-1) === type &&
        fits(each.declares.kind) &&
        (each.file === file || syntax?.seesGlobal),
    );
  }

  /** For a name with nothing before it that no server resolves, as in a macro's body or in inactive code. */
  private decideBare(spelling: Spelling): Standing {
    const { file, range } = spelling;
    const { reach, syntax, byFile, definitions, served } = this.ledger;
    const inFile = byFile.get(file) ?? [];
    const binding = inFile.findLast(({ declares }) => declares?.scope && contains(declares.scope, range.start));
    const follow = (from: Spelling): Standing => (from === spelling ? "another" : this.follow(from));
    if (binding) return follow(binding);
    if (reach === "local" || reach === "parameter") return "another";
    const source = inFile.find((each) => each.role === "import" || each.declares?.reach === "global");
    const isInert = definitions.get(spelling)?.length === 0 || spelling.isTemplate || !served.has(file);
    if (source && (isInert || spelling.role === "shorthand") && follow(source) !== "sure") return follow(source);
    if (reach === "member") return syntax?.hasBareMembers?.(file) ? "possible" : "another";
    const sees = syntax?.seesGlobal && this.family.members.some((member) => syntax.seesGlobal?.(file, member));
    if (syntax?.seesGlobal && !sees && !spelling.isTemplate) return "another";
    return (sees && this.isAlone) || (source?.declares && follow(source) === "sure") ? "sure" : "possible";
  }
}
