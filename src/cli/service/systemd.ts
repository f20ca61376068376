import { readFileSync } from "node:fs";
import { inPackage } from "../../common/package.ts";
import { inConfigHome } from "../setup/agents.ts";
import { inquire, type ServiceManager, tell } from "./manager.ts";

const UNIT = "rigd.service";

const systemctl = (...args: string[]): Promise<string> => tell("systemctl", "--user", ...args);

/** A unit file's quoting is C's, which JSON's is part of. `%` starts a specifier. */
const quoted = (word: string): string => JSON.stringify(word).replaceAll("%", "%%");

export function systemd(): ServiceManager {
  return {
    name: "systemd",
    file: inConfigHome("systemd/user", UNIT),
    logHint: `journalctl --user -u ${UNIT}`,
    definition(command, env) {
      const lines = [
        `ExecStart=${command.map((word) => quoted(word).replaceAll("$", () => "$$")).join(" ")}`,
        ...Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
      ];
      return readFileSync(inPackage("systemd", UNIT), "utf8").replace(/^ExecStart=.*$/m, () => lines.join("\n"));
    },
    isRunning: async () => (await inquire("systemctl", "--user", "show-environment")) !== undefined,
    pid: async () =>
      Number(await inquire("systemctl", "--user", "show", "-p", "MainPID", "--value", UNIT)) || undefined,
    async start(changed) {
      await systemctl("daemon-reload");
      await systemctl("enable", UNIT);
      // A unit that has hit its start limit refuses to start until this is done.
      await inquire("systemctl", "--user", "reset-failed", UNIT);
      await systemctl(changed ? "restart" : "start", UNIT);
    },
    stop: async () => void (await systemctl("disable", "--now", UNIT)),
    forget: async () => void (await systemctl("daemon-reload")),
  };
}
