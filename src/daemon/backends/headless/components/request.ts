import type * as lsp from "vscode-languageserver-protocol";
import { eachPaced } from "../../../../code-tools/tree/pace.ts";
import { type ComponentMirror, isComponent } from "./mirror.ts";
import { rangeIn } from "./module.ts";

/** One of rig's requests, and the means to answer it. */
export interface LayerRequest {
  readonly mirror: ComponentMirror;
  /** Sends the request to the server, with these parameters, or this method, in place of its own. */
  ask<Result>(changed?: object, method?: string): Promise<Result | null>;
}

/** Where the server must be asked for a position of any file. */
export function startsOf(
  { mirror }: LayerRequest,
  { textDocument, position }: lsp.TextDocumentPositionParams,
): lsp.TextDocumentPositionParams[] {
  if (!isComponent(textDocument.uri)) return [{ textDocument, position }];
  return mirror
    .modulesOf(textDocument.uri)
    .flatMap((module) =>
      module.positionsOf(position).map((each) => ({ textDocument: { uri: module.uri }, position: each })),
    );
}

/** A server's location as rig should see it. Code that only a generator wrote has none. */
export function located({ mirror }: LayerRequest, { uri, range }: lsp.Location): lsp.Location | undefined {
  const module = mirror.moduleAt(uri);
  if (!module) return mirror.isVirtual(uri) ? undefined : { uri, range };
  const span = module.exact(range);
  return span && { uri: module.source.uri, range: rangeIn(module.source, span) };
}

export const keyOf = (uri: string, { line, character }: lsp.Position): string => `${uri}:${line}:${character}`;

/** What `find` gives at each start, and at each name that is linked to something found. */
export async function acrossLinks<Start extends lsp.TextDocumentPositionParams, Found extends lsp.Location>(
  { mirror }: LayerRequest,
  starts: readonly Start[],
  find: (start: Start) => Promise<readonly Found[]>,
  carry: (start: Start, from: string, to: string) => Start = (start) => start,
): Promise<Found[]> {
  const pending = [...starts];
  const asked = new Set<string>();
  const all: Found[] = [];
  for (const start of pending) {
    await eachPaced(await find(start), (found) => {
      all.push(found);
      const module = mirror.moduleAt(found.uri);
      for (const range of module?.linkedTo(found.range) ?? []) {
        if (!module || asked.has(keyOf(found.uri, range.start))) continue;
        asked.add(keyOf(found.uri, range.start));
        const next = carry(start, module.generated.getText(found.range), module.generated.getText(range));
        pending.push({ ...next, textDocument: { uri: found.uri }, position: range.start });
      }
    });
  }
  return all;
}
