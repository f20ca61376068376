import { setTimeout as sleep } from "node:timers/promises";
import type * as lsp from "vscode-languageserver-protocol";
import { indentationOf } from "../../../code-tools/indentation.ts";
import { extensionOf } from "../../../code-tools/languages/index.ts";
import type { Diagnostic, FileChange, Overlay, Params, Place } from "../../../code-tools/provider.ts";
import { someOf } from "../../../code-tools/render.ts";
import { mapPaced } from "../../../code-tools/tree/pace.ts";
import { abortable } from "../../../common/async.ts";
import { RigError } from "../../../common/errors.ts";
import { documentAt, toChanges, toDiagnostic, uriOf } from "./convert.ts";
import { load } from "./loading.ts";
import type { ServerLookup } from "./lookup.ts";
import type { LanguageServer } from "./server.ts";
import type { ReviewResult, ServerSpec } from "./server-spec.ts";

/** A server that only publishes may follow a quick first pass with a full one. */
const SECOND_PASS_MS = 1000;
const MAX_PUBLISH_WAIT_MS = 30_000;
const FIRST_PUBLISH_WAIT_MS = 5000;

export async function diagnostics(lookup: ServerLookup, files: readonly string[]): Promise<Diagnostic[]> {
  const { server } = lookup;
  const { spec } = server;
  const caveat = spec.caveat?.(server.context);
  if (caveat) lookup.incomplete.push(caveat);
  if (!spec.check && !pulls(server) && mayLag(spec))
    lookup.incomplete.push(`${server.name} does not say when it has finished checking.`);
  const found: Diagnostic[][] = [];
  const failed = new Map<string, string>();
  const inFile = (file: string): Promise<Diagnostic[]> =>
    diagnosticsOf(lookup, file).then(
      (list) => mapPaced(list, (each) => toDiagnostic(file, each)),
      (error) => {
        if (!(error instanceof RigError) || error.code !== "backend_error") throw error;
        failed.set(file, error.message);
        return [];
      },
    );
  // A batch at a time, since a server holds all that it knows of each open file.
  for (let from = 0; from < files.length; from += spec.maxOpen) {
    const batch = files.slice(from, from + spec.maxOpen);
    if (from > 0) for (const file of files.slice(from - spec.maxOpen, from)) server.documents.release(file);
    await lookup.reach(batch);
    if (!spec.check) found.push((await mapPaced(batch, inFile)).flat());
  }
  await lookup.noteUnbuilt(files);
  const { diagnostics: reviewed, unchecked } = await review(lookup, found.flat(), [...failed.keys()]);
  const labels = unchecked.map((file) => lookup.workspace.label(file));
  if (unchecked[0]) lookup.incomplete.push(`${someOf(labels)} could not be checked. ${failed.get(unchecked[0])}`);
  return spec.check ? compile(lookup, files) : reviewed;
}

async function review(lookup: ServerLookup, found: Diagnostic[], refused: string[]): Promise<ReviewResult> {
  const { spec, documents } = lookup.server;
  if (!spec.review) return { diagnostics: found, unchecked: refused };
  const tryText = async (file: string, text: string): Promise<lsp.Diagnostic[]> => {
    documents.scratch.set(file, text);
    try {
      documents.ensureOpen(file);
      const result = await diagnosticsOf(lookup, file);
      // A server keeps a closed file's symbols.
      documents.scratch.set(file, "");
      documents.reload(file);
      await diagnosticsOf(lookup, file);
      return result;
    } finally {
      documents.scratch.delete(file);
      documents.close(file);
    }
  };
  const { handle: server, signal, workspace } = lookup;
  return spec.review({
    found,
    refused,
    overlay: documents.overlay,
    all: workspace.tree.files,
    server,
    signal,
    tryText,
  });
}

/** As `diagnostics`, for an answer that stands by itself. Two that are compared need only come from the same checker. */
export async function verdict(lookup: ServerLookup, files: readonly string[]): Promise<Diagnostic[]> {
  const found = await diagnostics(lookup, files);
  lookup.incomplete.push(...((await lookup.server.companion?.doubts(files, found)) ?? []));
  return found;
}

export async function diagnosticsWith(
  lookup: ServerLookup,
  files: readonly string[],
  all: Overlay,
): Promise<Diagnostic[]> {
  const { spec, documents } = lookup.server;
  if (spec.check) return compile(lookup, files, all);
  const overlay = Object.fromEntries(
    Object.entries(all).filter(([file]) => spec.syntax.extensions.includes(extensionOf(file))),
  );
  const check = async (): Promise<Diagnostic[]> => {
    documents.show(overlay);
    await lookup.open(Object.keys(overlay));
    await requireChecker(lookup, files);
    return diagnostics(lookup, files);
  };
  try {
    return await abortable(check(), lookup.signal);
  } finally {
    documents.show({});
    // Until it has read the disk's texts again, the next question could be answered from the overlay.
    const reopened = Object.keys(overlay).filter((file) => documents.get(file));
    if (!lookup.signal.aborted) await load(lookup.server, reopened, lookup.signal);
  }
}

/** Nothing in LSP says whether a server publishes at all, and each round of a proof would wait for it in vain. */
async function requireChecker(lookup: ServerLookup, files: readonly string[]): Promise<void> {
  const { server } = lookup;
  if (pulls(server) || !mayLag(server.spec)) return;
  await lookup.open(files.slice(0, 1));
  if (await server.until(() => server.hasPublished, FIRST_PUBLISH_WAIT_MS)) return;
  throw new RigError("unsupported", `${server.name} has reported no diagnostics.`, {
    next: "Run the project's own compiler.",
  });
}

async function compile(lookup: ServerLookup, files: readonly string[], overlay?: Overlay): Promise<Diagnostic[]> {
  const { server, signal, workspace } = lookup;
  const checked = await server.spec.check?.({ files, overlay, all: workspace.tree.files }, server, signal);
  lookup.incomplete.push(...(checked?.incomplete ?? []));
  return checked?.diagnostics ?? [];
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
