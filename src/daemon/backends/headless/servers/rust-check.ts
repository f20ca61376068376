import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import type { Diagnostic } from "../../../../code-tools/provider.ts";
import { filterPaced, mapPaced } from "../../../../code-tools/tree/pace.ts";
import { parseJson } from "../../../../common/json.ts";
import { isInside, selfAndAncestors } from "../../../../common/paths.ts";
import { cacheFolder } from "../folders.ts";
import { runTool, type ToolHost, type ToolOutput } from "../run-tool.ts";
import type { CheckRequest, CheckResult, ServerHandle } from "../server-spec.ts";
import { updateShadow } from "../shadow.ts";

const CHECK = ["check", "--all-targets", "--keep-going", "--quiet", "--message-format=json"];
const MAX_SINGLE_FEATURES = 24;
/** A name that is defined or imported twice, or a trait that is implemented twice. */
const CLASHES = ["E0428", "E0252", "E0255", "E0592", "E0119", "E0124"];
/** One that is cargo's or a build script's, not the compiler's. */
const OWN_FAILURE = /^error: (?!could not compile)/m;
const NEEDS_NIGHTLY = "E0554";
const OPTIONAL_TARGETS = ["bench", "example", "test"];

const span = z.object({
  file_name: z.string(),
  is_primary: z.boolean(),
  line_start: z.int(),
  column_start: z.int(),
  label: z.string().nullable(),
  text: z.array(z.object({ text: z.string() })),
  get expansion() {
    return z.object({ span }).nullable();
  },
});
const compilerMessage = z.object({
  target: z.object({ kind: z.array(z.string()), src_path: z.string() }),
  message: z.object({
    level: z.enum(["error", "warning"]),
    message: z.string(),
    code: z.object({ code: z.string() }).nullable(),
    spans: z.array(span),
  }),
});
const metadata = z.object({
  packages: z.array(z.object({ manifest_path: z.string(), features: z.record(z.string(), z.unknown()) })),
});

type Cargo = (args: string[], cwd: string) => Promise<ToolOutput>;

/** One run of the compiler. */
interface Build {
  readonly diagnostics: Diagnostic[];
  /** Why it failed, if the project's code does not say. */
  readonly failure: string | undefined;
  /** Its features cannot be built here, whatever the code. */
  readonly isRefused: boolean;
}

/** rust-analyzer's own diagnostics miss much, such as every borrow error, so the compiler is asked. */
export async function check(
  { files, overlay, all }: CheckRequest,
  server: ServerHandle,
  signal: AbortSignal,
): Promise<CheckResult> {
  const { root, read, isConfined } = server.context;
  const cargoOf =
    (host: ToolHost): Cargo =>
    (args, cwd) =>
      runTool(["cargo", ...args], cwd, host, signal);
  if (!overlay) return checkWorkspaces(files, root, cargoOf(server));
  const cache = cacheFolder(isConfined ? "rust-shared" : "rust", root);
  const prefix = join(cache, "copy");
  const sources = await filterPaced(all, (file) => /\.rs$|\/Cargo\.(toml|lock)$/.test(file));
  await updateShadow({ prefix, root, overlay, read, files: sources });
  // With the project's own target folder, cargo would take the copy's results for the project's.
  const env = { ...server.env, CARGO_TARGET_DIR: join(cache, "target") };
  const copies = files.map((file) => join(prefix, file));
  const { diagnostics, incomplete } = await checkWorkspaces(
    copies,
    join(prefix, root),
    cargoOf({ env, wrap: server.wrap }),
  );
  const original = (text: string): string => text.replaceAll(prefix, "");
  return {
    incomplete: incomplete.map(original),
    diagnostics: diagnostics.map((each) => ({ ...each, file: original(each.file), message: original(each.message) })),
  };
}

