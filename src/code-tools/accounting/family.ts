import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Declaring } from "../languages/syntax.ts";
import type { Spelling } from "../parser/spelling.ts";
import type { Place, Point } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { placeKey, pointAt } from "../symbols.ts";
import { contains } from "../text.ts";
import { eachPaced, mapPaced } from "../tree/pace.ts";
import { overriddenBy } from "./bases.ts";

const MAX_ASKED_METHODS = 300;

/** The declarations that must change together. */
export interface Family {
  readonly members: readonly Declaring[];
  /** Those that one of them overrides or implements in a library. They cannot change. */
  readonly inLibraries: readonly Place[];
  /** Base classes that do not resolve, and so may have the method too. */
  readonly unknownBases: readonly Place[];
}

/** Grows the `known` declarations by those `others` of the same name that are their twins, overrides or implementations. */
export async function familyOf(
  inquiry: Inquiry,
  { name, at }: Pick<Target, "name" | "at">,
  known: readonly Declaring[],
  others: readonly Declaring[],
): Promise<Family> {
  const syntax = inquiry.workspace.syntaxOf(at.file);
  const overriding = syntax?.hasKeywordArguments ? await inOverrides(inquiry, at, known, others) : [];
  const isOverridable = ({ declares }: Declaring): boolean =>
    declares.reach === "member" &&
    (syntax?.overrides === "bases" || declares.kind === "method") &&
    !syntax?.constructors?.includes(name);
  const methods = known.some(isOverridable) ? [...known, ...others].filter(isOverridable) : [];
  if (methods.length > MAX_ASKED_METHODS && syntax?.overrides)
    inquiry.incomplete.add(`${methods.length} types have a ${name}, which is too many to tell which belong together.`);
  const links = new Map(
    await mapPaced(
      methods.slice(0, MAX_ASKED_METHODS),
      async (each) => [each, await linksOf(inquiry, each, name)] as const,
    ),
  );
  const keysOf = (each: Declaring): string[] => [
    placeKey(each),
    ...(links.get(each)?.related ?? []).filter(({ file }) => inquiry.workspace.tree.tracks(file)).map(placeKey),
  ];

  const members = new Set([...known, ...overriding]);
  const keys = new Set<string>();
  await eachPaced(members, (member) => {
    for (const key of keysOf(member)) keys.add(key);
    for (const other of others) {
      if (
        !members.has(other) &&
        (keysOf(other).some((key) => keys.has(key)) || syntax?.areTwins?.(member, other, name))
      )
        members.add(other);
    }
  });
  const own = [...members].flatMap((member) => links.get(member) ?? []);
  return {
    members: [...members],
    inLibraries: own.flatMap(({ related }) => related).filter(({ file }) => !inquiry.workspace.tree.tracks(file)),
    unknownBases: own.flatMap(({ unknownBases = [] }) => unknownBases),
  };
}

/** A caller may name a method's parameter, so each override must call it the same. */
async function inOverrides(
  inquiry: Inquiry,
  at: Point,
  known: readonly Declaring[],
  others: readonly Declaring[],
): Promise<Declaring[]> {
  const name = known.find(({ declares }) => declares.reach === "parameter")?.declares.containers.at(-1);
  const alike = others.filter(({ declares }) => declares.reach === "parameter" && declares.containers.at(-1) === name);
  if (!name || alike.length === 0) return [];
  const holds = (method: Spelling, { file, range }: Declaring): boolean =>
    method.file === file && method.declares?.reach === "member" && contains(method.declares.extent, range.start);
  const methodsOf = async (parameters: readonly Declaring[]): Promise<Declaring[]> => {
    const found = await mapPaced(parameters, async (each) =>
      (await inquiry.spellings(each.file, name)).filter((method) => holds(method, each)),
    );
    return found.flat() as Declaring[];
  };
  const { members } = await familyOf(inquiry, { name, at }, await methodsOf(known), await methodsOf(alike));
  return alike.filter((parameter) => members.some((method) => holds(method, parameter)));
}

export interface MethodLinks {
  /** What it overrides or implements, or what does so to it. */
  readonly related: readonly Place[];
  readonly unknownBases?: readonly Place[];
}

async function linksOf(inquiry: Inquiry, method: Declaring, name: string): Promise<MethodLinks> {
  const { overrides } = inquiry.workspace.syntaxOf(method.file) ?? {};
  if (overrides === "bases" && inquiry.provider.supports("definition")) return overriddenBy(inquiry, method, name);
  if (overrides !== "implementations" || !inquiry.provider.supports("implementations")) return { related: [] };
  const related = await inquiry.ask("implementations", { ...pointAt(method), withLibraries: true }).catch((error) => {
    // Servers refuse the question for a method that is not virtual, or in a file that is in no build.
    if (error instanceof RigError && ["backend_error", "unsupported"].includes(error.code)) return [];
    throw error;
  });
  return { related };
}
