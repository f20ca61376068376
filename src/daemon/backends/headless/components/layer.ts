import type * as lsp from "vscode-languageserver-protocol";
import { RigError } from "../../../../common/errors.ts";
import { toChanges, uriOf } from "../convert.ts";
import type { ServerContext, ServerLink, ServerSpec } from "../server-spec.ts";
import { incomingCalls, outgoingCalls, prepareCalls } from "./calls.ts";
import { fileDiagnostics } from "./diagnostics.ts";
import { ComponentMirror, isComponent } from "./mirror.ts";
import { definitions, hover, outline, uses, workspaceSymbols } from "./navigation.ts";
import { renameEdit } from "./renames.ts";
import type { LayerRequest } from "./request.ts";

type RequestHandlers = Record<string, (request: LayerRequest, params: never) => Promise<unknown>>;

/** An action that would edit generated code is not offered. */
async function actionsOnDisk(
  { mirror, ask }: LayerRequest,
  { textDocument }: lsp.CodeActionParams,
): Promise<lsp.CodeAction[]> {
  const actions = isComponent(textDocument.uri) ? [] : ((await ask<lsp.CodeAction[]>()) ?? []);
  return actions.filter(({ edit }) => !toChanges(edit).some(({ file }) => mirror.isVirtual(uriOf(file))));
}

/** Requests whose answer may lead into a component from any file. */
const ACROSS_FILES: RequestHandlers = {
  "textDocument/definition": definitions,
  "textDocument/typeDefinition": definitions,
  "textDocument/references": uses,
  "textDocument/implementation": uses,
  "textDocument/rename": renameEdit,
  "textDocument/prepareCallHierarchy": prepareCalls,
  "callHierarchy/incomingCalls": incomingCalls,
  "callHierarchy/outgoingCalls": outgoingCalls,
  "textDocument/diagnostic": fileDiagnostics,
  "textDocument/codeAction": actionsOnDisk,
  "workspace/symbol": workspaceSymbols,
};

const OF_A_COMPONENT: RequestHandlers = {
  "textDocument/hover": hover,
  "textDocument/documentSymbol": outline,
  "custom/projectInfo": (request, { textDocument }: lsp.DocumentSymbolParams) =>
    request.ask({ textDocument: { uri: request.mirror.modulesOf(textDocument.uri)[0]?.uri ?? textDocument.uri } }),
};

interface DocumentParams {
  readonly textDocument?: { readonly uri: string; readonly text?: string };
  readonly contentChanges?: readonly { readonly text: string }[];
  readonly changes?: readonly lsp.FileEvent[];
}

/** Stands between rig and a TypeScript server, so that rig sees components and the server sees TypeScript. */
export function withComponents(link: ServerLink, context: ServerContext, spec: ServerSpec): ServerLink {
  const mirror = new ComponentMirror(link, context, spec);
  return {
    notify(method, params) {
      const { textDocument, contentChanges, changes } = params as DocumentParams;
      if (textDocument && isComponent(textDocument.uri))
        return mirror.show(textDocument.uri, textDocument.text ?? contentChanges?.[0]?.text);
      for (const { uri } of changes ?? []) if (isComponent(uri)) mirror.noteChange(uri);
      link.notify(method, params);
    },

    async request<Result>(method: string, params: unknown, signal?: AbortSignal): Promise<Result> {
      if (method !== "initialize") await mirror.update();
      const ofComponent = isComponent((params as DocumentParams | undefined)?.textDocument?.uri ?? "");
      const handler = ACROSS_FILES[method] ?? (ofComponent ? OF_A_COMPONENT[method] : undefined);
      if (ofComponent && !handler) {
        throw new RigError("unsupported", `${method} is not offered for components.`, {
          next: "Use the project's own tools, or open the project in an IDE.",
        });
      }
      if (!handler || (mirror.isEmpty && !ofComponent)) return link.request(method, params, signal);
      const ask: LayerRequest["ask"] = (changed, asked = method) =>
        link.request(asked, { ...(params as object), ...changed }, signal);
      return handler({ mirror, ask }, params as never) as Promise<Result>;
    },
  };
}
