import { join } from "node:path";
import { userHome } from "../../../../common/home.ts";
import { namesIn } from "../../../system/foreign-files.ts";

/** Google's is for Android Studio. */
const VENDORS = ["JetBrains", "Google"];

export interface Directories {
  readonly config: string;
  readonly system: string;
  readonly plugins: string;
  readonly logs: string;
}

function roots(env: NodeJS.ProcessEnv): Record<"config" | "cache" | "data", string> {
  const inHome = (path: string): string => join(userHome(), path);
  if (process.platform === "darwin") {
    const support = inHome("Library/Application Support");
    return { config: support, cache: inHome("Library/Caches"), data: support };
  }
  return {
    config: env.XDG_CONFIG_HOME || inHome(".config"),
    cache: env.XDG_CACHE_HOME || inHome(".cache"),
    data: env.XDG_DATA_HOME || inHome(".local/share"),
  };
}

/** An IDE started from the desktop may lack the XDG variables of the shell that started the daemon. */
const eitherRoot = (kind: "config" | "data"): string[] => [...new Set([roots(process.env)[kind], roots({})[kind]])];

/** Where one version of a product keeps its files, unless the user moved them. */
export function directoriesOf(vendor: string, dataDirectoryName: string, env = process.env): Directories {
  const under = (root: string): string => join(root, vendor, dataDirectoryName);
  const { config, cache, data } = roots(env);
  const isMac = process.platform === "darwin";
  return {
    config: under(config),
    system: under(cache),
    plugins: isMac ? join(under(config), "plugins") : under(data),
    logs: isMac ? under(join(userHome(), "Library/Logs")) : join(under(cache), "log"),
  };
}

/** What all products share: `Toolbox` and `discovery` are in it. */
export function commonDataFolder(): string {
  return join(roots(process.env).data, "JetBrains");
}

export function discoveryFolders(): string[] {
  return eitherRoot("data").map((root) => join(root, "JetBrains", "discovery"));
}

/** The config folder of every version that ever ran here. One does not prove an installation. */
export function configFolders(): string[] {
  const parents = eitherRoot("config").flatMap((root) => VENDORS.map((vendor) => join(root, vendor)));
  return parents.flatMap((parent) => namesIn(parent).flatMap((name) => (/\d/.test(name) ? join(parent, name) : [])));
}
