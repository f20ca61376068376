import { RigError } from "../../common/errors.ts";
import { candidateFiles } from "../candidates.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Syntax } from "../languages/syntax.ts";
import { isCode, type Reach, type Spelling } from "../parser/spelling.ts";
import { type FindDefinition, probe } from "../probe.ts";
import type { Place } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { keysOf, lineKey, placeKey, pointAt } from "../symbols.ts";
import { contains } from "../text.ts";
import { eachPaced, filterPaced, groupPaced } from "../tree/pace.ts";
import { canMean } from "./roles.ts";

/** Past these, places count as possible without a question. An IDE answers one at a time, and a long line is minified. */
const MAX_PROBES = { line: 200, server: 10_000, ide: 300 };

/** What follows a call, a member's owner, or a name in an import that makes no alias. */
const PLAIN_USE = /^([(.<]|(,[\w\s,]*)?\s*\} from )/;

/** The spellings of a symbol's name, where each resolves to, and which are known to mean the symbol. */
export class Ledger {
  readonly syntax: Syntax | undefined;
  readonly byKey = new Map<string, Spelling>();
  byFile = new Map<string, Spelling[]>();
  readonly sure = new Set<Spelling>();
  /** Those that could mean it, and that no list or definition has tied to it. */
  open: Spelling[] = [];
  /** Only for those that were asked about. */
  readonly definitions = new Map<Spelling, readonly Place[]>();
  /** The keys of the places that a use of the symbol may resolve to. */
  readonly own = new Set<string>();
  /** The files that a server reads. */
  served: ReadonlySet<string> = new Set();
  private patterns = new Map<string, Spelling[]>();

  constructor(
    readonly inquiry: Inquiry,
    readonly target: Target,
    readonly reach: Reach | undefined,
  ) {
    this.syntax = inquiry.workspace.syntaxOf(target.at.file);
  }

  /** Unless `isWhole`, files whose every spelling is listed are parsed only if some other place is in question. */
  async collect(listed: readonly Place[], isWhole: boolean): Promise<void> {
    const { inquiry, target, reach, syntax } = this;
    // A fixture's parameter is local by its syntax only.
    const isLocal = reach === "local" || (reach === "parameter" && !syntax?.hasKeywordArguments);
    const { files, unserved } = isLocal
      ? { files: [target.file], unserved: [] }
      : await candidateFiles(inquiry, target);
    this.served = new Set(files);
    const keys = await keysOf([target, ...listed]);
    this.own.add(placeKey(target));
    const add = (spellings: readonly Spelling[]): Promise<void> =>
      eachPaced(spellings, (spelling) => {
        this.byKey.set(placeKey(spelling), spelling);
        if (keys.has(placeKey(spelling))) this.accept(spelling);
        else if (canMean(spelling, reach, syntax)) this.open.push(spelling);
      });
    const parse = (some: Iterable<string>): Promise<void> =>
      eachPaced(some, async (file) => add(await inquiry.spellings(file, target.name)));
    const plain = new Set<string>();
    await eachPaced(isWhole || reach !== "global" ? [] : files, async (file) => {
      if (await this.isPlain(file, keys)) plain.add(file);
    });
    await parse(files.filter((file) => !plain.has(file)));
    await add(unserved);
    if (this.open.length > 0) await parse(plain);
    this.byFile = await groupPaced(this.byKey.values(), ({ file }) => file);
    const patterns = await filterPaced(this.byKey.values(), ({ role }) => role === "pattern");
    this.patterns = await groupPaced(patterns, ({ file }) => file);
    await this.resolve(this.open);
  }

  /** Whether each spelling in another file is listed or commented out, and none can pass the symbol on under another name. */
  private async isPlain(file: string, listed: ReadonlySet<string>): Promise<boolean> {
    const { inquiry, target } = this;
    const text = file === target.file ? undefined : inquiry.text(file);
    if (!text) return false;
    const notable = await filterPaced(text.occurrences(target.name), (range) =>
      listed.has(placeKey({ file, range }))
        ? !PLAIN_USE.test(text.after(range.end))
        : !this.syntax?.commentLine?.test(text.before(range.start)),
    );
    return notable.length === 0;
  }

  accept(spelling: Spelling): void {
    this.sure.add(spelling);
    // `{ total }` names a variable and a key at once. What resolves to it means the one that is not this symbol.
    const isTwofold =
      this.reach === "member" ? spelling.role === "pattern" : spelling.role === "shorthand" && !spelling.isExport;
    if (!isTwofold) this.own.add(placeKey(spelling));
  }

