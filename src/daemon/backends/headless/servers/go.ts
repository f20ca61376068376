import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { go as syntax } from "../../../../code-tools/languages/go.ts";
import { basicEnvironment, type Environment } from "../../../../common/environment.ts";
import { selfAndAncestors } from "../../../../common/paths.ts";
import { cacheFolder } from "../folders.ts";
import type { ServerContext, ServerLaunch, ServerSpec } from "../server-spec.ts";
import { reviewGo } from "./go-check.ts";
import { constraintOf } from "./go-constraints.ts";
import { addingTags } from "./go-tags.ts";

const TAGS_FLAG = /(?<!\S)--?tags=(\S*)/;
/** `./...` passes over these, so gopls loads such a package only once one of its files is open. */
const PASSED_OVER = /\/([._]|testdata(\/|$))/;

/** gopls searches one module, for one platform, at a time. */
function buildOf(file: string, text: string): string {
  const folder = dirname(file);
  const module = [...selfAndAncestors(folder)].find((each) => existsSync(join(each, "go.mod"))) ?? folder;
  return `${PASSED_OVER.test(folder.slice(module.length)) ? folder : module} ${constraintOf(file, text)}`;
}

async function goEnvironment({ path }: ServerContext): Promise<Environment> {
  const { execa } = await import("execa");
  const options = { cwd: "/", env: { ...basicEnvironment(), PATH: path }, extendEnv: false };
  const names = ["GOROOT", "GOMODCACHE", "GOFLAGS", "GOOS", "GOARCH", "CGO_ENABLED"];
  return JSON.parse((await execa("go", ["env", "-json", ...names], options)).stdout);
}

async function launch(context: ServerContext, online?: boolean): Promise<ServerLaunch> {
  const {
    GOROOT = "",
    GOMODCACHE = "",
    GOFLAGS = "",
    GOOS = "",
    GOARCH = "",
    CGO_ENABLED,
  } = await goEnvironment(context);
  const given = TAGS_FLAG.exec(GOFLAGS)?.[1]?.split(",") ?? [];
  const tags = await addingTags(context, { system: GOOS, architecture: GOARCH, cgo: CGO_ENABLED === "1", tags: given });
  // The user's build caches hold other projects' code, so a share has its own.
  const cache = context.isConfined && cacheFolder("go-shared", context.root);
  const own: Environment = cache
    ? { GOROOT, GOMODCACHE, GOCACHE: join(cache, "go-build"), GOPLSCACHE: join(cache, "gopls") }
    : {};
  return {
    env: {
      // Neither modules nor the toolchain that a go.mod names are fetched.
      ...(!online && { GOPROXY: "off", GOTOOLCHAIN: "local" }),
      ...(tags.length > 0 && { GOFLAGS: `${GOFLAGS.replace(TAGS_FLAG, "")} -tags=${tags}` }),
      ...own,
    },
    settings: { gopls: { symbolScope: "workspace" } },
    libraries: Object.values(own),
  };
}

export const go: ServerSpec = {
  syntax,
  commands: () => ["gopls"],
  needs: ["go"],
  install: "go install golang.org/x/tools/gopls@latest",
  launch,
  manifests: /^(go\.(mod|sum|work)|vendor)$/,
  answersWhenReady: true,
  loadsAll: true,
  maxOpen: 200,
  buildOf,
  review: reviewGo,
  noSymbolError: /no identifier found/,
  editingCommands: /^gopls\.(apply_fix|change_signature|add_import|modify_tags)$/,
  pullsDiagnostics: true,
};
