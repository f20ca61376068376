import { randomUUID } from "node:crypto";
import { basename, extname } from "node:path";
import type { Diagnostic } from "../../../../code-tools/provider.ts";
import { SourceText } from "../../../../code-tools/text.ts";
import { eachPaced, groupPaced } from "../../../../code-tools/tree/pace.ts";
import { fileOf, toDiagnostic } from "../convert.ts";
import type { ReviewRequest, ReviewResult } from "../server-spec.ts";
import { HEADER, SOURCE } from "./cpp-database.ts";

const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*["<](?:\.\.?\/)*([^">\n]+)/gm;
const INCLUDED_ERROR = /^In included file: /;
const MAX_INCLUDERS = 2;

interface Include {
  readonly file: string;
  readonly line: number;
  /** The end of the included file's path. */
  readonly path: string;
}

const isError = ({ severity }: Diagnostic): boolean => severity === "error";

/**
 * clangd compiles a header by itself, where it may lack what its includers declare first. So a header's errors count
 * only if it has one in a source that includes it.
 */
export async function reviewHeaders(request: ReviewRequest): Promise<ReviewResult> {
  const byFile = await groupPaced(request.found, ({ file }) => file);
  const doubted = [...byFile].filter(([file, found]) => HEADER.test(file) && found.some(isError));
  const includes = doubted.length > 0 ? await includesOf(request) : new Map<string, Include[]>();
  for (const [header, alone] of doubted) {
    const sources = includersOf(header, includes);
    if (sources.length === 0) continue;
    const built: Diagnostic[] = [];
    for (const source of sources) if (built.length === 0) built.push(...(await errorsThrough(source, request)));
    // Only the first error behind each #include is told. If it is the header's first too, so are the others.
    const first = alone.find(isError);
    const agrees = built.some(({ file, range }) => file === header && range.start.line === first?.range.start.line);
    if (!agrees) byFile.set(header, built);
  }
  return { diagnostics: [...byFile.values()].flat(), unchecked: [...request.refused] };
}

const textOf = (file: string, { overlay, server }: ReviewRequest): SourceText =>
  new SourceText(overlay[file] ?? SourceText.of(file, server.context.read)?.text ?? "");

/** By the included file's name. */
async function includesOf(request: ReviewRequest): Promise<Map<string, Include[]>> {
  const includes: Include[] = [];
  await eachPaced(request.all, (file) => {
    if (!SOURCE.test(file) && !HEADER.test(file)) return;
    const { text, document } = textOf(file, request);
    for (const { index, 1: path = "" } of text.matchAll(INCLUDE))
      includes.push({ file, path, line: document.positionAt(index).line });
  });
  return groupPaced(includes, ({ path }) => basename(path));
}

/** The nearest lines of sources that lead to a header. */
function includersOf(header: string, includes: ReadonlyMap<string, Include[]>): Include[] {
  const sources: Include[] = [];
  const reached = new Set([header]);
  for (const file of reached) {
    for (const include of includes.get(basename(file)) ?? []) {
      if (!file.endsWith(`/${include.path}`)) continue;
      if (!SOURCE.test(include.file)) reached.add(include.file);
      else if (sources.push(include) === MAX_INCLUDERS) return sources;
    }
  }
  return sources;
}

/** The first error behind a source's #include. */
async function errorsThrough({ file, line }: Include, request: ReviewRequest): Promise<Diagnostic[]> {
  const { text } = textOf(file, request);
  // clangd skips the functions' bodies in headers that come before any declaration. It picks flags by a file's name.
  const found = await request.tryText(`${file}.${randomUUID()}${extname(file)}`, `typedef int rig_first;\n${text}`);
  return found.flatMap((each) => {
    const origin = each.relatedInformation?.find(({ message }) => /^error occurred here/i.test(message))?.location;
    if (!origin || each.range.start.line !== line + 1) return [];
    const message = String(each.message).replace(INCLUDED_ERROR, "");
    return [toDiagnostic(fileOf(origin.uri), { ...each, range: origin.range, message })];
  });
}
