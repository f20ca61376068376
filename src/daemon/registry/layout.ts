import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkoutAt } from "../../common/git.ts";
import { userHome } from "../../common/home.ts";
import { realPath } from "../../common/paths.ts";
import { isIde } from "../model/backend.ts";
import type { Host } from "../model/host.ts";
import type { Departure, LastIde } from "../model/project.ts";
import type { Layout } from "../routing/project.ts";

const MANIFESTS = [
  ...["package.json", "tsconfig.json", "jsconfig.json", "deno.json", "go.work", "go.mod", "Cargo.toml"],
  ...["pyproject.toml", "setup.py", "requirements.txt", "pom.xml", "build.gradle", "build.gradle.kts"],
  ...["settings.gradle", "settings.gradle.kts", "CMakeLists.txt", "compile_commands.json", "Gemfile"],
  ...["composer.json", ".project", ".hg", ".jj"],
];

const COMES_BACK_WITHIN_MS: Record<Departure, number> = { quit: 30_000, crashed: 10 * 60_000 };

/** While its IDE restarts, a project must not dissolve into the repository or the project around it. */
function isComingBack(last: LastIde | undefined): boolean {
  return last?.departure !== undefined && Date.now() - last.at < COMES_BACK_WITHIN_MS[last.departure];
}

/** The real disk and the live IDEs, as routing asks about them. */
export function liveLayout({ registry, ideTraits }: Pick<Host, "registry" | "ideTraits">): Layout {
  const manifests = [...MANIFESTS, ...ideTraits.projectMarkers];
  return {
    home: realPath(userHome()),
    isOpen: (folder) => registry.backendsOf(folder).some(isIde) || isComingBack(registry.lastIde(folder)),
    checkoutKind: (folder) => checkoutAt(folder)?.kind,
    hasManifest: (folder) => manifests.some((name) => existsSync(join(folder, name))),
    exists: existsSync,
  };
}
