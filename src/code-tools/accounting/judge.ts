import type { Declaring } from "../languages/syntax.ts";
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
  private declarations: Declaring[] | undefined;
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
    if (role === "string" && spelling.receiver)
      return reach === "member" ? (this.byReceiver(spelling) ?? "possible") : "another";
    if (role === "string") return reach !== "parameter" || this.mayPassByName(file) ? "possible" : "another";
    if (this.mayBeTwin(spelling)) return "possible";
    if (ledger.isGuess(spelling)) return this.decideUnresolved(spelling);
    const binding = ledger.bindingOf(spelling);
    if (binding && ledger.leadsHome(spelling)) return this.follow(binding);
    const definition = ledger.resolvedTo(spelling).find((place) => this.namesIt(spelling, place));
    if (!definition) return this.decideUnresolved(spelling);
    // An import that does not resolve is all that its uses resolve to.
    const declared = ledger.byKey.get(placeKey(definition));
    const isFollowed = declared && !declares && declared.role !== "shorthand";
    return isFollowed && !(reach === "member" && declared.role === "pattern") ? this.follow(declared) : "another";
  }

  private mayBeTwin(spelling: Spelling): boolean {
    const mayBeTwins = spelling.declares && this.ledger.syntax?.mayBeTwins;
    return this.family.members.some((each) => mayBeTwins?.(each, spelling as Declaring));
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

  /** A member that resolves to another name, such as `**options` or an index signature, may still be the symbol. */
  private namesIt({ role }: Spelling, { file, range }: Place): boolean {
    const { inquiry, target } = this.ledger;
    const isModule = range.start.line === 0 && range.start.character === 0;
    if (isModule || !["key", "member", "qualified"].includes(role)) return true;
    const text = inquiry.textToJudge(file);
    return !text || text.wordAt(range.start) === target.name || text.firstOccurrence(target.name, range) !== undefined;
  }

  private follow(from: Spelling): Standing {
    return canMean(from, this.ledger.reach, this.ledger.syntax) ? this.standingOf(from) : "another";
  }

  private decideUnresolved(spelling: Spelling): Standing {
    const { ledger, family } = this;
    const { reach, syntax } = ledger;
    const { role, declares } = spelling;
    const kind = reach === "member" && !declares && role !== "unparsed" && family.members[0]?.declares.kind;
    if (kind && syntax?.fitsMember?.(spelling, kind) === false) return "another";
    const owned = this.byReceiver(spelling);
    if (owned) return owned;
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

  /** Goes by the declarations of the name in the type, or the function, that the syntax names. */
  private byReceiver(use: Spelling): Standing | undefined {
    const { byKey, syntax, reach, sure } = this.ledger;
    if (!use.receiver || (reach !== "member" && reach !== "parameter")) return undefined;
    // The callee may be a library's function of the same name, so an argument is never sure.
    const isArgument = use.role === "key" && syntax?.hasKeywordArguments;
    this.declarations ??= [...byKey.values()].filter(({ declares }) => declares) as Declaring[];
    const owners = this.declarations.filter(
      ({ file, declares }) =>
        declares.reach === (isArgument ? "parameter" : "member") &&
        declares.containers.at(-1) === use.receiver &&
        syntax?.fitsMember?.(use, declares.kind) !== false &&
        (file === use.file || syntax?.seesGlobal || isArgument),
    );
    if (owners.length === 0) return undefined;
    if (!owners.some((each) => sure.has(each)))
      return owners.some((each) => this.mayBeTwin(each)) ? "possible" : "another";
    return !isArgument && owners.every((each) => sure.has(each)) ? "sure" : undefined;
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
