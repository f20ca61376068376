import { statSync } from "node:fs";
import { join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import type { Environment } from "../../../../common/environment.ts";
import { userHome } from "../../../../common/home.ts";
import { isObject, parseJson } from "../../../../common/json.ts";
import type { Installation } from "../../../ides/family.ts";
import { namesIn, readForeignFile } from "../../../system/foreign-files.ts";
import { ownProcess, startedBefore } from "../../../system/processes.ts";
import type { DesktopEditor } from "./editors.ts";
import { claimOf, SILENT_EXTENSION } from "./editors.ts";
import { extensionPlans } from "./extensions.ts";
import type { FoundEditor } from "./installations.ts";

export function desktopEditor(editor: DesktopEditor, found: FoundEditor, env: Environment): Installation {
  const { id, product } = editor;
  const command = found.location;
  const settingsRoot =
    process.platform === "darwin"
      ? join(userHome(), "Library", "Application Support")
      : env.XDG_CONFIG_HOME || join(userHome(), ".config");
  const settings = join(settingsRoot, editor.settings);
  const folder = env.VSCODE_EXTENSIONS || join(userHome(), editor.data, "extensions");
  return {
    id,
    product,
    ...found,
    kinds: ["vscode"],
    ...extensionPlans({ product, folder, env, program: (args) => ({ command, args }) }),
    claim: (names) => claimOf(names, editor.marker),
    likelyObstacle: async () => SILENT_EXTENSION,
    lastOpened: async (path) => lastOpened(settings, path),
    async runningPid() {
      const lock = readForeignFile(join(settings, "code.lock"));
      const main = lock && (await ownProcess(Number(lock.text)));
      return lock && main && startedBefore(main, lock.writtenAt) ? main.pid : undefined;
    },
    async open({ path, start }) {
      await start({ command, args: ["--new-window", path] });
    },
  };
}

/** The list of recent folders is in a database, but each folder that was ever open also has a folder of state. */
function lastOpened(settings: string, path: string): number | undefined {
  const storage = join(settings, "User", "workspaceStorage");
  const times = namesIn(storage).flatMap((name) => {
    const note = parseJson(readForeignFile(join(storage, name, "workspace.json"))?.text ?? "");
    const uri = isObject(note) ? String(note.folder) : "";
    return percentDecoded(uri) === `file://${path}` ? statSync(join(storage, name)).mtimeMs : [];
  });
  return times.length > 0 ? Math.max(...times) : undefined;
}
