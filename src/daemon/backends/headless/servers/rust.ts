import { basename, dirname } from "node:path";
import { rust as syntax } from "../../../../code-tools/languages/rust.ts";
import { basicEnvironment, type Environment } from "../../../../common/environment.ts";
import { inUserHome } from "../../../../common/home.ts";
import { isInside } from "../../../../common/paths.ts";
import type { Command } from "../../../system/confinement.ts";
import { runTool, type ToolOutput } from "../run-tool.ts";
import type { ServerContext, ServerSpec } from "../server-spec.ts";
import { check } from "./rust-check.ts";
import { linkStandardLibrary } from "./rust-std.ts";

const PROBE_MS = 60_000;
const OFFLINE = { CARGO_NET_OFFLINE: "true", RUSTUP_AUTO_INSTALL: "0" };
const WARNS_OF_GAPS = /(Failed to (read Cargo metadata|run build scripts)|can't load standard library).*/;

/** The manifests that no other lies above. */
function outermostManifests({ files }: ServerContext): string[] {
  const all = files.filter((file) => basename(file) === "Cargo.toml");
  return all.filter((file) => !all.some((other) => other !== file && isInside(file, dirname(other))));
}

interface CargoOptions {
  readonly sysrootSrc: string | undefined;
  readonly features: "all" | [];
}

/** What rust-analyzer is told of the standard library and the features. */
async function cargoOptions(context: ServerContext, env: Environment): Promise<CargoOptions> {
  const host = { env: { ...basicEnvironment(), PATH: context.path, ...env }, wrap: (command: Command) => command };
  const run = (command: Command, cwd: string): Promise<ToolOutput> =>
    runTool(command, cwd, host, AbortSignal.timeout(PROBE_MS)).catch(() => ({ failed: true, stdout: "", stderr: "" }));
  const folders = outermostManifests(context).map(dirname);
  // A build fetches only what its own features need, and without the rest no dependency at all would be loaded.
  const [sysroot, ...resolved] = await Promise.all([
    run(["rustc", "--print", "sysroot"], folders[0] ?? context.root),
    ...folders.map((folder) => run(["cargo", "tree", "--workspace", "--all-features", "--depth=0"], folder)),
  ]);
  return {
    sysrootSrc: sysroot.failed ? undefined : linkStandardLibrary(sysroot.stdout.trim()),
    features: resolved.some(({ failed }) => failed) ? [] : "all",
  };
}

export const rust: ServerSpec = {
  syntax,
  commands: () => ["rust-analyzer"],
  // rustup puts a stub of this name on PATH, whether or not the component is installed.
  probe: ["--version"],
  needs: ["cargo"],
  install: "rustup component add rust-analyzer rust-src",
  runsProjectCode: true,
  async launch(context, online) {
    const env = online ? {} : OFFLINE;
    const cargo = await cargoOptions(context, env);
    const options = {
      cargo,
      linkedProjects: outermostManifests(context),
      checkOnSave: false,
      cachePriming: { enable: false },
      workspace: { symbol: { search: { kind: "all_symbols", limit: 100_000 } } },
    };
    return {
      env,
      initializationOptions: options,
      settings: { "rust-analyzer": options },
      libraries: [
        ...[".rustup", ".cargo/bin", ".cargo/registry", ".cargo/git", ".cargo/config.toml"].map(inUserHome),
        ...(cargo.sysrootSrc ? [cargo.sysrootSrc] : []),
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
