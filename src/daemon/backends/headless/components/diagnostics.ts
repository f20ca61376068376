import type * as lsp from "vscode-languageserver-protocol";
import { eachPaced, filterPaced } from "../../../../code-tools/tree/pace.ts";
import { RigError } from "../../../../common/errors.ts";
import { fileOf } from "../convert.ts";
import { installed } from "./generators/project.ts";
import { isComponent } from "./mirror.ts";
import { rangeIn } from "./module.ts";
import type { LayerRequest } from "./request.ts";
import type { SpanMapping } from "./translation.ts";

const UNRESOLVED_IN_PACKAGE = /^Cannot find module '(?<path>(?<name>(?:@[\w.-]+\/)?\w[\w.-]*)\/[^']+)'/;

export async function fileDiagnostics(
  request: LayerRequest,
  params: lsp.DocumentDiagnosticParams,
): Promise<lsp.FullDocumentDiagnosticReport> {
  const { uri } = params.textDocument;
  const report = await (isComponent(uri)
    ? componentDiagnostics(request, params)
    : request.ask<lsp.FullDocumentDiagnosticReport>());
  // A library's components are not translated, so the server cannot find them.
  const isLibraryComponent = ({ message }: lsp.Diagnostic): unknown => {
    const { path = "", name = "" } = UNRESOLVED_IN_PACKAGE.exec(String(message))?.groups ?? {};
    return isComponent(path) && installed(name, fileOf(uri), request.mirror.read);
  };
  return { kind: "full", items: await filterPaced(report?.items ?? [], (item) => !isLibraryComponent(item)) };
}

async function componentDiagnostics(
  request: LayerRequest,
  { textDocument }: lsp.DocumentDiagnosticParams,
): Promise<lsp.FullDocumentDiagnosticReport> {
  const modules = request.mirror.modulesOf(textDocument.uri);
  if (!modules[0]) return { kind: "full", items: [] };
  const { source, translation } = modules[0];
  if (translation.whyUnchecked)
    throw new RigError("backend_error", translation.whyUnchecked, { next: "Run the project's own checker." });
  // What was generated from broken markup has errors that are not the component's.
  const broken = translation.syntaxErrors.map(({ span, message }) => ({ range: rangeIn(source, span), message }));
  if (broken.length > 0) return { kind: "full", items: broken };
  const items = new Map<string, lsp.Diagnostic>();
  for (const module of modules) {
    const report = await request.ask<lsp.FullDocumentDiagnosticReport>({ textDocument: { uri: module.uri } });
    await eachPaced(report?.items ?? [], ({ range, severity, code, message }) => {
      const fits = ({ reports, ignoredCodes }: SpanMapping): boolean =>
        reports && !ignoredCodes?.includes(Number(code));
      const span = module.loose(range, fits) ?? module.wrapped(range, fits);
      if (span) items.set(JSON.stringify([span, message]), { range: rangeIn(source, span), severity, code, message });
    });
  }
  return { kind: "full", items: [...items.values()] };
}
