import { execa } from "execa";
import { readUserText } from "../../common/user-files/jsonc.ts";
import { VERSION } from "../../common/version.ts";
import { type LauncherTarget, launcherPath, launcherText } from "../setup/launcher.ts";
import type { Finding } from "./finding.ts";

const START_MS = 20_000;

/** Runs a launcher, if there is one, to see that it still leads to this version of rig. */
export async function checkLauncher(name: LauncherTarget, mend: string): Promise<Omit<Finding, "summary">> {
  const file = launcherPath(name);
  const text = readUserText(file);
  if (text === undefined) return {};
  const { failed, stdout, stderr, shortMessage } = await execa(file, ["--version"], {
    reject: false,
    stdin: "ignore",
    timeout: START_MS,
  });
  if (failed)
    return { problems: [{ code: "launcher_broken", message: `${file} fails: ${stderr || shortMessage}`, mend }] };
  // A sandbox that forbids sockets also silences a Node that prints to one.
  if (stdout && stdout !== VERSION) {
    const message = `${file} starts rig ${stdout}, and this rigctl is ${VERSION}.`;
    return { problems: [{ code: "version_skew", message, mend }] };
  }
  const message = `${file} works, but was written for another Node.js or another copy of rig.`;
  return text === launcherText(name) ? {} : { notes: [{ code: "launcher_stale", message, mend }] };
}
