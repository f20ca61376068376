import { dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import type { JsonObject } from "../../../../../common/json.ts";
import { isInside, realPath } from "../../../../../common/paths.ts";
import { dependenciesOf, objectIn, type ProjectFiles, stringsIn } from "./project-files.ts";

const ENTRY_FIELDS = ["exports", "main", "module", "types", "typings"];

function membersOf(project: ProjectFiles, folder: string, packages: readonly string[]): string[] {
  const { workspaces } = project.manifest(folder);
  const globs = [workspaces, objectIn(workspaces).packages, project.pnpmWorkspace(folder).packages]
    .flatMap(stringsIn)
    .map((glob) => glob.replace(/\/$/, ""))
    .filter(Boolean);
  if (globs.length === 0) return [];
  const ignore = globs.flatMap((glob) => (glob.startsWith("!") ? [glob.slice(1)] : []));
  const isMember = picomatch(
    globs.filter((glob) => !glob.startsWith("!")),
    { ignore },
  );
  return packages.filter((each) => each === folder || (isInside(each, folder) && isMember(relative(folder, each))));
}

/** It offers nothing to import. Each link costs time, and a repository may have hundreds of examples. */
const isApplication = (manifest: JsonObject): boolean =>
  Boolean(manifest.private && manifest.scripts) && !ENTRY_FIELDS.some((field) => manifest[field]);

/** Each `FOLDER/node_modules/NAME` that is a link to one of the project's own packages, or would be once installed. */
export function workspaceLinks(project: ProjectFiles): Map<string, string> {
  const { packages, root } = project;
  const own = new Set(packages);
  const wanted = new Set(packages.flatMap((folder) => Object.keys(dependenciesOf(project.manifest(folder)))));
  const links = new Map<string, string>();
  const link = (name: string, from: string, meant?: string): void => {
    const path = project.installed(name, from);
    const real = path && realPath(path);
    if (path && real && own.has(real)) links.set(path, real);
    // What lies outside is another checkout's. A copy inside is a published version, which the project asked for.
    else if (meant && !(real && isInside(real, root))) links.set(join(from, "node_modules", name), meant);
  };
  for (const folder of new Set([root, ...packages, ...project.named(/^pnpm-workspace\.yaml$/).map(dirname)])) {
    for (const member of membersOf(project, folder, packages)) {
      const manifest = project.manifest(member);
      for (const name of stringsIn(manifest.name))
        if (wanted.has(name) || !isApplication(manifest)) link(name, folder, member);
    }
    for (const [name, range] of Object.entries(dependenciesOf(project.manifest(folder)))) {
      const path = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(String(range))?.[1];
      const target = path && resolve(folder, path);
      link(name, folder, target && own.has(target) ? target : undefined);
    }
  }
  return links;
}
