import { RigError } from "../common/errors.ts";
import { escapeRegExp } from "../common/escape-regexp.ts";
import { Declined, type Inquiry } from "./inquiry.ts";
import { words } from "./languages/syntax.ts";
import { withOmitted } from "./omitted.ts";
import { type FindDefinition, probe } from "./probe.ts";
import type { Place, Point, Range } from "./provider.ts";
import { locationLine } from "./render.ts";
import { type Declaration, declarationsIn, distinct, liesIn, namePath, placeKey, pointAt } from "./symbols.ts";
import { contains, firstOf, WORD_CHARACTER } from "./text.ts";
import { eachPaced, filterPaced, mapPaced } from "./tree/pace.ts";
import { withoutTwins } from "./twins.ts";

/** Outlines list imports and shorthand properties under these kinds, though they only stand for another symbol. */
const MAY_BE_ALIAS = new Set(["variable", "constant", "property", "module", "symbol"]);
const DECLARING_WORDS = words("function class const interface type def func fn struct");
const MAX_PROBED_FILES = 60;
const PROBES_PER_FILE = 5;
const MAX_PROBES = 300;
const MAX_LISTED = 30;
const MAX_HOPS = 4;

export interface SymbolInput {
  symbol: string;
  file?: string;
  line?: number;
}

/** One symbol: its place is the name in its definition. */
export interface Target extends Place {
  readonly name: string;
  /** Where to put questions: the definition, or a use of it if it lies in a library. */
  readonly at: Point;
  /** The alias that the agent named, if the definition has another name. */
  readonly alias?: Target;
  /** Its declarations of other kinds, such as a type beside a constant, which servers search separately. */
  readonly twins?: Point[];
}

/** Every symbol that the agent's words could mean. Throws if there is none. */
export async function findTargets(inquiry: Inquiry, input: SymbolInput): Promise<Target[]> {
  const wanted = namePath(input.symbol);
  const name = wanted.pop() ?? "";
  if (!new RegExp(WORD_CHARACTER).test(name)) {
    throw new RigError("invalid_arguments", `${JSON.stringify(input.symbol)} is not a name.`, {
      next: "Pass name or Container.name.",
    });
  }
  if (input.line !== undefined && input.file === undefined) {
    throw new RigError("invalid_arguments", "A line was given without its file.", { next: "Pass file as well." });
  }
  const file = input.file === undefined ? undefined : inquiry.file(input.file).file;
  const line = file && input.line !== undefined ? inquiry.lineIndex(file, input.line) : undefined;
  const declared = (await declarationsNamed(inquiry, name, wanted, file)).filter(
    ({ range }) => line === undefined || range.start.line === line,
  );
  // What servers list comes first, then what only the parser finds, and locals count only if nothing else has the name.
  const ranks = [
    declared.filter((each) => !each.local && !each.isParsed),
    declared.filter(({ local }) => !local),
    declared,
  ];
  let targets = await fromDeclarations(inquiry, ranks.find(({ length }) => length > 0) ?? []);
  if (targets.length === 0 && file && line !== undefined) targets = await declaredOn(inquiry, name, file, line);
  if (targets.length === 0)
    targets = await fromUses(inquiry, name, await spellingsOf(inquiry, name, wanted, file, line));
  if (targets.length > 0) return withoutTwins(inquiry, await distinct(targets));
  const where = file ? `${inquiry.label(file)}${line === undefined ? "" : `:${line + 1}`}` : "the project";
  throw new RigError(
    "not_found",
    [`No symbol ${input.symbol} was found in ${where}.`, ...inquiry.incomplete].join(" "),
    {
      next: "Check the spelling with find_symbol, or pass the file and line where it is used.",
    },
  );
}

