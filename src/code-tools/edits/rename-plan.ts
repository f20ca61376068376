import { RigError } from "../../common/errors.ts";
import { type Account, account } from "../accounting/account.ts";
import { listedReferences } from "../accounting/uses.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Spelling } from "../parser/spelling.ts";
import type { FileChange, Place, Point } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { keysOf, placeKey, pointAt } from "../symbols.ts";
import { comparePositions } from "../text.ts";
import { eachPaced, filterPaced, groupPaced, mapPaced } from "../tree/pace.ts";
import { editsIn, narrowed, type PlacedEdit, withEdits } from "./changes.ts";
import { conflict } from "./plan.ts";

/** The edits of one rename: the provider's, and one for each further place that means the symbol. */
export class RenamePlan {
  private readonly edits = new Map<string, PlacedEdit>();
  /** What is not an edit of text, such as the move of a class's file. */
  private steps: FileChange[] = [];
  /** The keys of the spellings inside edits that replace more or less than a name. */
  private readonly taken = new Set<string>();
  accounted!: Account;

  private constructor(
    private readonly inquiry: Inquiry,
    readonly target: Target,
    readonly newName: string,
  ) {}

  static async of(inquiry: Inquiry, target: Target, newName: string): Promise<RenamePlan> {
    const plan = new RenamePlan(inquiry, target, newName);
    await plan.workOut();
    return plan;
  }

  get files(): string[] {
    return [...new Set([...this.edits.values()].map(({ file }) => file))];
  }

  get moves(): Map<string, string> {
    return new Map(this.steps.flatMap((step) => (step.kind === "move" ? [[step.file, step.to]] : [])));
  }

  has(place: Place): boolean {
    return this.edits.has(placeKey(place)) || this.taken.has(placeKey(place));
  }

  add(places: readonly Spelling[]): Promise<void> {
    return eachPaced(places, (place) => this.has(place) || this.edits.set(placeKey(place), this.editAt(place)));
  }

  /** Its changes, with these places renamed too, and these further edits. */
  changes(more: readonly Spelling[] = [], extra: readonly PlacedEdit[] = []): Promise<FileChange[]> {
    const added = more.filter((place) => !this.has(place)).map((place) => this.editAt(place));
    return withEdits(this.steps, [...extra, ...this.edits.values(), ...added]);
  }

  private async workOut(): Promise<void> {
    const { inquiry, target } = this;
    const own = await inquiry.spellingAt(target, target.name);
    // Servers rename such a binding together with the property that it is taken from.
    const isBinding = own?.role === "pattern";
    const refusal = isBinding ? undefined : await this.askFrom([target.at, ...(target.twins ?? [])], own);
    this.accounted = await account(inquiry, target, await this.covered());
    const { family, sure } = this.accounted;
    const [inLibrary] = family.inLibraries;
    if (inLibrary) {
      throw new RigError(
        "outside_project",
        `${target.name} overrides a member in ${inquiry.label(inLibrary.file)}. Nothing was changed.`,
        {
          next: "Keep the name, since that class calls it by this one.",
        },
      );
    }
    // gopls renames a method only from its interface.
    if (refusal && !(await this.isUnserved(own))) {
      const others = family.members.filter((each) => placeKey(each) !== placeKey(target));
      let isTaken = false;
      for (const member of others) isTaken ||= !(await this.askFrom([pointAt(member)], own));
      if (!isTaken) throw refusal;
    }
    if (isBinding && own) this.edits.set(placeKey(own), { ...own, newText: `${target.name}: ${this.newName}` });
    // Servers keep the exported name, though its importers resolve to the symbol and are renamed.
    for (const each of sure) if (each.isExport && each.role === "shorthand") this.edits.delete(placeKey(each));
    const behindKeys = await this.behindKeys(sure);
    await this.add(await filterPaced(sure, (each) => !behindKeys.has(each)));
  }

  /** Whether it is of a kind that servers do not rename, or lies in code that is switched off. */
  private async isUnserved(own: Spelling | undefined): Promise<boolean> {
    if (!own?.declares) return false;
    if (own.declares.isUnserved) return true;
    // A server lists even an unused symbol's declaration, if it knows it.
    return (await listedReferences(this.inquiry, this.target, pointAt(own))).length === 0;
  }

