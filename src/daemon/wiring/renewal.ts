import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { inRigHome } from "../../common/home.ts";
import { inPackage } from "../../common/package.ts";
import type { Host } from "../model/host.ts";

/**
 * An upgrade runs no setup, so a launcher from before the stand-in would stay until rig had gone. This waits for an
 * agent, since a daemon that a command started may be serving `rigctl setup` itself.
 */
export function renewSetupOnce({ presence, log }: Pick<Host, "presence" | "log">): void {
  const stop = presence.changed.on(async () => {
    if ([...presence.agents].every(({ fromCommand }) => fromCommand)) return;
    stop();
    const launcher = await readFile(inRigHome("bin", "rig-mcp"), "utf8").catch(() => undefined);
    if (!launcher?.includes("Written by rigctl") || launcher.includes("rig_is_missing")) return;
    execFile(process.execPath, [inPackage("dist", "rigctl.cjs"), "setup", "--renew"], (err, report) =>
      log.info({ err, report }, "renewed an earlier setup"),
    );
  });
}
