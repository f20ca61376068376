import type * as lsp from "vscode-languageserver-protocol";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Place } from "../../../../code-tools/provider.ts";
import { hyphenate } from "../../../../code-tools/text.ts";
import { eachPaced, groupPaced } from "../../../../code-tools/tree/pace.ts";
import { RigError } from "../../../../common/errors.ts";
import { fileOf, type Locations, toChanges, toPlaces, uriOf } from "../convert.ts";
import { isSameSpan, type MappedModule, rangeIn, spanIn } from "./module.ts";
import { acrossLinks, keyOf, type LayerRequest, startsOf } from "./request.ts";
import type { Shorthand, Span } from "./translation.ts";

type Edit = lsp.Location & lsp.TextEdit;

const camelize = (name: string): string => name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
const capitalize = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);

/** The new name in the manner in which the template wrote the old one, if there is such a way. */
function respelled(written: string, old: string, newName: string): string | undefined {
  if (written === old) return newName;
  const read = [camelize, (name: string) => capitalize(camelize(name))].find((each) => each(written) === old);
  if (!read) return undefined;
  // A tag of one small word could be an HTML element.
  const spelling =
    read(hyphenate(newName)) === newName && hyphenate(newName).includes("-") ? hyphenate(newName) : newName;
  return written.startsWith("v-") === spelling.startsWith("v-") ? spelling : undefined;
}

/** A shorthand whose key or value was renamed. */
function writtenOut(
  module: MappedModule,
  { name, whole, open, close }: Shorthand,
  edits: readonly Edit[],
): lsp.TextEdit {
  const { source, generated } = module;
  const written = source.getText().slice(...name);
  let [key, value] = [written, camelize(written)];
  for (const { range, newText } of edits) {
    const end = spanIn(generated, range)[1];
    const [newKey = "", newValue] = newText.split(": ");
    if (newValue)
      [key, value] = [newKey === camelize(written) ? key : newKey, newValue === camelize(written) ? value : newValue];
    else if (!/^["']?[:=]/.test(generated.getText().slice(end, end + 2))) value = newText;
    else key = respelled(written, generated.getText(range), newText) ?? newText;
  }
  if (camelize(key) === value) return { range: rangeIn(source, name), newText: key };
  // Modifiers stay with the key: `:name.prop`, `style:color|important`.
  const modifiers =
    open === ": " ? "" : (/^(?:[.|]\w+)*/.exec(source.getText().slice(whole[1], whole[1] + 100))?.[0] ?? "");
  return {
    range: rangeIn(source, [whole[0], whole[1] + modifiers.length]),
    newText: key + modifiers + open + value + close,
  };
}

/** The one edit of the component for all that were made to what `span` became. */
function editAt(module: MappedModule, span: Span, edits: readonly Edit[]): lsp.TextEdit {
  const { source, generated, translation } = module;
  const shorthand = translation.shorthands.find(({ name }) => isSameSpan(name, span));
  if (shorthand) return writtenOut(module, shorthand, edits);
  const range = rangeIn(source, span);
  const written = source.getText(range);
  const [newText] = edits.flatMap((edit) => respelled(written, generated.getText(edit.range), edit.newText) ?? []);
  if (newText !== undefined) return { range, newText };
  throw refusal(module, span, "cannot take the new name", "Choose another name, or write that place out in full");
}

function refusal({ source }: MappedModule, span: Span, cause: string, cure: string): RigError {
  const place = `${fileOf(source.uri)}:${source.positionAt(span[0]).line + 1}`;
  const written = source.getText().slice(...span);
  return new RigError("unsupported", `"${written.slice(0, 60)}" at ${place} ${cause}.`, {
    next: `${cure}, and call again.`,
  });
}

/** No search for the name finds it in kebab-case, so each such place must be renamed or be known to mean another. */
async function refuseUnresolved(
  request: LayerRequest,
  name: string,
  renamed: ReadonlyMap<string, readonly Edit[]>,
): Promise<void> {
  await eachPaced(request.mirror.all, async (module) => {
    for (const span of module.respellingsOf(name)) {
      if (renamed.has(spanKey(module, span))) continue;
      const ask = (position: lsp.Position): Promise<Locations> =>
        request.ask({ textDocument: { uri: module.uri }, position }, "textDocument/definition");
      const found = await Promise.all(module.positionsOf(module.source.positionAt(span[0])).map(ask));
      const places = (await Promise.all(found.map(toPlaces))).flat();
      const isAnother = ({ file, range }: Place): boolean => {
        const key = editKey(request, { uri: uriOf(file), range });
        // A shorthand property that is written out keeps its key.
        const keepsName = (renamed.get(key) ?? []).every(({ newText }) => newText.startsWith(`${name}: `));
        return key !== spanKey(module, span) && keepsName;
      };
      if (!places.some(isAnother)) throw refusal(module, span, `may mean ${name}`, `Write it as ${name} there`);
    }
  });
}

const spanKey = (module: MappedModule, span: Span | undefined): string => `${module.uri} ${span}`;

/** The same for all that one place of a component became. */
function editKey({ mirror }: LayerRequest, { uri, range }: lsp.Location): string {
  const module = mirror.moduleAt(uri);
  return module ? spanKey(module, module.exact(range)) : keyOf(uri, range.start);
}

function oldNameIn({ mirror }: LayerRequest, [edit]: readonly Edit[]): string | undefined {
  if (!edit) return undefined;
  const text =
    mirror.moduleAt(edit.uri)?.generated ?? TextDocument.create(edit.uri, "", 0, mirror.read(fileOf(edit.uri)) ?? "");
  return text.getText(edit.range);
}

/** `$store` is the value of `store`. */
function carried(start: lsp.RenameParams, from: string, to: string): lsp.RenameParams {
  if (to === `$${from}`) return { ...start, newName: `$${start.newName}` };
  return from === `$${to}` ? { ...start, newName: start.newName.replace(/^\$/, "") } : start;
}

export async function renameEdit(request: LayerRequest, params: lsp.RenameParams): Promise<lsp.WorkspaceEdit> {
  const { mirror } = request;
  const editsFrom = async (start: lsp.RenameParams): Promise<Edit[]> =>
    toChanges(await request.ask<lsp.WorkspaceEdit>(start)).flatMap((change) => {
      const uri = uriOf(change.file);
      if (change.kind === "edit") return change.edits.map((edit) => ({ ...edit, uri }));
      throw new RigError("unsupported", "This rename would move a file.", { next: "Move it by hand." });
    });
  const starts = startsOf(request, params).map((start) => ({ ...start, newName: params.newName }));
  const all = await acrossLinks(request, starts, editsFrom, carried);
  const places = await groupPaced(all, (edit) => editKey(request, edit));
  const name = oldNameIn(request, all);
  if (name) await refuseUnresolved(request, name, places);
  const changes: Record<string, lsp.TextEdit[]> = {};
  const add = (uri: string, edit: lsp.TextEdit): void => {
    changes[uri] ??= [];
    changes[uri].push(edit);
  };
  await eachPaced(places.values(), (edits) => {
    const { uri, range, newText } = edits[0] as Edit;
    const module = mirror.moduleAt(uri);
    const span = module?.exact(range);
    // What only the generator wrote follows by itself when it runs again.
    if (module && span) add(module.source.uri, editAt(module, span, edits));
    else if (!mirror.isVirtual(uri)) add(uri, { range, newText });
  });
  return { changes };
}
