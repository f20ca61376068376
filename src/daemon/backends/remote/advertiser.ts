import { once } from "node:events";
import { inPackage } from "../../../common/package.ts";
import type { Problem } from "../../../common/problem.ts";
import { type StartedCommand, startCommand } from "../../link/child.ts";
import type { Feature, Host } from "../../model/host.ts";

const RESTART_AFTER_MS = 60_000;

/** Advertises over mDNS from a process of its own: the library throws on some packets and network changes. */
export class Advertiser implements Feature {
  private running: StartedCommand | undefined;
  private restartTimer: NodeJS.Timeout | undefined;
  private settingsUsed: string | undefined;
  private failure: string | undefined;

  constructor(private readonly host: Pick<Host, "settings" | "log">) {
    host.settings.changed.on(() => this.reconcile());
    this.reconcile();
  }

  isNeeded(): boolean {
    return this.host.settings.current.mdns.advertise;
  }

  problems(): Problem[] {
    if (!this.failure) return [];
    const mend = 'rig tries again each minute. To stop that, set "mdns.advertise" to false.';
    return [{ code: "mdns_failed", message: `Advertising over mDNS stopped: ${this.failure}.`, mend }];
  }

  close(): void {
    clearTimeout(this.restartTimer);
    this.running?.close();
    this.running = undefined;
    this.failure = undefined;
  }

  private reconcile(): void {
    const settings = JSON.stringify(this.host.settings.current.mdns);
    if (settings === this.settingsUsed) return;
    this.settingsUsed = settings;
    this.close();
    if (this.isNeeded()) this.advertise();
  }

  private async advertise(): Promise<void> {
    const { name, sshPort } = this.host.settings.current.mdns;
    const options = ["--until-input-ends", "--ssh-port", String(sshPort), ...(name ? ["--name", name] : [])];
    const args = [inPackage("dist", "rigctl.cjs"), "remote", "advertise", ...options];
    const started = startCommand({ command: process.execPath, args });
    this.running = started;
    this.failure = undefined;
    started.output.on("error", () => {});
    await once(started.input.resume(), "close").catch(() => {});
    const failure = await started.explain("it was killed");
    if (this.running !== started) return;
    this.failure = failure;
    this.host.log.warn({ failure }, "mDNS stopped");
    this.restartTimer = setTimeout(() => this.advertise(), RESTART_AFTER_MS);
  }
}
