import type { Syntax } from "../languages/syntax.ts";
import type { Reach, Role, Spelling } from "../parser/spelling.ts";

const ROLES: Record<Reach, readonly Role[]> = {
  local: ["name", "shorthand", "pattern"],
  parameter: ["name", "shorthand", "pattern"],
  member: ["member", "qualified", "key", "shorthand", "pattern", "string", "literal"],
  global: ["name", "qualified", "import", "shorthand", "pattern", "string", "literal"],
};

/** Whether the syntax of a place leaves it open that it means a symbol of this reach. */
export function canMean(spelling: Spelling, reach: Reach | undefined, syntax: Syntax | undefined): boolean {
  const { role, declares } = spelling;
  if (role === "comment" || role === "prose") return false;
  if (!reach || role === "unparsed" || spelling.isExport || ROLES[reach].includes(role)) return true;
  if (reach === "parameter") return syntax?.hasKeywordArguments === true && (role === "key" || role === "string");
  if (reach === "global") return declares?.reach === "global" || (role === "key" && spelling.alias !== undefined);
  return reach === "member" && (declares?.reach === "member" || syntax?.hasBareMembers?.(spelling.file) === true);
}

export const siblingsOfAll = (members: Iterable<Spelling>): Set<string> =>
  new Set([...members].flatMap(({ siblings }) => siblings ?? []));

/** Whether a literal's other keys are mostly those of the type, so that it may be one of its values. */
export function hasShapeOf({ siblings }: Spelling, known: ReadonlySet<string>): boolean {
  return siblings !== undefined && siblings.filter((name) => known.has(name)).length * 2 >= siblings.length;
}