async function checkWorkspaces(files: readonly string[], root: string, cargo: Cargo): Promise<CheckResult> {
  const workspaces = new Set<string>();
  const incomplete = new Set<string>();
  for (const folder of new Set(await mapPaced(files, packageOf))) {
    if (!folder) continue;
    const { failed, stdout, stderr } = await cargo(["locate-project", "--workspace", "--message-format=plain"], folder);
    if (failed) incomplete.add(`cargo check failed: ${stderr}`);
    else workspaces.add(dirname(stdout.trim()));
  }
  const asked = new Set(files);
  const found = new Map<string, Diagnostic>();
  for (const workspace of workspaces) {
    const build = async (args: string[]): Promise<Build> =>
      buildOf(await cargo([...CHECK, ...args], workspace), workspace, root);
    const usual = await build(["--workspace"]);
    if (usual.failure) incomplete.add(`cargo check failed: ${usual.failure}`);
    const others = usual.failure ? [] : await buildFeatures(await featuresOf(workspace, cargo), usual, build);
    // An error elsewhere is shown too, since it keeps the compiler from getting to the files that were asked for.
    for (const each of [usual, ...others].flatMap(({ diagnostics }) => diagnostics))
      if (each.severity === "error" || asked.has(each.file)) found.set(JSON.stringify(each), each);
  }
  return { diagnostics: [...found.values()], incomplete: [...incomplete] };
}

const packageOf = (file: string): string | undefined =>
  [...selfAndAncestors(dirname(file))].find((folder) => existsSync(join(folder, "Cargo.toml")));

/** For each feature of the workspace, the arguments that turn it on. */
async function featuresOf(workspace: string, cargo: Cargo): Promise<string[][]> {
  const { stdout } = await cargo(["metadata", "--no-deps", "--format-version=1"], workspace);
  return (metadata.safeParse(parseJson(stdout)).data?.packages ?? []).flatMap(({ manifest_path, features }) =>
    Object.keys(features).flatMap((name) =>
      name === "default" ? [] : [[`--manifest-path=${manifest_path}`, `--features=${name}`]],
    ),
  );
}

/** All features together. If they exclude each other, each by itself: beside the default ones, or else without them. */
async function buildFeatures(
  features: string[][],
  usual: Build,
  build: (args: string[]) => Promise<Build>,
): Promise<Build[]> {
  if (features.length === 0) return [];
  const clashesIn = ({ diagnostics }: Build): number =>
    new Set(diagnostics.filter(({ code }) => CLASHES.includes(`${code}`)).map((each) => JSON.stringify(each))).size;
  const fits = (each: Build): boolean => !each.isRefused && clashesIn(each) <= clashesIn(usual);
  const together = await build(["--workspace", "--all-features"]);
  if (fits(together)) return [together];
  const builds: Build[] = [];
  for (const feature of features.slice(0, MAX_SINGLE_FEATURES)) {
    const beside = await build(feature);
    builds.push(fits(beside) ? beside : await build([...feature, "--no-default-features"]));
  }
  return builds.filter(({ isRefused }) => !isRefused);
}

async function buildOf({ failed, stdout, stderr }: ToolOutput, workspace: string, root: string): Promise<Build> {
  let isRefused = false;
  const parsed = await mapPaced(stdout.split("\n"), (line) => compilerMessage.safeParse(parseJson(line)).data ?? []);
  const messages = parsed.flat();
  // Benchmarks are often written for a nightly compiler, and the project's build on a stable one has none of them.
  const nightly = messages
    .filter(
      ({ message, target }) => message.code?.code === NEEDS_NIGHTLY && OPTIONAL_TARGETS.includes(`${target.kind}`),
    )
    .map(({ target }) => target.src_path);
  const found = await mapPaced(messages, ({ message, target }): Diagnostic[] => {
    const primary = message.spans.find(({ is_primary }) => is_primary);
    if (!primary || nightly.includes(target.src_path)) return [];
    const code = message.code?.code;
    // An error in a library's macro belongs to the place that uses it.
    let place = primary;
    while (place.expansion && !isInside(resolve(workspace, place.file_name), root)) place = place.expansion.span;
    const file = resolve(workspace, place.file_name);
    const source = place.text[0]?.text ?? "";
    if (message.level === "error")
      isRefused ||= code === NEEDS_NIGHTLY || source.includes("compile_error!") || !isInside(file, root);
    // The compiler counts code points.
    const character = [...source].slice(0, place.column_start - 1).join("").length;
    const start = { line: place.line_start - 1, character };
    const text = primary.label ? `${message.message}: ${primary.label}` : message.message;
    return [{ file, range: { start, end: start }, severity: message.level, message: text, code }];
  });
  const diagnostics = found.flat();
  const isExplained =
    diagnostics.some(({ severity }) => severity === "error") || (nightly.length > 0 && !OWN_FAILURE.test(stderr));
  const isUnexplained = failed && !isExplained;
  return { diagnostics, failure: isUnexplained ? stderr : undefined, isRefused: isRefused || isUnexplained };
}
