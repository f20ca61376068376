import type { CodeSymbol } from "../../../code-tools/provider.ts";
import { eachPaced, mapPaced } from "../../../code-tools/tree/pace.ts";
import { type AnySymbol, documentAt, toOutline, uriOf } from "./convert.ts";
import type { LanguageServer } from "./server.ts";

/** Opens files, and resolves once the server has read them. */
export async function load(server: LanguageServer, files: readonly string[], signal?: AbortSignal): Promise<void> {
  await eachPaced(files, (file) => server.documents.ensureOpen(file));
  // A question about a file is answered only after the file has been parsed.
  if (server.spec.opensChanged && server.capabilities.documentSymbolProvider) {
    await mapPaced(files, (file) => server.documents.get(file) && outlineOf(server, file, signal));
  }
}

/** Those of `files` that must be open for the server to have all of them loaded. */
export async function anchorsOf(server: LanguageServer, files: readonly string[]): Promise<readonly string[]> {
  const { documents, spec } = server;
  const { projectOf } = spec;
  if (!projectOf) return files;
  // Without any open file, each question would load a project and drop it again.
  if (files[0] && documents.files.length === 0) documents.ensureOpen(files[0]);
  const anchors = await mapPaced(files, async (file) => {
    if (documents.get(file)) return file;
    if (!documents.projects.has(file)) documents.projects.set(file, projectOf(server, uriOf(file)));
    const project = await documents.projects.get(file);
    if (!project) return file;
    if (!documents.anchors.has(project)) documents.anchors.set(project, file);
    return documents.anchors.get(project) as string;
  });
  return [...new Set(anchors)];
}

export function outlineOf(server: LanguageServer, file: string, signal?: AbortSignal): Promise<CodeSymbol[]> {
  const { outlines } = server.documents;
  const known = outlines.get(file);
  // The call that asked first may be cancelled, and this one then asks for itself.
  if (known) return known.catch(() => outlineOf(server, file, signal));
  const outline = server
    .request<AnySymbol[] | null>("textDocument/documentSymbol", documentAt(file), signal)
    .then((symbols) => toOutline(symbols ?? [], file));
  outlines.set(file, outline);
  outline.catch(() => outlines.delete(file));
  return outline;
}
