import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import type { Diagnostic, Overlay } from "../../../../code-tools/provider.ts";
import { SourceText } from "../../../../code-tools/text.ts";
import { eachPaced, filterPaced, groupPaced, mapPaced } from "../../../../code-tools/tree/pace.ts";
import { parseJson } from "../../../../common/json.ts";
import { removeFolder } from "../folders.ts";
import { runTool } from "../run-tool.ts";
import type { ReviewRequest, ReviewResult } from "../server-spec.ts";
import { buildFor, constraintOf, type GoBuild, SANITIZERS } from "./go-constraints.ts";

const COMPILER_ERROR = /^(.+?\.go):(\d+):(\d+): (.*(?:\n\t.*)*)/gm;
/** Such a file is for no build, or for another compiler, so the project has no errors in it. */
const NEVER_BUILT = /(?<![!\w])(ignore|tools|gccgo)\b|!(go1\.|gc\b)/;
const USUAL_PORTS = ["linux/amd64", "darwin/arm64", "windows/amd64"];

const packageError = z.object({ Pos: z.string().optional(), Err: z.string() });
const listedPackage = z.object({ Error: packageError.optional(), DepsErrors: z.array(packageError).optional() });

/** gopls refuses a file that is in none of its builds. The compiler checks it, in a build that has it. */
export async function reviewGo(request: ReviewRequest): Promise<ReviewResult> {
  const { found, refused, overlay, server } = request;
  if (refused.length === 0) return { diagnostics: found, unchecked: [] };
  const { read, dataFolder } = server.context;
  const platforms = await platformsOf(request);
  const textOf = (file: string): string => overlay[file] ?? SourceText.of(file, read)?.text ?? "";
  const isMeantToBuild = (file: string): boolean =>
    !/^[._]/.test(basename(file)) && !NEVER_BUILT.test(constraintOf(file, textOf(file)));
  const builds = new Map(
    await mapPaced(
      await filterPaced(refused, isMeantToBuild),
      (file) => [file, buildFor(constraintOf(file, textOf(file)), platforms)] as const,
    ),
  );
  const review: ReviewResult = { diagnostics: [...found], unchecked: [] };
  const scratch = mkdtempSync(join(dataFolder, "overlay-"));
  try {
    const replacements = await writeOverlay(overlay, scratch);
    const groups = await groupPaced(builds.keys(), (file) => JSON.stringify([dirname(file), builds.get(file)]));
    for (const files of groups.values()) {
      const [first = ""] = files;
      const build = builds.get(first);
      const errors = build && (await compile(dirname(first), build, replacements, request));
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

/** This machine's first, with cgo if it has that. No other has a C compiler here. */
async function platformsOf({ server, signal }: ReviewRequest): Promise<GoBuild[]> {
  const go = async (...args: string[]): Promise<string[]> =>
    (await runTool(["go", ...args], server.context.root, server, signal)).stdout.trim().split("\n");
  const [hostSystem, hostArchitecture, hasCgo] = await go("env", "GOOS", "GOARCH", "CGO_ENABLED");
  const host = `${hostSystem}/${hostArchitecture}`;
  return [host, host, ...USUAL_PORTS, ...(await go("tool", "dist", "list"))].map((port, index) => {
    const [system = "", architecture = ""] = port.split("/");
    return { system, architecture, cgo: index === 0 && hasCgo === "1", tags: [] };
  });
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
  { system, architecture, cgo, tags }: GoBuild,
  replacements: string,
  { server, signal }: ReviewRequest,
): Promise<Diagnostic[] | undefined> {
  const host = {
    env: { ...server.env, GOOS: system, GOARCH: architecture, CGO_ENABLED: cgo ? "1" : "0" },
    wrap: server.wrap,
  };
  const flags = ["-e", "-export", "-test", "-gcflags=-e", "-buildvcs=false", "-json=Error,DepsErrors"];
  const sanitizers = tags.filter((tag) => SANITIZERS.includes(tag)).map((tag) => `-${tag}`);
  const command = ["go", "list", ...flags, ...sanitizers, `-tags=${tags}`, `-overlay=${replacements}`, "."] as const;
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
