import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { python as syntax } from "../../../../code-tools/languages/python.ts";
import { inUserHome } from "../../../../common/home.ts";
import type { ServerContext, ServerLaunch, ServerSpec } from "../server-spec.ts";
import { pyrightConfig } from "./python-config.ts";
import { interpreterOf, packageFolders, registries } from "./python-environments.ts";
import { projectsOf } from "./python-projects.ts";

async function launch(context: ServerContext): Promise<ServerLaunch> {
  const { dataFolder } = context;
  const projects = await projectsOf(context);
  writeFileSync(join(dataFolder, "pyrightconfig.json"), JSON.stringify(await pyrightConfig(projects, context)));
  const environments = projects.flatMap(({ environment }) => environment ?? []);
  return {
    args: ["--stdio"],
    workspaceFolder: dataFolder,
    settings: { python: { pythonPath: interpreterOf(context) } },
    libraries: [inUserHome(".local/lib"), ...environments.map((folder) => join(folder, "lib"))],
    dependsOn: [...environments.flatMap(packageFolders), ...registries()],
  };
}

export const python: ServerSpec = {
  syntax,
  commands: () => ["basedpyright-langserver", "pyright-langserver"],
  install: "npm install --global basedpyright",
  launch,
  manifests:
    /^(pyrightconfig\.json|pyproject\.toml|setup\.cfg|requirements.*\.txt|(uv|poetry|Pipfile)\.lock|environment\.ya?ml|\.?venv)$/,
  isLoaded: (method, { message }) =>
    (method === "window/logMessage" && /^(Found \d+|No) source files?/.test(String(message))) || undefined,
  editingCommands: /^(based)?pyright\.organizeimports$/,
  definesSurroundings: true,
  maxOpen: 500,
  opensChanged: true,
  pullsDiagnostics: true,
};
