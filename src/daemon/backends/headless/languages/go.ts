import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { EXTENSIONS } from "../../../../code-tools/file-types.ts";
import { selfAndAncestors } from "../../../../common/paths.ts";
import type { Language } from "../language.ts";

const PLATFORM_SUFFIX =
  /(_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|386|amd64|arm|arm64|loong64|ppc64le|riscv64|s390x|wasm))+(?=(_test)?\.go$)/;

/** gopls searches one module, for one platform, at a time. */
function buildOf(file: string, text: string): string {
  const module = [...selfAndAncestors(dirname(file))].find((folder) => existsSync(join(folder, "go.mod")));
  return `${module ?? dirname(file)} ${PLATFORM_SUFFIX.exec(file)?.[0]} ${/^\/\/go:build .*/m.exec(text)?.[0]}`;
}

export const go: Language = {
  id: "go",
  title: "Go",
  extensions: EXTENSIONS.go,
  commands: () => ["gopls"],
  needs: ["go"],
  install: "go install golang.org/x/tools/gopls@latest",
  // Neither modules nor the toolchain that a go.mod names are fetched.
  launch: (_site, online) => ({
    env: online ? undefined : { GOPROXY: "off", GOTOOLCHAIN: "local" },
    settings: { gopls: { symbolScope: "workspace" } },
  }),
  manifests: /^(go\.(mod|sum|work)|vendor)$/,
  answersWhenReady: true,
  loadsAll: true,
  maxOpen: 200,
  buildOf,
  pullsDiagnostics: true,
};