/** The one symbol that the agent means. */
export async function findTarget(inquiry: Inquiry, input: SymbolInput): Promise<Target> {
  const targets = await findTargets(inquiry, input);
  const [only] = targets.length === 1 ? targets : [];
  if (only && inquiry.skippedLanguages.size > 0 && !(await isDeclaredAbroad(inquiry, only)))
    for (const reason of inquiry.skippedLanguages) inquiry.incomplete.delete(reason);
  if (targets.length === 1) return targets[0] as Target;
  const lines = targets.slice(0, MAX_LISTED).map((target) => locationLine(inquiry, target));
  if (targets.length > MAX_LISTED) lines.push("(find_definition lists them all)");
  throw new RigError(
    "ambiguous_symbol",
    [`${targets.length} symbols are named ${input.symbol}:`, ...lines].join("\n"),
    {
      next: `Pass the file and line of the one you mean${namePath(input.symbol).length > 1 ? "" : ", or name it as Container.name"}.`,
    },
  );
}

/** A language that was left out matters only if it may declare the symbol that the agent meant. */
async function isDeclaredAbroad(inquiry: Inquiry, { name, file }: Target): Promise<boolean> {
  const { workspace } = inquiry;
  const own = workspace.syntaxOf(file);
  const files = await filterPaced(await workspace.mentions.of(name), (each) => workspace.syntaxOf(each) !== own);
  const spellings = await mapPaced(files, (each) => inquiry.spellings(each, name));
  return spellings.some((list) => list.some(({ declares }) => declares && !declares.scope));
}

async function declarationsNamed(
  inquiry: Inquiry,
  name: string,
  wanted: readonly string[],
  file: string | undefined,
): Promise<Declaration[]> {
  const { provider } = inquiry;
  if (!provider.supports("symbols") && !provider.supports("outline")) return [];
  const [symbols] = await Promise.all([
    file && provider.supports("outline")
      ? inquiry.ask("outline", { file })
      : inquiry.ask("symbols", { query: name, exact: true, container: wanted.at(-1) }),
    parseAhead(inquiry, name, file),
  ]);
  const served = (await declarationsIn(symbols, (each) => each === name)).filter((each) => !file || each.file === file);
  // What a server lists outranks the rest, so no other file need be parsed.
  const isSettled = !file && wanted.length === 0 && served.some(({ local }) => !local);
  const files = file ? [file] : isSettled ? [] : await inquiry.workspace.mentions.of(name);
  const named = await withOmitted(inquiry, served, name, files);
  const inType = named.filter(({ containers }) => containers.at(-1) === wanted.at(-1) && wanted.length > 0);
  const fitting = await filterPaced(inType.length > 0 ? inType : named, (each) => liesIn(each, wanted));
  return mapPaced(fitting, async (each) => {
    const declaration = atName(inquiry, each);
    const { reach, isUnserved } = (await inquiry.spellingAt(declaration, name))?.declares ?? {};
    return { ...declaration, local: reach === "local" || (declaration.local && !isUnserved) };
  });
}

/** Parses the file that seems to declare the name while the server loads, since both are slow the first time. */
async function parseAhead(inquiry: Inquiry, name: string, file: string | undefined): Promise<void> {
  const { mentions } = inquiry.workspace;
  const declares = (each: string): unknown =>
    DECLARING_WORDS.some((word) => mentions.bytesOf(each)?.includes(`${word} ${name}`));
  const likely = file ?? (await mentions.of(name)).slice(0, MAX_PROBED_FILES).find(declares);
  if (likely) await inquiry.spellings(likely, name);
}

/** Narrows a range that covers a whole declaration to its name. */
export function atName(inquiry: Inquiry, declaration: Declaration): Declaration {
  const { file, name, range: whole } = declaration;
  const text = inquiry.text(file);
  // A function without a name of its own is listed under the one that it is assigned to.
  const range = text?.firstOccurrence(name, whole) ?? text?.occurrenceBefore(name, whole.start) ?? whole;
  return { ...declaration, range };
}