  /** `{ total }` keeps its key, yet what is read from that key resolves to the symbol behind it. */
  private async behindKeys(sure: readonly Spelling[]): Promise<Set<Spelling>> {
    const { inquiry } = this;
    const unlisted = await filterPaced(sure, (each) => !this.has(each) && each.role !== "shorthand");
    if (unlisted.length === 0 || this.accounted.reach === "member") return new Set();
    const keys = await filterPaced(sure, ({ role, isExport }) => role === "shorthand" && !isExport);
    const readers = await keysOf((await mapPaced(keys, (key) => inquiry.ask("references", pointAt(key)))).flat());
    const reads = unlisted.filter((each) => each.role !== "name" && readers.has(placeKey(each)));
    const binding = new Set(reads.filter(({ role }) => role === "pattern").map(({ file }) => file));
    return new Set([...reads, ...unlisted.filter(({ role, file }) => role === "name" && binding.has(file))]);
  }

  /** Takes in the provider's rename from each point, and from each re-export at which it stops. Returns its refusal. */
  private async askFrom(points: Point[], own: Spelling | undefined): Promise<RigError | undefined> {
    const { inquiry, newName } = this;
    const { name } = this.target;
    const keeping = [`${newName} as ${name}`, ...(own?.declares?.reach === "global" ? [`${newName}: ${name}`] : [])];
    for (const [index, point] of points.entries()) {
      const changes = await inquiry.ask("rename", { ...point, newName }).catch((error) => {
        if (error instanceof RigError && error.code === "backend_error") return error;
        throw error;
      });
      if (changes instanceof RigError || changes.length === 0) {
        if (index > 0) continue;
        return changes instanceof RigError
          ? changes
          : new RigError("unsupported", `${name} cannot be renamed here.`, { next: "Make this change by hand." });
      }
      if (index === 0) this.steps = changes.filter(({ kind }) => kind !== "edit");
      const edits = await mapPaced(editsIn(changes), (edit) => {
        const text = inquiry.text(edit.file);
        return text ? narrowed(edit, text, name, newName) : edit;
      });
      await eachPaced(edits.flat(), (edit) => {
        this.checkReplaces(edit);
        if (this.has(edit)) return;
        // The old name would stay as an alias, for the files behind it.
        const keeps = keeping.includes(edit.newText);
        this.edits.set(placeKey(edit), keeps ? { ...edit, newText: newName } : edit);
        if (edit.newText === keeping[0]) points.push(pointAt(edit));
      });
    }
    return undefined;
  }

  /** The spellings that its edits take care of. A server may replace more than a name at once, or only add to one. */
  private async covered(): Promise<Place[]> {
    const { inquiry } = this;
    const { name } = this.target;
    const places: Place[] = [];
    await eachPaced(await groupPaced(this.edits.values(), ({ file }) => file), async ([file, edits]) => {
      const isExact = ({ range }: Place): boolean => inquiry.text(file)?.document.getText(range) === name;
      const others = await filterPaced(edits, (edit) => !isExact(edit));
      await eachPaced(edits, (edit) => isExact(edit) && places.push(edit));
      const spellings = others.length > 0 ? await inquiry.spellings(file, name) : [];
      await eachPaced(others, ({ range: { start, end } }) => {
        const from = spellings.filter(({ range }) => comparePositions(start, range.end) <= 0);
        const touched = from.filter(({ range }) => comparePositions(range.start, end) <= 0);
        // A key that is inserted may stand apart from its name, as before `ref total`.
        const next = from.slice(0, 1).filter(({ range, role }) => role === "pattern" && range.start.line === end.line);
        for (const spelling of touched.length > 0 ? touched : next) {
          places.push(spelling);
          this.taken.add(placeKey(spelling));
        }
      });
    });
    return places;
  }

  private editAt({ file, range, role, isExport }: Spelling): PlacedEdit {
    const { newName } = this;
    const { name } = this.target;
    const { reach } = this.accounted;
    const isTwofold = (role === "shorthand" && !isExport) || (role === "pattern" && reach !== "global");
    return {
      file,
      range,
      newText: !isTwofold ? newName : reach === "member" ? `${newName}: ${name}` : `${name}: ${newName}`,
    };
  }

  /** The last guard against a backend whose picture of a file is not the one on disk. */
  private checkReplaces({ file, range, newText }: PlacedEdit): void {
    const { name } = this.target;
    const replaced = this.inquiry.text(file)?.document.getText(range);
    if (newText !== this.newName || !replaced || replaced.includes(name)) return;
    throw conflict(
      `The rename would replace "${replaced}" at ${this.inquiry.label(file)}:${range.start.line + 1}, where ${name} was expected.`,
    );
  }
}
