import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Place } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { declarationsIn } from "../symbols.ts";
import { contains } from "../text.ts";
import { eachPaced } from "../tree/pace.ts";

const IDENTIFIER = String.raw`^(r#|[#@])?[\p{ID_Start}_$][\p{ID_Continue}$]*[?!']?$`;

const invalid = (message: string, next: string): RigError => new RigError("invalid_arguments", message, { next });

/** Throws for what is a name in no language. */
export function checkIdentifier(newName: string): void {
  if (new RegExp(IDENTIFIER, "u").test(newName)) return;
  throw invalid(`${JSON.stringify(newName)} is not an identifier.`, "Pass the new name alone, without its container.");
}

/** Throws unless the symbol's language lets it have this name. */
export async function checkNewName(inquiry: Inquiry, target: Target, newName: string): Promise<void> {
  const syntax = inquiry.workspace.syntaxOf(target.file);
  if (!syntax || target.name === newName) return;
  const { privatePrefix: prefix } = syntax;
  const isPrivate = (name: string): boolean => prefix !== undefined && name.startsWith(prefix);
  if (syntax.name?.test(newName) === false || isPrivate(newName) !== isPrivate(target.name)) {
    throw invalid(
      `${target.name} cannot be named ${newName}.`,
      isPrivate(target.name)
        ? `Start the new name with ${prefix} too, so that it stays private.`
        : "Use only letters, digits and _.",
    );
  }
  if (!syntax.keywords?.split(/\s+/).includes(newName)) return;
  if (syntax.membersMayBeKeywords && (await isMember(inquiry, target))) return;
  throw invalid(`${newName} is a keyword in ${syntax.title}.`, "Choose another name.");
}

async function isMember(inquiry: Inquiry, { at: { file, position } }: Target): Promise<boolean> {
  const declarations = await declarationsIn(await inquiry.outline(file));
  return declarations.some(
    ({ kind, range }) => (kind === "method" || kind === "property") && contains(range, position),
  );
}

/** Throws if one of the places would mean something else with the new name. */
export function checkPlaces(inquiry: Inquiry, places: Iterable<Place>, newName: string): Promise<void> {
  return eachPaced(places, ({ file, range }) => {
    const text = inquiry.text(file);
    const objection = text && inquiry.workspace.syntaxOf(file)?.objectionTo?.(newName, { file, text, range });
    if (objection) throw invalid(`${objection.message} in ${inquiry.label(file)}.`, objection.next);
  });
}