/** Makes one target of a prototype and its body, of a set of overloads, and of an import and what it imports. */
async function fromDeclarations(inquiry: Inquiry, declarations: readonly Declaration[]): Promise<Target[]> {
  const follows = inquiry.provider.supports("definition") && declarations.length <= MAX_PROBES;
  const linesOf = ({ extent }: Declaration): number => (extent ? extent.end.line - extent.start.line : 0);
  // The longest first: of a prototype and its body, the body is the one to list.
  const candidates = declarations.toSorted(
    (a, b) => linesOf(b) - linesOf(a) || b.range.start.line - a.range.start.line,
  );
  const definitions = await mapPaced(candidates, (each) =>
    follows && (candidates.length > 1 || MAY_BE_ALIAS.has(each.kind)) ? inquiry.ask("definition", pointAt(each)) : [],
  );
  const targets: Target[] = [];
  const own: Target[] = [];
  const claimed = new Map<string, { kind: string; twins: Point[] }>();
  await eachPaced(candidates.entries(), async ([index, each]) => {
    const places = definitions[index] ?? [];
    const isOwn = places.some(({ file, range }) => file === each.file && contains(range, each.range.start));
    const spelling = await inquiry.spellingAt(each, each.name);
    const declaresAnew = spelling?.declares && (spelling.role !== "pattern" || spelling.isExport);
    if (places[0] && !isOwn && MAY_BE_ALIAS.has(each.kind) && !declaresAnew && !isMember(each, places[0], candidates)) {
      targets.push(targetOf(inquiry, each.name, await origin(inquiry, each.name, places[0]), each));
      return;
    }
    // A method resolves to the one that it implements, which is another symbol: hence the container in the key.
    const keys = [each, ...places].map((place) => `${each.containers.at(-1)} ${placeKey(place)}`);
    const earlier = keys.map((key) => claimed.get(key)).find(Boolean);
    const owner = earlier ?? { kind: each.kind, twins: [] };
    if (!earlier) own.push({ ...targetOf(inquiry, each.name, each, each), twins: owner.twins });
    else if (earlier.kind !== each.kind) owner.twins.push(pointAt(each));
    for (const key of keys) claimed.set(key, owner);
  });
  // An import of a twin means the same symbol.
  const twins = own.flatMap((target) => target.twins ?? []);
  const isTwin = (target: Target): boolean =>
    twins.some(({ file, position }) => file === target.file && contains(target.range, position));
  return [...targets.filter((target) => !isTwin(target)), ...own];
}

/** A shorthand property resolves only to the import in its file, and `require` only to the entry in `module.exports`. */
async function origin(inquiry: Inquiry, name: string, place: Place, hops = MAX_HOPS): Promise<Place> {
  const text = inquiry.text(place.file);
  if (hops === 0 || !inquiry.workspace.tree.tracks(place.file) || text?.wordAt(place.range.start) !== name)
    return place;
  const definitions = await inquiry.ask("definition", pointAt(place));
  const next = definitions.find((definition) => placeKey(definition) !== placeKey(place));
  const spelling = await inquiry.spellingAt(place, name);
  const isShorthand =
    spelling &&
    ["shorthand", "import", "pattern"].includes(spelling.role) &&
    !(spelling.role === "pattern" && spelling.isExport);
  return next && isShorthand ? origin(inquiry, name, next, hops - 1) : place;
}

/** Whether it resolves to another declaration in its own container, as a second assignment to a field does. */
function isMember(declaration: Declaration, definition: Place, all: readonly Declaration[]): boolean {
  const other = all.find((each) => placeKey(each) === placeKey(definition));
  return declaration.containers.length > 0 && other?.containers.at(-1) === declaration.containers.at(-1);
}

