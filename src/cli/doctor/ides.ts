import { existsSync } from "node:fs";
import { release } from "node:os";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import { IdeService, type ListInstallationsResponse } from "../../gen/rig/v1/ides_pb.ts";
import type { DaemonConnection } from "../connection.ts";
import { caller } from "../daemon.ts";
import { asProblemsIf, type Finding } from "./finding.ts";

export const listInstallations = (daemon: DaemonConnection): Promise<ListInstallationsResponse> =>
  daemon.call(IdeService.method.listInstallations, { caller: caller() });

export async function checkIdes(daemon: DaemonConnection): Promise<Finding> {
  const { installations, problems, display, autoLaunch } = await listInstallations(daemon);
  const used = installations.filter(({ shadowed }) => !shadowed);
  const noDisplay = {
    code: "no_display",
    message: "There is no display, so rig cannot launch an IDE.",
    mend: "Start the agent from your desktop session, or set DISPLAY or WAYLAND_DISPLAY for it.",
  };
  return {
    summary:
      used.map(({ product, running }) => (running ? `${product} (running)` : product)).join(", ") ||
      "none installed; the code tools use language servers",
    problems: [...problems, ...(!display && autoLaunch && used.length > 0 ? [noDisplay] : [])],
  };
}

export const isWsl = (): boolean => Boolean(process.env.WSL_DISTRO_NAME) || /microsoft/i.test(release());

export async function checkWsl(daemon: DaemonConnection): Promise<Finding> {
  // WSL puts Windows's PATH after its own, which gives away the Windows user's folder.
  const appData = /[^:]*\/AppData(?=\/)/.exec(process.env.PATH ?? "")?.[0];
  const hasWindowsIde = appData !== undefined && existsSync(`${appData}/Roaming/JetBrains`);
  const { backends } = await daemon.call(DaemonService.method.status, {});
  const reachesIde = backends.some(({ kind }) => kind === "jetbrains" || kind === "steroid");
  const blind = {
    code: "wsl",
    message:
      "Inside WSL rig cannot find or launch an IDE that runs on Windows, and its port is out of reach by default.",
    mend: "Run the IDE inside WSL. Or set networkingMode=mirrored in .wslconfig, and add the IDE's URL with `rigctl endpoint add`.",
  };
  return {
    summary: process.env.WSL_DISTRO_NAME ?? release(),
    ...asProblemsIf(hasWindowsIde, reachesIde ? [] : [blind]),
  };
}
