import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import type { Diagnostic, Overlay } from "../../../../code-tools/provider.ts";
import { SourceText } from "../../../../code-tools/text.ts";
import { eachPaced, groupPaced, mapPaced } from "../../../../code-tools/tree/pace.ts";
import { parseJson } from "../../../../common/json.ts";
import { removeFolder } from "../folders.ts";
import { runTool } from "../run-tool.ts";
import type { Review, ReviewRequest } from "../server-spec.ts";
import { buildFor, constraintOf, type GoBuild } from "./go-constraints.ts";

const COMPILER_ERROR = /^(.+?\.go):(\d+):(\d+): (.*(?:\n\t.*)*)/gm;
const USUAL_PORTS = ["linux/amd64", "darwin/arm64", "windows/amd64"];

const packageError = z.object({ Pos: z.string().optional(), Err: z.string() });
const listedPackage = z.object({ Error: packageError.optional(), DepsErrors: z.array(packageError).optional() });

/** gopls refuses a file that is in none of its builds. The compiler checks it, in a build that has it. */
export async function reviewGo(request: ReviewRequest): Promise<Review> {
  const { found, refused, overlay, server, signal } = request;
  if (refused.length === 0) return { diagnostics: found, unchecked: [] };
  const { root, read, dataFolder } = server.context;
  const { stdout: ports } = await runTool(["go", "tool", "dist", "list"], root, server, signal);
  const { stdout: host } = await runTool(["go", "env", "GOOS", "GOARCH"], root, server, signal);
  const platforms = [host.trim().replace("\n", "/"), ...USUAL_PORTS, ...ports.trim().split("\n")].map(
    (port): GoBuild => {
      const [system = "", architecture = ""] = port.split("/");
      return { system, architecture, tags: [] };
    },
  );
  const textOf = (file: string): string => overlay[file] ?? SourceText.of(file, read)?.text ?? "";
  const builds = new Map(
    await mapPaced(refused, (file) => [file, buildFor(constraintOf(file, textOf(file)), platforms)] as const),
  );
  const review: Review = { diagnostics: [...found], unchecked: [] };
  const scratch = mkdtempSync(join(dataFolder, "overlay-"));
  try {
    const replacements = await writeOverlay(overlay, scratch);
    const groups = await groupPaced(refused, (file) => JSON.stringify([dirname(file), builds.get(file)]));
    for (const files of groups.values()) {
      const [first = ""] = files;
      const build = builds.get(first);
      // No build of this toolchain has the file, or the go tool passes it over, so it has no errors either.
      if (!build || /^[._]/.test(basename(first))) continue;
      const errors = await compile(dirname(first), build, replacements, request);
      const own = errors?.filter(({ file }) => files.includes(file)) ?? [];
      review.diagnostics.push(...own.map((each) => inUtf16(each, textOf(each.file))));
      // The compiler does not get to a package whose dependency has errors.
      const isStopped = own.length === 0 && errors?.some(({ file }) => dirname(file) !== dirname(first));
      if (!errors || isStopped) review.unchecked.push(...files);
    }
  } finally {
    removeFolder(scratch);
  }
  return review;
}

/** The file that `go -overlay` takes. */
async function writeOverlay(overlay: Overlay, folder: string): Promise<string> {
  const replace: Record<string, string> = {};
  await eachPaced(Object.entries(overlay).entries(), ([index, [file, text]]) => {
    const copy = join(folder, `${index}.go`);
    replace[file] = text === null ? "" : copy;
    if (text !== null) writeFileSync(copy, text);
  });
  const list = join(folder, "overlay.json");
  writeFileSync(list, JSON.stringify({ Replace: replace }));
  return list;
}

/** Compiles a package and its tests, and links nothing. Nothing, if it failed for a cause that is not in the code. */
async function compile(
  folder: string,
  { system, architecture, tags }: GoBuild,
  replacements: string,
  { server, signal }: ReviewRequest,
): Promise<Diagnostic[] | undefined> {
  const host = { env: { ...server.env, GOOS: system, GOARCH: architecture }, wrap: server.wrap };
  const flags = ["-e", "-export", "-test", "-gcflags=-e", "-buildvcs=false", "-json=Error,DepsErrors"];
  const command = ["go", "list", ...flags, `-tags=${tags}`, `-overlay=${replacements}`, "."] as const;
  const { failed, stdout } = await runTool(command, folder, host, signal);
  const problems = stdout.split(/^(?=\{)/m).flatMap((text) => {
    const listed = listedPackage.safeParse(parseJson(text)).data;
    return [listed?.Error ?? [], listed?.DepsErrors ?? []].flat();
  });
  const lines = new Set(problems.map(({ Pos, Err }) => (Pos ? `${Pos}: ${Err}` : Err)));
  const errors = [...[...lines].join("\n").matchAll(COMPILER_ERROR)].map(
    ([, file = "", line, column, message = ""]): Diagnostic => {
      const start = { line: Number(line) - 1, character: Number(column) - 1 };
      return { file: resolve(folder, file), range: { start, end: start }, severity: "error", message };
    },
  );
  return errors.length === 0 && (failed || problems.length > 0) ? undefined : errors;
}

/** The compiler counts bytes. */
function inUtf16(diagnostic: Diagnostic, text: string): Diagnostic {
  const { line, character } = diagnostic.range.start;
  const start = { line, character: Buffer.from(new SourceText(text).line(line)).toString("utf8", 0, character).length };
  return { ...diagnostic, range: { start, end: start } };
}