/** What a line declares by its syntax alone, such as a parameter. */
async function declaredOn(inquiry: Inquiry, name: string, file: string, line: number): Promise<Target[]> {
  const onLine = await filterPaced(
    await inquiry.spellings(file, name),
    ({ range, declares, role }) => range.start.line === line && declares && role !== "pattern" && role !== "import",
  );
  const outer = onLine.filter(({ declares }) => declares?.reach !== "local");
  return (outer.length > 0 ? outer : onLine).map((each) => ({ file, range: each.range, name, at: pointAt(each) }));
}

/** For a symbol that no outline has: a parameter, a library's, or one that the file only uses. */
async function spellingsOf(
  inquiry: Inquiry,
  name: string,
  wanted: readonly string[],
  file: string | undefined,
  line: number | undefined,
): Promise<Place[]> {
  const qualified = new RegExp(`(^|\\W)${escapeRegExp(wanted.at(-1) ?? "")}(\\??\\.|::|->)$`);
  const usesIn = async (each: string, most: number): Promise<Place[]> => {
    const text = inquiry.text(each);
    const all = (): Iterable<Range> =>
      text?.occurrences(name, line === undefined ? undefined : text.rangeOfLine(line)) ?? [];
    const fitting =
      wanted.length === 0 ? [] : await filterPaced(all(), ({ start }) => qualified.test(text?.before(start) ?? ""));
    const ranges = wanted.length === 0 || (line !== undefined && fitting.length === 0) ? all() : fitting;
    return firstOf(ranges, most).map((range) => ({ file: each, range }));
  };
  if (file) return usesIn(file, MAX_PROBES);
  const files = await inquiry.workspace.mentions.of(name);
  const uses: Place[] = [];
  if (!inquiry.provider.supports("symbols")) {
    // No declaration has been looked for, so every spelling must be followed.
    await inquiry.noteUnsearched(name);
    await eachPaced(files, async (each) => {
      if (uses.push(...(await usesIn(each, MAX_PROBES + 1))) > MAX_PROBES) throw new Declined();
    });
    return uses;
  }
  if (files.length > MAX_PROBED_FILES) {
    inquiry.incomplete.add(
      `The project does not declare ${name}, and only its uses in ${MAX_PROBED_FILES} files were followed.`,
    );
  }
  await eachPaced(files.slice(0, MAX_PROBED_FILES), async (each) =>
    uses.push(...(await usesIn(each, PROBES_PER_FILE))),
  );
  return uses;
}

async function fromUses(inquiry: Inquiry, name: string, uses: readonly Place[]): Promise<Target[]> {
  const { tree } = inquiry.workspace;
  const definition: FindDefinition = (point) =>
    inquiry.definition(point).catch((error) => {
      // The search for declarations has already said that this language was left out.
      if (error instanceof RigError && inquiry.incomplete.size > 0) return [];
      throw error;
    });
  const { found } = await probe(uses, definition, ({ definitions }) => definitions.length > 0);
  const targets = found.map(({ place, definitions }) => targetOf(inquiry, name, definitions[0] as Place, place));
  // The name may also stand in an import's path, which resolves to the whole module.
  const named = targets.filter(({ file, at }) => at.file === file || !tree.tracks(file));
  return named.length > 0 ? named : targets;
}

function targetOf(inquiry: Inquiry, name: string, { file, range }: Place, use: Place): Target {
  const text = inquiry.text(file);
  const isModule =
    range.start.line === 0 && range.start.character === 0 && text?.wordAt(range.start) !== name && file !== use.file;
  if (isModule) return { file, range, name, at: pointAt(use) };
  const definition = { file, range: text?.firstOccurrence(name, range) ?? range };
  // A default export, or an import under another name, is declared under a name of its own.
  const spelt = text?.document.getText(definition.range) ?? "";
  const ownName = spelt && text?.wordAt(definition.range.start) === spelt ? spelt : name;
  const alias = ownName === name ? undefined : { file: use.file, range: use.range, name, at: pointAt(use) };
  return { ...definition, alias, name: ownName, at: pointAt(inquiry.workspace.tree.tracks(file) ? definition : use) };
}
