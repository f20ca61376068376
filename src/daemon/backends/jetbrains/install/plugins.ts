import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Environment } from "../../../../common/environment.ts";
import { RigError } from "../../../../common/errors.ts";
import { StoredList } from "../../../../common/stored-list.ts";
import { writing } from "../../../../common/user-files/write.ts";
import type { ProvisionStep } from "../../../ides/family.ts";
import { lastLines } from "../../../ides/programs.ts";
import { namesIn } from "../../../system/foreign-files.ts";

const INSTALL_MS = 10 * 60_000;

const installedSchema = z.object({
  ide: z.string(),
  plugin: z.string(),
  folder: z.string(),
  names: z.array(z.string()),
});

type Installed = z.infer<typeof installedSchema>;

/** What each installation of a plugin added to an IDE's plugins folder, so that an undo can remove it. */
const record = new StoredList("jetbrains-plugins.json", 1, "installed", installedSchema);

function setInstalled({ plugin, folder }: Pick<Installed, "plugin" | "folder">, now: Installed[]): void {
  record.replace((each) => each.plugin === plugin && each.folder === folder, now);
}

export interface PluginTarget {
  readonly ide: string;
  /** The IDE's plugins folder. */
  readonly folder: string;
  readonly launcher: readonly [string, ...string[]];
  readonly env: Environment;
}

/** Nothing if rig has installed it before and it is still there. */
export function installSteps({ ide, folder, launcher, env }: PluginTarget, plugin: string): ProvisionStep[] {
  const earlier = record.all().find((each) => each.plugin === plugin && each.folder === folder);
  if (earlier?.names.every((name) => existsSync(join(folder, name)))) return [];
  async function apply(): Promise<void> {
    const { execa } = await import("execa");
    const before = namesIn(folder);
    const [command, ...args] = [...launcher, "installPlugins", plugin];
    const options = { env, extendEnv: false, stdin: "ignore", all: true, reject: false, timeout: INSTALL_MS } as const;
    const { failed, all = "", shortMessage } = await execa(command, args, options);
    const names = namesIn(folder).filter((name) => !before.includes(name));
    if (names.length > 0) setInstalled({ plugin, folder }, [{ ide, plugin, folder, names }]);
    if (!failed && (names.length > 0 || /already installed/i.test(all))) return;
    throw new RigError(
      "backend_error",
      `${plugin} was not installed: ${lastLines(all) || shortMessage || "nothing was added"}`,
      {
        next: "Check the id, and that the IDE can reach its plugin repository.",
      },
    );
  }
  return [{ description: `install the plugin ${plugin}`, needsStopped: true, apply }];
}

export function removalSteps(ide: string): ProvisionStep[] {
  return record
    .all()
    .filter((each) => each.ide === ide)
    .map((each) => ({
      description: `remove the plugin ${each.plugin} from ${each.folder}`,
      needsStopped: true,
      apply() {
        for (const name of each.names) {
          writing(each.folder, () => rmSync(join(each.folder, name), { recursive: true, force: true }));
        }
        setInstalled(each, []);
      },
    }));
}
