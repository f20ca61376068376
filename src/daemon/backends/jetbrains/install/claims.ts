import { matchesWildcard } from "../../../../common/wildcard.ts";

const JVM = "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts build.sbt";
const PYTHON = "pyproject.toml setup.py requirements.txt Pipfile";
const WEB = "package.json tsconfig.json deno.json";

/** For each product, the files at a project's root that speak for it, and how strongly. */
const CLAIMS: Record<string, [weight: number, files: string][]> = {
  // It takes any language with a plugin, so it comes after the product that is made for one.
  idea: [
    [10, JVM],
    [2, `go.mod Cargo.toml composer.json Gemfile ${PYTHON} ${WEB}`],
  ],
  "android-studio": [
    [11, "local.properties AndroidManifest.xml"],
    [4, JVM],
  ],
  goland: [[10, "go.mod go.work"]],
  rider: [[10, "*.sln *.slnx *.csproj *.fsproj"]],
  rustrover: [[10, "Cargo.toml"]],
  phpstorm: [
    [10, "composer.json"],
    [3, WEB],
  ],
  // Projects in other languages often have these files too, for their tools.
  rubymine: [[9, "Gemfile"]],
  pycharm: [[9, PYTHON]],
  clion: [
    [8, "CMakeLists.txt compile_commands.json meson.build"],
    [4, "Cargo.toml"],
  ],
  webstorm: [[6, WEB]],
};

export function claimOf(id: string, names: readonly string[]): { file: string; weight: number } | undefined {
  for (const [weight, files] of CLAIMS[id] ?? []) {
    const patterns = files.split(" ");
    const file = names.find((name) => patterns.some((pattern) => matchesWildcard(pattern, name)));
    if (file) return { file, weight };
  }
  return undefined;
}
