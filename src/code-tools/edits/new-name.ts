import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Spelling } from "../parser/spelling.ts";
import type { Target } from "../resolve.ts";
import { filterPaced } from "../tree/pace.ts";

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
  if (syntax.membersMayBeKeywords && (await inquiry.spellingAt(target, target.name))?.declares?.reach === "member")
    return;
  throw invalid(`${newName} is a keyword in ${syntax.title}.`, "Choose another name.");
}

/** In JSX, a tag that starts with a small letter means an HTML element. */
export async function checkTags(inquiry: Inquiry, places: readonly Spelling[], newName: string): Promise<void> {
  const isCapital = ({ file, range }: Spelling): boolean =>
    !/^[a-z]/.test(inquiry.text(file)?.document.getText(range) ?? "");
  const [tag] = /^[a-z]/.test(newName) ? await filterPaced(places, (each) => each.isTag && isCapital(each)) : [];
  if (!tag) return;
  throw invalid(
    `<${newName}> would be an HTML element in ${inquiry.label(tag.file)}.`,
    "Start a component's name with a capital letter.",
  );
}