  /** An import that joins brings its own uses along, so this goes on until nothing more does. */
  async acceptResolved(): Promise<void> {
    for (let before = -1; before !== this.open.length; ) {
      before = this.open.length;
      await eachPaced(
        this.open,
        (each) => this.leadsHome(each) && !this.bindingOf(each) && !this.isGuess(each) && this.accept(each),
      );
      this.open = await filterPaced(this.open, (each) => !this.sure.has(each));
    }
  }

  /** A use on a union of types resolves to the member of each, and so binds those to one name. */
  async acceptUnions(): Promise<void> {
    const isNamesake = (each: Spelling | undefined): each is Spelling =>
      each?.declares?.reach === "member" && !this.sure.has(each);
    if (this.reach !== "member" || !this.syntax?.hasUnions) return;
    while (this.open.some(isNamesake)) {
      const uses = await filterPaced(this.sure, ({ declares }) => declares?.reach !== "member");
      await this.resolve(uses);
      const bound = uses.flatMap((use) => {
        const places = this.resolvedTo(use);
        return this.leadsHome(use) ? places.map((place) => this.byKey.get(placeKey(place))).filter(isNamesake) : [];
      });
      if (bound.length === 0) return;
      await eachPaced(new Set(bound), async (member) => {
        const listed = await this.inquiry.ask("references", pointAt(member));
        await eachPaced([member, ...listed], (place) => {
          const spelling = this.byKey.get(placeKey(place));
          if (spelling) this.accept(spelling);
        });
      });
      await this.acceptResolved();
    }
  }

  leadsHome(spelling: Spelling): boolean {
    return this.resolvedTo(spelling).some((place) => this.own.has(placeKey(place)));
  }

  /** Whether its definitions decide nothing: it stands in a macro's body, or a server offers several that it may mean. */
  isGuess(spelling: Spelling): boolean {
    if (spelling.isTemplate) return true;
    const isOwn = (place: Place): boolean => this.own.has(placeKey(place));
    return !this.syntax?.hasUnions && this.leadsHome(spelling) && !this.resolvedTo(spelling).every(isOwn);
  }

  /** The nearer declaration that a name stands for, where servers lead on to the function that it holds. */
  bindingOf(spelling: Spelling): Spelling | undefined {
    if (this.reach === "member") return undefined;
    const { file, role, range } = spelling;
    const isOther = (each: Spelling | undefined): boolean =>
      each !== undefined && !this.sure.has(each) && (each.declares !== undefined || each.role === "key");
    const patterns = role === "name" ? (this.patterns.get(file) ?? []) : [];
    return [
      ...this.resolvedTo(spelling).map((place) => this.byKey.get(placeKey(place))),
      patterns.findLast(({ declares }) => !declares?.scope || contains(declares.scope, range.start)),
    ].find(isOther);
  }

  /** Where a place is defined, apart from itself. A server may give a whole declaration in place of its name. */
  resolvedTo(spelling: Spelling): Place[] {
    const places = (this.definitions.get(spelling) ?? []).map((place) => {
      const isExact = this.byKey.has(placeKey(place));
      const inside = isExact
        ? undefined
        : this.byFile.get(place.file)?.find(({ range }) => contains(place.range, range.start));
      return inside?.declares || inside?.role === "key" ? inside : place;
    });
    return places.filter((place) => placeKey(place) !== placeKey(spelling));
  }

  private async resolve(spellings: readonly Spelling[]): Promise<void> {
    const { inquiry } = this;
    if (!inquiry.provider.supports("definition")) return;
    const limit = MAX_PROBES[inquiry.provider.supports("diagnosticsWith") ? "server" : "ide"];
    const inCode = await filterPaced(
      spellings,
      (each) => isCode(each) && this.served.has(each.file) && !this.definitions.has(each),
    );
    const byLine = await groupPaced(inCode, lineKey);
    const askable = [...byLine.values()].flatMap((places) => places.slice(0, MAX_PROBES.line));
    const definition: FindDefinition = (point) =>
      inquiry.definitionOrNothing(point).catch((error) => {
        if (error instanceof RigError && error.code === "backend_error") return [];
        throw error;
      });
    const { found } = await probe(askable.slice(0, limit), definition, () => true);
    for (const { place, definitions } of found) this.definitions.set(place as Spelling, definitions);
  }
}
