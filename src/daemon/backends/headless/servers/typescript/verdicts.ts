import type * as lsp from "vscode-languageserver-protocol";
import { someOf } from "../../../../../code-tools/render.ts";
import { isInside, selfAndAncestors } from "../../../../../common/paths.ts";
import type { Compiler, ProjectView } from "./protocol.ts";

const LAST_SYNTAX_CODE = 1199;
/** An import of a name that its module lacks, and a wrong number of arguments. */
const SAME_IN_DENO = [2305, 2459, 2554, 2555, 2614, 2724];
const OUTSIDE_ROOT_DIR = 6059;
const NOT_IN_FILE_LIST = 6307;

function nearest<Value>(byFolder: Record<string, Value>, file: string): Value | undefined {
  for (const folder of selfAndAncestors(file)) if (byFolder[folder]) return byFolder[folder];
  return undefined;
}

export const compilerFor = (view: ProjectView, file: string): Compiler =>
  nearest(view.compilers, file) ?? { kind: "bundled" };

/** Whether the project's compiler, reading the project as it is on the disk, could give this finding. */
export function mayShare(view: ProjectView, file: string, { code, message }: lsp.Diagnostic): boolean {
  const { kind } = compilerFor(view, file);
  if (kind === "deno") return Number(code) <= LAST_SYNTAX_CODE || SAME_IN_DENO.includes(Number(code));
  // TypeScript 6 changed the default of `rootDir`.
  if (code === OUTSIDE_ROOT_DIR && (kind === "missing" || kind === "untrusted")) return false;
  if (code !== OUTSIDE_ROOT_DIR && code !== NOT_IN_FILE_LIST) return true;
  // A sibling's source stands in for its built files, of which neither is asked.
  const imported = /'(.+?)'/.exec(String(message))?.[1] ?? "";
  return !view.linked.some((folder) => isInside(imported, folder) && !isInside(file, folder));
}

export function checkerName(compiler: Compiler): string {
  if (compiler.kind === "bundled") return "tsc";
  if (compiler.kind === "own") return `the project's tsc ${compiler.version}`;
  return `tsc 7 in place of ${compiler.kind === "deno" ? "Deno" : `the project's ${compiler.version}`}`;
}

/** Why the errors in these files may be none once all is installed. */
export function lackingFor(view: ProjectView, files: Iterable<string>): string[] {
  const names = new Set([...files].flatMap((file) => nearest(view.uninstalled, file) ?? []));
  return names.size > 0 ? [`Errors may come from dependencies that are not installed: ${someOf([...names])}.`] : [];
}

/** Why what was found in a file may not be the project's own verdict. */
export function doubtsAbout(view: ProjectView, root: string, file: string, hasErrors: boolean): string[] {
  const compiler = compilerFor(view, file);
  if (compiler.kind === "deno")
    return [
      "This is a Deno project, so only syntax, imported names and argument counts were checked. Run `deno check`.",
    ];
  if (!hasErrors || compiler.kind === "bundled" || compiler.kind === "own") return [];
  const cause =
    compiler.kind === "missing"
      ? "is not installed in the project"
      : `runs only in a trusted folder (\`rigctl trust ${root}\`)`;
  return [`These errors are TypeScript 7's, and unconfirmed: the project's TypeScript ${compiler.version} ${cause}.`];
}
