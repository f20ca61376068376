import { mcpSocket, rigHome } from "../../common/home.ts";
import type { Problem } from "../../common/problem.ts";
import { isNewer, VERSION } from "../../common/version.ts";
import { isListening } from "../../common/wire/dial.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import type { Reached } from "../daemon.ts";
import { shortPath } from "../output.ts";
import { describeService, serviceManager, serviceStatus } from "../service/service.ts";
import type { Finding } from "./finding.ts";
import { checkLauncher } from "./launcher.ts";

export async function checkDaemon({ daemon, info }: Reached): Promise<Finding> {
  const problems: Problem[] = [...(await daemon.call(DaemonService.method.status, {})).problems];
  if (info.version !== VERSION) {
    problems.unshift({
      code: "version_skew",
      message: `The daemon is ${info.version}, and this rigctl is ${VERSION}.`,
      mend: isNewer(info.version, VERSION) ? "Upgrade or remove this older copy of rig." : "Run `rigctl restart`.",
    });
  }
  if (!(await isListening(mcpSocket()))) {
    const message = `The daemon runs, but nothing listens for agents on ${mcpSocket()}.`;
    problems.unshift({ code: "socket_missing", message, mend: "Run `rigctl restart`." });
  }
  return { summary: `rigd ${info.version}, pid ${info.pid}, in ${shortPath(rigHome())}`, problems };
}

export async function checkService(): Promise<Finding> {
  const manager = serviceManager();
  const status = await serviceStatus(manager);
  if (status.state === "not_installed") return { summary: "not installed, and not needed" };
  if (!(await manager.isRunning())) return { summary: `installed; ${manager.name} cannot be asked from here` };
  const { problems = [], notes } = await checkLauncher("rigd", "Run `rigctl service install`.");
  const mend = `Run \`rigctl service install\`; \`${manager.logHint}\` shows why it stopped.`;
  const stopped = status.pid ? [] : [{ code: "service_stopped", message: describeService(status), mend }];
  return { summary: `${status.state}, under ${manager.name}`, problems: [...problems, ...stopped], notes };
}
