import type { CodeProvider } from "../../code-tools/provider.ts";
import type { Workspace } from "../../code-tools/workspace.ts";
import type { Backend } from "./backend.ts";
import type { ProjectToolContext } from "./tool.ts";

/** A backend that can answer the code tools. */
export interface CodeBackend extends Backend {
  /** A provider for this one call. Making it must be quick, since it may never be asked. */
  codeProvider(context: ProjectToolContext, workspace: Workspace): CodeProvider;
}

export function offersCode(backend: Backend): backend is CodeBackend {
  return "codeProvider" in backend;
}
