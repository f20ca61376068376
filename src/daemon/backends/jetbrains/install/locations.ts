import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { userHome } from "../../../../common/home.ts";
import { isObject, parseJson } from "../../../../common/json.ts";
import { realPath, selfAndAncestors } from "../../../../common/paths.ts";
import type { InstallationSearch } from "../../../ides/family.ts";
import { namesIn, readForeignFile } from "../../../system/foreign-files.ts";
import { commonDataFolder } from "./directories.ts";
import { isFullPath, textIn } from "./markers.ts";
import { type ProductInfo, readProductInfo } from "./product-info.ts";
import { PRODUCTS } from "./products.ts";

/** Enough to get from `X.app/Contents/MacOS/idea` to `Contents`, and from `bin/idea` to the root. */
const LAUNCHER_DEPTH = 3;
const LAUNCHER_NAMES = [...PRODUCTS.map(({ id }) => id), "studio"].flatMap((name) => [name, `${name}.sh`]);

/** Where a JetBrains IDE is installed, and how it is started. */
export interface Location {
  readonly info: ProductInfo;
  readonly source: string;
  /** The install root, or the `X.app`. */
  readonly root: string;
  /** The command and its first arguments. */
  readonly launcher: readonly [string, ...string[]];
  readonly configuredAs?: string;
  /** For a flatpak: the folder that stands in for the XDG folders. */
  readonly sandboxHome?: string;
}

type Hint = Pick<Location, "source" | "configuredAs" | "sandboxHome"> & {
  folder: string;
  launcher?: Location["launcher"];
};

const inside = (folder: string): string[] =>
  namesIn(folder)
    .sort()
    .map((name) => join(folder, name));
const inHome = (path: string): string => join(userHome(), path);
const around = (path: string): string[] => [...selfAndAncestors(realPath(path))].slice(0, LAUNCHER_DEPTH);

/** Those from the config first, then releases before previews, and newer before older. `system` is `/` but for tests. */
export function findLocations(search: InstallationSearch, system = "/", platform = process.platform): Location[] {
  const from = (source: string, folders: string[]): Hint[] => folders.map((folder) => ({ source, folder }));
  const usual =
    platform === "darwin" ? ["Applications"] : ["opt", "opt/jetbrains", "opt/JetBrains", "usr/local", "usr/share"];
  const hints: Hint[] = [
    ...search.configured.flatMap((path) =>
      around(path).map((folder) => ({ source: "config", folder, configuredAs: path })),
    ),
    ...from("Toolbox", toolboxFolders()),
    ...from(
      "folder",
      [...usual.map((folder) => join(system, folder)), inHome("Applications"), inHome(".local/opt")].flatMap(inside),
    ),
    ...snaps(system),
    ...flatpaks(system, search),
    ...from(
      "PATH",
      pathFolders(search).flatMap((folder) =>
        LAUNCHER_NAMES.map((name) => join(folder, name))
          .filter(existsSync)
          .flatMap(around),
      ),
    ),
  ];
  const found = new Map<string, Location>();
  for (const { folder, ...hint } of hints) {
    const info = readProductInfo(realPath(folder));
    const launcher = info && (hint.launcher ?? launcherOf(info, platform));
    if (!info || !launcher || found.has(info.folder)) continue;
    // A snap's or a flatpak's real folder changes with every update, and the link to it does not.
    const root = hint.launcher ? folder : info.folder.replace(/\/Contents\/Resources$/, "");
    found.set(info.folder, { ...hint, info, launcher, root });
  }
  const rank = ({ configuredAs, info }: Location): number => (configuredAs ? 0 : info.versionSuffix ? 2 : 1);
  const newer = (a: Location, b: Location): number =>
    a.configuredAs ? 0 : b.info.buildNumber.localeCompare(a.info.buildNumber, "en", { numeric: true });
  return [...found.values()].sort((a, b) => rank(a) - rank(b) || newer(a, b));
}

function launcherOf({ folder, launch }: ProductInfo, platform: string): [string] | undefined {
  const forThisSystem = launch.filter(({ os }) => os === (platform === "darwin" ? "macOS" : "Linux"));
  const entry =
    forThisSystem.find(({ arch }) => arch === (process.arch === "arm64" ? "aarch64" : "amd64")) ?? forThisSystem[0];
  return entry && [resolve(folder, entry.launcherPath)];
}

export function toolboxLocations(stateJson: string): string[] {
  const state = parseJson(stateJson);
  const tools = isObject(state) && Array.isArray(state.tools) ? state.tools : [];
  return tools.flatMap((tool) => textIn(tool, "installLocation") ?? []);
}

function toolboxFolders(): string[] {
  const toolbox = join(commonDataFolder(), "Toolbox");
  const listed = toolboxLocations(readForeignFile(join(toolbox, "state.json"))?.text ?? "").filter(isFullPath);
  return [...listed, ...inside(join(toolbox, "apps"))];
}

/** Started through snap's own command, which sets up the environment that the package needs. */
function snaps(system: string): Hint[] {
  return inside(join(system, "snap")).flatMap((snap) => {
    const command = join(dirname(snap), "bin", basename(snap));
    const launcher = existsSync(command) ? ([command] as const) : undefined;
    // Android Studio's snap has its files one folder down.
    return ["current", "current/android-studio"].map((place) => ({
      source: "snap",
      folder: join(snap, place),
      launcher,
    }));
  });
}

function flatpaks(system: string, search: InstallationSearch): Hint[] {
  const flatpak = pathFolders(search)
    .map((folder) => join(folder, "flatpak"))
    .find(existsSync);
  if (!flatpak) return [];
  const apps = [inHome(".local/share/flatpak/app"), join(system, "var/lib/flatpak/app")].flatMap(inside);
  return apps
    .filter((app) => /^com\.(jetbrains\.|google\.AndroidStudio)/.test(basename(app)))
    .flatMap((app) => {
      const files = join(app, "current/active/files");
      const launcher = [flatpak, "run", basename(app)] as const;
      const sandboxHome = inHome(`.var/app/${basename(app)}`);
      const folders = [files, ...inside(files), ...inside(join(files, "extra"))];
      return folders.map((folder) => ({ source: "flatpak", folder, launcher, sandboxHome }));
    });
}

const pathFolders = ({ env }: InstallationSearch): string[] => env.PATH?.split(":") ?? [];
