import { Declined } from "../../../../code-tools/inquiry.ts";
import { inTurn, type Probe, probe } from "../../../../code-tools/probe.ts";
import type { OwnEdit, Range } from "../../../../code-tools/provider.ts";
import { comparePositions, firstOf, SourceText, spellings } from "../../../../code-tools/text.ts";
import { RigError } from "../../../../common/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../../../common/json.ts";
import { confirmFresh } from "./freshness.ts";
import type { CodeIde } from "./ide.ts";
import { isMadeFor } from "./problems.ts";
import { confirmSymbol, definition } from "./searches.ts";

const MAX_NAMESAKE_CHECKS = 50;

type Order = [tool: string, input: JsonObject, optional?: JsonObject];

/** Declines only before the edit is sent. After that, a failure is never tried again elsewhere. */
export async function perform(ide: CodeIde, edit: OwnEdit): Promise<void> {
  const order = edit.kind === "rename" ? await renameOrder(ide, edit) : await formatOrder(ide, edit.file);
  if (ide.incomplete.size > 0) throw new Declined();
  const { text, isError } = await ide.send(...order);
  const body = parseJson(text);
  if (!isError && !(isObject(body) && (body.applied === false || body.success === false))) return;
  throw new RigError("backend_error", `${ide.product} did not finish the edit: ${text.slice(0, 1000)}`, {
    ran: "unknown",
    next: "Look at `git diff` before you try again.",
  });
}

async function formatOrder(ide: CodeIde, file: string): Promise<Order> {
  if (!isMadeFor(ide, file)) throw new Declined();
  await confirmFresh(ide, [file]);
  const path = ide.relative(file);
  if (ide.has("reformat_file"))
    return ["reformat_file", ide.has("reformat_file", "files") ? { files: [path] } : { path }];
  return ["ide_reformat_code", { file: path }, { optimizeImports: false, rearrangeCode: false }];
}

async function renameOrder(
  ide: CodeIde,
  { name, newName, ...point }: Extract<OwnEdit, { kind: "rename" }>,
): Promise<Order> {
  await confirmSymbol(ide, point);
  const { file, line, column } = ide.at(point);
  if (ide.has("ide_refactor_rename"))
    return ["ide_refactor_rename", { file, line, column, newName }, { relatedRenamingStrategy: "none" }];
  if (!ide.has("rename_refactoring", "line")) {
    // It takes a file and a name, and would pick any namesake there, such as a parameter.
    const places = firstOf(spellings(name, [point.file], SourceText.of), MAX_NAMESAKE_CHECKS + 1);
    const isOwn = ({ start }: Range): boolean => comparePositions(start, point.position) === 0;
    const isNamesake = ({ place: { range }, definitions: [declared] }: Probe): boolean =>
      (declared?.file === point.file && !isOwn(declared.range)) ||
      (range.start.line === point.position.line && !isOwn(range));
    if (places.length > MAX_NAMESAKE_CHECKS) throw new Declined();
    const { found } = await probe(places, (from) => definition(ide, from), isNamesake, inTurn);
    if (found.length > 0) throw new Declined();
  }
  return ["rename_refactoring", { pathInProject: file, symbolName: name, newName }, { line, column }];
}
