import { setTimeout as sleep } from "node:timers/promises";
import type * as lsp from "vscode-languageserver-protocol";
import { indentationOf } from "../../../code-tools/indentation.ts";
import type { Diagnostic, FileChange, Params, Place } from "../../../code-tools/provider.ts";
import { mapPaced } from "../../../code-tools/tree/pace.ts";
import { RigError } from "../../../common/errors.ts";
import { documentAt, toChanges, toDiagnostic, uriOf } from "./convert.ts";
import type { ServerLookup } from "./lookup.ts";
import type { LanguageServer } from "./server.ts";
import type { ServerSpec } from "./server-spec.ts";

/** A server that only publishes may follow a quick first pass with a full one. */
const SECOND_PASS_MS = 1000;
const MAX_PUBLISH_WAIT_MS = 30_000;

export async function diagnostics(lookup: ServerLookup, files: readonly string[]): Promise<Diagnostic[]> {
  const { server, signal } = lookup;
  const { spec } = server;
  const caveat = spec.caveat?.(server.context);
  if (caveat) lookup.incomplete.push(caveat);
  await lookup.open(files);
  await lookup.noteUnbuilt(files);
  if (spec.check) {
    const checked = await spec.check(files, server, signal);
    lookup.incomplete.push(...checked.incomplete);
    return checked.diagnostics;
  }
  if (!pulls(server) && mayLag(spec))
    lookup.incomplete.push(`${server.name} does not say when it has finished checking.`);
  const lists = await mapPaced(files, async (file) =>
    (await diagnosticsOf(lookup, file)).map((each) => toDiagnostic(file, each)),
  );
  return lists.flat();
}

const pulls = ({ spec, capabilities }: LanguageServer): boolean =>
  spec.pullsDiagnostics ?? Boolean(capabilities.diagnosticProvider);

/** Whether what it publishes may be for an earlier state of the project, or only a first pass. */
const mayLag = ({ closesOnChange, publishNow }: ServerSpec): boolean => !closesOnChange && !publishNow;

async function diagnosticsOf(lookup: ServerLookup, file: string): Promise<lsp.Diagnostic[]> {
  const { server } = lookup;
  const { documents, spec } = server;
  if (pulls(server)) {
    const report = await lookup.request<lsp.FullDocumentDiagnosticReport | null>(
      "textDocument/diagnostic",
      documentAt(file),
    );
    return report?.items ?? [];
  }
  const published = (): lsp.Diagnostic[] | undefined => documents.get(file)?.published;
  if (mayLag(spec)) documents.reload(file, { always: true });
  await spec.publishNow?.(lookup.handle, uriOf(file));
  if (!(await server.until(() => published() !== undefined, Math.min(server.waitMs(), MAX_PUBLISH_WAIT_MS)))) {
    lookup.incomplete.push(`${server.name} did not report on ${lookup.workspace.label(file)} in time.`);
  } else if (mayLag(spec)) await sleep(SECOND_PASS_MS);
  return published() ?? [];
}

/** Those that rig can carry out. */
export async function codeActions(lookup: ServerLookup, { file, range }: Place): Promise<lsp.CodeAction[]> {
  await lookup.open([file]);
  const { line } = range.start;
  const here = (await diagnosticsOf(lookup, file)).filter(
    (each) => each.range.start.line <= line && line <= each.range.end.line,
  );
  const ask = async (
    where: lsp.Range,
    diagnostics: lsp.Diagnostic[],
    only?: string[],
  ): Promise<(lsp.CodeAction | lsp.Command)[]> =>
    (await lookup.request("textDocument/codeAction", {
      ...documentAt(file),
      range: where,
      context: { diagnostics, only },
    })) ?? [];
  // Some fixes come only for the very range of their diagnostic, and some whole-file actions only when asked for.
  const offers = await Promise.all([
    ...(await mapPaced(here, (each) => ask(each.range, [each]))),
    ask(range, here),
    ask(range, [], ["source"]),
  ]);
  const actions = offers
    .flat()
    .map((each) =>
      typeof each.command === "string" ? { title: each.title, command: each as lsp.Command } : (each as lsp.CodeAction),
    );
  return actions.filter(
    ({ disabled, edit, command }) =>
      !disabled && (edit || !command || lookup.server.spec.editingCommands?.test(command.command)),
  );
}

export async function codeActionChanges(
  lookup: ServerLookup,
  { title, ...place }: Params<"codeActionChanges">,
): Promise<FileChange[]> {
  const { server } = lookup;
  const offered = (await codeActions(lookup, place)).find((each) => each.title === title);
  const action =
    offered?.data && !offered.edit ? await lookup.request<lsp.CodeAction>("codeAction/resolve", offered) : offered;
  if (action?.edit) return toChanges(action.edit);
  if (!action?.command || !server.spec.editingCommands?.test(action.command.command)) {
    throw new RigError("unsupported", `${server.name} gave no edit for "${title}".`, {
      next: "Make this change by hand.",
    });
  }
  const { command } = action;
  // Nothing says which command an edit is for, and a cancelled one may still send its own.
  return server.oneCommandAtATime(async () => {
    const changes: FileChange[] = [];
    const stop = server.editsAsked.on((edit) => changes.push(...toChanges(edit)));
    await lookup.request("workspace/executeCommand", command).finally(stop);
    return changes;
  });
}

export async function format(lookup: ServerLookup, file: string): Promise<FileChange[]> {
  const { server } = lookup;
  await lookup.open([file]);
  const options = indentationOf(server.documents.get(file)?.text ?? "");
  const edits = await lookup.request<lsp.TextEdit[] | null>("textDocument/formatting", {
    ...documentAt(file),
    options,
  });
  return [{ kind: "edit", file, edits: edits ?? [] }];
}
