import { basename, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { rust as syntax } from "../../../../code-tools/languages/rust.ts";
import type { Diagnostic } from "../../../../code-tools/provider.ts";
import { abortable } from "../../../../common/async.ts";
import { inUserHome } from "../../../../common/home.ts";
import { parseJson } from "../../../../common/json.ts";
import { isInside } from "../../../../common/paths.ts";
import { Child } from "../../../system/child.ts";
import { cacheFolder } from "../folders.ts";
import type { CheckRequest, CheckResult, ServerContext, ServerHandle, ServerSpec } from "../server-spec.ts";
import { updateShadow } from "../shadow.ts";

const MAX_OUTPUT_CHARACTERS = 2 ** 28;
/** Offline it always warns of the standard library's own dependencies too, which no answer needs. */
const WARNS_OF_GAPS = /Failed to (read Cargo metadata with dependencies for (?!sysroot)|run build scripts).*/;

const span = z.object({
  file_name: z.string(),
  is_primary: z.boolean(),
  line_start: z.int(),
  column_start: z.int(),
  label: z.string().nullable(),
  text: z.array(z.object({ text: z.string() })),
});
const compilerMessage = z.object({
  message: z.object({
    level: z.enum(["error", "warning"]),
    message: z.string(),
    code: z.object({ code: z.string() }).nullable(),
    spans: z.array(span),
  }),
});

/** The manifests that no other lies above. */
function outermostManifests({ files }: ServerContext): string[] {
  const all = files.filter((file) => basename(file) === "Cargo.toml");
  return all.filter((file) => !all.some((other) => other !== file && isInside(file, dirname(other))));
}

/** rust-analyzer's own diagnostics miss much, such as every borrow error, so the compiler is asked. */
async function check(
  { files, overlay, all }: CheckRequest,
  server: ServerHandle,
  signal: AbortSignal,
): Promise<CheckResult> {
  if (!overlay) return cargoCheck(files, server, signal);
  const { root, read, isConfined } = server.context;
  const cache = cacheFolder(isConfined ? "rust-shared" : "rust", root);
  const prefix = join(cache, "copy");
  await updateShadow({
    prefix,
    root,
    overlay,
    read,
    files: all.filter((file) => /\.rs$|\/Cargo\.(toml|lock)$/.test(file)),
  });
  // With the project's own target folder, cargo would take the copy's results for the project's.
  const inCopy = { ...server, env: { ...server.env, CARGO_TARGET_DIR: join(cache, "target") } };
  const { diagnostics, incomplete } = await cargoCheck(
    files.map((file) => join(prefix, file)),
    inCopy,
    signal,
  );
  const original = (file: string): string => (isInside(file, prefix) ? file.slice(prefix.length) : file);
  return { incomplete, diagnostics: diagnostics.map((each) => ({ ...each, file: original(each.file) })) };
}

async function cargoCheck(files: readonly string[], server: ServerHandle, signal: AbortSignal): Promise<CheckResult> {
  const result: CheckResult = { diagnostics: [], incomplete: [] };
  const workspaces = new Set<string>();
  for (const folder of new Set(files.map(dirname))) {
    const { stdout } = await cargo(["locate-project", "--workspace", "--message-format=plain"], folder, server, signal);
    if (stdout) workspaces.add(dirname(stdout.trim()));
  }
  for (const folder of workspaces) {
    const args = ["check", "--workspace", "--all-targets", "--keep-going", "--quiet", "--message-format=json"];
    const { failed, stdout, stderr } = await cargo(args, folder, server, signal);
    const found = stdout.split("\n").flatMap((line) => diagnosticIn(line, folder));
    // An error elsewhere is shown too, since it keeps the compiler from getting to the files that were asked for.
    const shown = found.filter(({ file, severity }) => severity === "error" || files.includes(file));
    result.diagnostics.push(...shown);
    if (failed && !shown.some(({ severity }) => severity === "error")) {
      result.incomplete.push(`cargo check failed: ${stderr}`);
    }
  }
  return result;
}

async function cargo(
  args: string[],
  cwd: string,
  { env, wrap }: ServerHandle,
  signal: AbortSignal,
): Promise<{ failed: boolean; stdout: string; stderr: string }> {
  signal.throwIfAborted();
  const [program, ...rest] = wrap(["cargo", ...args]);
  const child = new Child(program, rest, { cwd, env });
  let stdout = "";
  child.stdin.end();
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
    if (stdout.length > MAX_OUTPUT_CHARACTERS) child.kill();
  });
  const ending = await abortable(child.ended, signal).finally(() => void child.stop());
  const how = ending.error?.message ?? `it ended with ${ending.signal ?? `code ${ending.code}`}`;
  return { failed: ending.code !== 0, stdout, stderr: child.lastErrors || how };
}

function diagnosticIn(line: string, folder: string): Diagnostic[] {
  const message = compilerMessage.safeParse(parseJson(line)).data?.message;
  const primary = message?.spans.find(({ is_primary }) => is_primary);
  if (!message || !primary) return [];
  // The compiler counts code points.
  const character = [...(primary.text[0]?.text ?? "")].slice(0, primary.column_start - 1).join("").length;
  const start = { line: primary.line_start - 1, character };
  return [
    {
      file: resolve(folder, primary.file_name),
      range: { start, end: start },
      severity: message.level,
      message: primary.label ? `${message.message}: ${primary.label}` : message.message,
      code: message.code?.code,
    },
  ];
}

export const rust: ServerSpec = {
  syntax,
  commands: () => ["rust-analyzer"],
  // rustup puts a stub of this name on PATH, whether or not the component is installed.
  probe: ["--version"],
  needs: ["cargo"],
  install: "rustup component add rust-analyzer rust-src",
  runsProjectCode: true,
  launch(context, online) {
    const options = {
      linkedProjects: outermostManifests(context),
      checkOnSave: false,
      cachePriming: { enable: false },
      workspace: { symbol: { search: { kind: "all_symbols", limit: 100_000 } } },
    };
    return {
      env: online ? undefined : { CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0" },
      initializationOptions: options,
      settings: { "rust-analyzer": options },
      libraries: [
        ...[".rustup", ".cargo/bin", ".cargo/registry", ".cargo/git", ".cargo/config.toml"].map(inUserHome),
        // Debian's is a link into /usr/src.
        "/usr/lib/rustlib/src/rust",
      ],
    };
  },
  manifests: /^(Cargo\.toml|build\.rs|rust-toolchain(\.toml)?)$/,
  isLoaded: (method, { quiescent }) => (method === "experimental/serverStatus" ? quiescent === true : undefined),
  troubleIn(method, { health, message }) {
    if (method !== "experimental/serverStatus") return undefined;
    return { message: health === "error" ? String(message) : WARNS_OF_GAPS.exec(String(message))?.[0] };
  },
  loadsAll: true,
  maxOpen: 200,
  opensChanged: true,
  caveat: (context) =>
    outermostManifests(context).length > 0 ? undefined : "The project has no Cargo.toml, so no crate was loaded.",
  async isBuilt(server, uri) {
    const params = { textDocument: { uri }, position: { line: 0, character: 0 } };
    return Boolean((await server.request<unknown[] | null>("experimental/parentModule", params))?.length);
  },
  check,
  pullsDiagnostics: true,
};
