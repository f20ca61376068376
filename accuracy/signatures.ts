import { relative, resolve } from "node:path";
import type { Declaration } from "./draws.ts";
import { GRAMMARS } from "./grammars.ts";
import type { Workspace } from "./workspace.ts";

export interface SignatureResult {
  /** Each is the `file:line` at which a statement with an error begins. */
  expected: string[];
  missed: string[];
  invented: string[];
  /** Reported in a package that the compiler may have skipped, so neither confirmed nor invented. */
  unreached: string[];
  /** The call itself failed. */
  failed: boolean;
  answer: string;
  judge: string;
}

const RIG_ERROR = /^(?<file>\S+?):(?<line>\d+):\d+: error\b/gm;
/** tsc's form, that of gcc, javac and cargo, and Go's, which has no word for it. */
const COMPILER_ERROR =
  /^(?<file>[^\s:(]+)[:(](?<line>\d+)(?:[:,]\d+\)?)?: (?:(?:fatal )?error\b|(?<=\.go:\d+:\d+: )(?!too many errors))/gm;
const HOLDS_STATEMENTS =
  /^(program|source_file|translation_unit|compound_statement|preproc_\w+)$|(block|body)$|(statement|declaration)_list$/;

/** Compilers disagree on which line of a long call is at fault, so errors are compared by statement. */
function statementOf(workspace: Workspace, file: string, line: number): string {
  if (!workspace.has(file)) return `${file}:${line}`;
  const text = workspace.read(file);
  const column = Math.max(0, text.split("\n")[line - 1]?.search(/\S/) ?? 0);
  return workspace.reader.parse(file, text, (root) => {
    let node = root.descendantForPosition({ row: line - 1, column });
    // A closing brace is in a block too, but is no statement of it.
    while (node?.parent && !(node.isNamed && HOLDS_STATEMENTS.test(node.parent.type))) node = node.parent;
    return `${file}:${node?.parent ? node.startPosition.row + 1 : line}`;
  });
}

function errorsIn(workspace: Workspace, output: string, pattern: RegExp): string[] {
  const { root } = workspace;
  const places = [...output.matchAll(pattern)].map(({ groups: { file = "", line } = {} }) =>
    statementOf(workspace, relative(root, resolve(root, file)), Number(line)),
  );
  return [...new Set(places)];
}

/** Adds a required parameter, and holds what `diagnose` answers against the compiler. */
export async function judgeSignature(
  workspace: Workspace,
  diagnose: () => Promise<string>,
  declaration: Declaration,
  all: readonly Declaration[],
): Promise<SignatureResult> {
  const { repeatsSignatures, unitOf } = GRAMMARS[workspace.project.language];
  const changed = repeatsSignatures ? all.filter(({ name }) => name === declaration.name) : [declaration];
  workspace.apply(changed.flatMap(({ addParameter }) => addParameter ?? []));

  const answer = await diagnose();
  const { green, output } = await workspace.judge();
  const expected = errorsIn(workspace, output, COMPILER_ERROR);
  const reported = errorsIn(workspace, answer, RIG_ERROR);
  if (!green && expected.length === 0 && !workspace.project.tally) {
    throw new Error(`No error could be read in the judge's output for ${declaration.id}:\n${output}`);
  }

  const unitAt = (place: string): string | undefined => {
    const file = place.replace(/:\d+$/, "");
    return workspace.has(file) ? unitOf?.(file, workspace.read(file)) : undefined;
  };
  const reached = new Set(expected.map(unitAt));
  const extra = reported.filter((place) => !expected.includes(place));
  const unreached = unitOf && !green ? extra.filter((place) => !reached.has(unitAt(place))) : [];
  workspace.restore();
  return {
    expected,
    missed: expected.filter((place) => !reported.includes(place)),
    invented: extra.filter((place) => !unreached.includes(place)),
    unreached,
    failed: answer.startsWith("Error ["),
    answer,
    judge: output,
  };
}
