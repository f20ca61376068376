import { basename, join } from "node:path";
import which from "which";
import { userHome } from "../../../../common/home.ts";
import { realPath } from "../../../../common/paths.ts";
import type { Installation, InstallationSearch } from "../../../ides/family.ts";
import { codeServer } from "./code-server.ts";
import { desktopEditor } from "./desktop.ts";
import { CODE_SERVER, DESKTOP_EDITORS } from "./editors.ts";

const IN_BUNDLE = "Contents/Resources/app/bin";

export type FoundEditor = Pick<Installation, "location" | "source" | "configuredAs">;

export async function findEditors(search: InstallationSearch): Promise<Installation[]> {
  const desktops = DESKTOP_EDITORS.map(async (editor) => {
    const found = await findCommand(editor.id, `${editor.product}.app`, search);
    return found ? [desktopEditor(editor, found, search.env)] : [];
  });
  const server = await findCommand(CODE_SERVER, undefined, search);
  return [...(await Promise.all(desktops)).flat(), ...(server ? [codeServer(server, search.env)] : [])];
}

async function findCommand(
  id: string,
  bundle: string | undefined,
  { env, configured }: InstallationSearch,
): Promise<FoundEditor | undefined> {
  // The bundles of Cursor and of the Insiders build also hold a command named `code`.
  const within = (folder: string): string[] =>
    basename(folder) === bundle
      ? [join(folder, IN_BUNDLE, id), join(folder, IN_BUNDLE, "code")]
      : [join(folder, "bin", id)];
  const bundles = bundle ? ["/Applications", join(userHome(), "Applications")].map((root) => join(root, bundle)) : [];
  const candidates: FoundEditor[] = [
    ...configured.flatMap((entry) =>
      (basename(entry) === id ? [entry, ...within(entry)] : within(entry)).map((location) => ({
        location,
        source: "config",
        configuredAs: entry,
      })),
    ),
    ...(env.PATH ?? "").split(":").map((folder) => ({ location: join(folder, id), source: "PATH" })),
    ...[...bundles, `/usr/share/${id}`, `/opt/${id}`]
      .flatMap(within)
      .map((location) => ({ location, source: "folder" })),
    { location: `/snap/bin/${id}`, source: "snap" },
  ];
  for (const candidate of candidates) {
    const { location } = candidate;
    if (!location.startsWith("/") || !(await which(location, { nothrow: true }))) continue;
    if (candidate.source !== "PATH" || isOwnCommand(realPath(location), bundle)) return candidate;
  }
  return undefined;
}

/** A remote window's terminal has a stand-in for the command, and Cursor offers to install its own as `code`. */
function isOwnCommand(path: string, bundle: string | undefined): boolean {
  return !path.includes("/remote-cli/") && (!path.includes(IN_BUNDLE) || path.includes(`/${bundle}/`));
}
