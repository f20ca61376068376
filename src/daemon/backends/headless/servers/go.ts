import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { go as syntax } from "../../../../code-tools/languages/go.ts";
import { basicEnvironment, type Environment } from "../../../../common/environment.ts";
import { selfAndAncestors } from "../../../../common/paths.ts";
import { cacheFolder } from "../folders.ts";
import type { ServerContext, ServerSpec } from "../server-spec.ts";

const PLATFORM_SUFFIX =
  /(_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|loong64|ppc64le|riscv64|s390x|wasm))+(?=(_test)?\.go$)/;

/** gopls searches one module, for one platform, at a time. */
function buildOf(file: string, text: string): string {
  const module = [...selfAndAncestors(dirname(file))].find((folder) => existsSync(join(folder, "go.mod")));
  return `${module ?? dirname(file)} ${PLATFORM_SUFFIX.exec(file)?.[0]} ${/^\/\/go:build .*/m.exec(text)?.[0]}`;
}

/** The user's build caches hold other projects' code, so a share has its own. */
async function goFolders({ root, path }: ServerContext): Promise<Environment> {
  const options = { cwd: "/", env: { ...basicEnvironment(), PATH: path }, extendEnv: false };
  const { stdout } = await execa("go", ["env", "-json", "GOROOT", "GOMODCACHE"], options);
  const cache = cacheFolder("go-shared", root);
  return { ...JSON.parse(stdout), GOCACHE: join(cache, "go-build"), GOPLSCACHE: join(cache, "gopls") };
}

export const go: ServerSpec = {
  syntax,
  commands: () => ["gopls"],
  needs: ["go"],
  install: "go install golang.org/x/tools/gopls@latest",
  async launch(context, online) {
    const own = context.isConfined ? await goFolders(context) : undefined;
    return {
      // Neither modules nor the toolchain that a go.mod names are fetched.
      env: { ...(!online && { GOPROXY: "off", GOTOOLCHAIN: "local" }), ...own },
      settings: { gopls: { symbolScope: "workspace" } },
      libraries: Object.values(own ?? {}),
    };
  },
  manifests: /^(go\.(mod|sum|work)|vendor)$/,
  answersWhenReady: true,
  loadsAll: true,
  maxOpen: 200,
  buildOf,
  noSymbolError: /no identifier found/,
  editingCommands: /^gopls\.(apply_fix|change_signature|add_import|modify_tags)$/,
  pullsDiagnostics: true,
};
