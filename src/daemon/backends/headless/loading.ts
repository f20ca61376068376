import type { CodeSymbol } from "../../../code-tools/provider.ts";
import { type AnySymbol, documentAt, toSymbol } from "./convert.ts";
import type { LanguageServer } from "./server.ts";

/** Opens files, and resolves once the server has read them. */
export async function load(server: LanguageServer, files: readonly string[]): Promise<void> {
  for (const file of files) server.documents.ensureOpen(file);
  // A question about a file is answered only after the file has been parsed.
  if (server.language.opensChanged && server.capabilities.documentSymbolProvider) {
    await Promise.all(files.filter((file) => server.documents.get(file)).map((file) => outlineOf(server, file)));
  }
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
