import type { CodeSymbol } from "../../../code-tools/provider.ts";
import { type AnySymbol, documentAt, toSymbol, uriOf } from "./convert.ts";
import type { LanguageServer } from "./server.ts";

/** Opens files, and resolves once the server has read them. */
export async function load(server: LanguageServer, files: readonly string[]): Promise<void> {
  for (const file of files) server.documents.ensureOpen(file);
  // A question about a file is answered only after the file has been parsed.
  if (server.language.opensChanged && server.capabilities.documentSymbolProvider) {
    await Promise.all(files.filter((file) => server.documents.get(file)).map((file) => outlineOf(server, file)));
  }
}

/** Those of `files` that must be open for the server to have all of them loaded. */
export async function anchorsOf(server: LanguageServer, files: readonly string[]): Promise<readonly string[]> {
  const { documents, language } = server;
  const { projectOf } = language;
  if (!projectOf) return files;
  // Without any open file, each question would load a project and drop it again.
  if (files[0] && documents.files.length === 0) documents.ensureOpen(files[0]);
  const anchors = files.map(async (file) => {
    if (documents.get(file)) return file;
    if (!documents.projects.has(file)) documents.projects.set(file, projectOf(server, uriOf(file)));
    const project = await documents.projects.get(file);
    if (!project) return file;
    if (!documents.anchors.has(project)) documents.anchors.set(project, file);
    return documents.anchors.get(project) as string;
  });
  return [...new Set(await Promise.all(anchors))];
}

export function outlineOf(server: LanguageServer, file: string): Promise<CodeSymbol[]> {
  const { outlines } = server.documents;
  const known = outlines.get(file);
  if (known) return known;
  const outline = server
    .request<AnySymbol[] | null>("textDocument/documentSymbol", documentAt(file))
    .then((symbols) => (symbols ?? []).map((symbol) => toSymbol(symbol, file)));
  outlines.set(file, outline);
  outline.catch(() => outlines.delete(file));
  return outline;
}
