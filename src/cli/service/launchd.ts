import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import plist from "plist";
import { inRigHome } from "../../common/home.ts";
import { inPackage } from "../../common/package.ts";
import { inHome } from "../setup/agents.ts";
import { inquire, type ServiceManager, tell } from "./manager.ts";

const LABEL = "local.rigd";
const UNLOAD_MS = 25_000;

export function launchd(): ServiceManager {
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${LABEL}`;
  const file = inHome("Library/LaunchAgents", `${LABEL}.plist`);
  const output = inRigHome("launchd.log");
  const describe = (): Promise<string | undefined> => inquire("launchctl", "print", target);
  const isLoaded = async (): Promise<boolean> => (await describe()) !== undefined;
  const stop = async (): Promise<void> => {
    if (await isLoaded()) await tell("launchctl", "bootout", target);
    // bootout may return while the job is still stopping, and a bootstrap would then fail.
    const deadline = performance.now() + UNLOAD_MS;
    while (performance.now() < deadline && (await isLoaded())) await sleep(100);
  };
  return {
    name: "launchd",
    file,
    logHint: `cat ${output}`,
    definition(command, env) {
      const shipped = plist.parse(readFileSync(inPackage("systemd", `${LABEL}.plist`), "utf8")) as plist.PlistObject;
      const own = { ProgramArguments: command, EnvironmentVariables: env, StandardErrorPath: output };
      return `${plist.build({ ...shipped, ...own })}\n`;
    },
    isRunning: async () => (await inquire("launchctl", "print", domain)) !== undefined,
    pid: async () => Number(/^\s*pid = (\d+)/m.exec((await describe()) ?? "")?.[1]) || undefined,
    async start(changed) {
      if (changed) await stop();
      if (await isLoaded()) await tell("launchctl", "kickstart", target);
      else await tell("launchctl", "bootstrap", domain, file);
    },
    stop,
    forget: async () => {},
  };
}
