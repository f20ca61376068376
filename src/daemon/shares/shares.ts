import { RigError } from "../../common/errors.ts";
import type { Problem } from "../../common/problem.ts";
import type { ShareSettings } from "../../config/sections/remotes.ts";
import type { Feature } from "../model/host.ts";
import { reconcile } from "../store/reconcile.ts";
import { Share, type ShareParts } from "./share.ts";

/** Keeps one `Share` for each entry of the config. */
export class Shares implements Feature {
  /** Any change to an entry cuts off those whom the old one let in. */
  private readonly live = new Map<string, Share>();

  constructor(private readonly parts: ShareParts) {
    parts.host.settings.changed.on(() => this.reconcile());
    this.reconcile();
  }

  list(): Share[] {
    return [...this.live.values()];
  }

  /** Serves a share ahead of its entry in the config, and has `save` write that only if it works. */
  async add(settings: ShareSettings, save: () => void): Promise<Share> {
    const key = JSON.stringify(settings);
    const share = this.live.get(key) ?? new Share(settings, this.parts);
    await share.tried;
    try {
      if (share.state !== "ready") throw notServed(share);
      this.live.set(key, share);
      save();
      return share;
    } finally {
      this.reconcile();
      if (this.live.get(key) !== share) share.revoke();
    }
  }

  /** Waits for none of them, since local calls wait for scans. */
  async scan(): Promise<void> {
    for (const share of this.live.values()) share.mend();
  }

  /** Nobody behind a share can start the daemon. */
  isNeeded(): boolean {
    return this.live.size > 0;
  }

  problems(): Problem[] {
    return this.list().flatMap(({ settings: { name }, failure }) =>
      failure
        ? {
            code: "share_down",
            message: `The share ${name} is not served: ${failure}.`,
            mend: `rig keeps trying. \`rigctl share remove ${name}\` ends it.`,
          }
        : [],
    );
  }

  close(): void {
    for (const share of this.live.values()) share.close();
  }

  private reconcile(): void {
    const start = (settings: ShareSettings): Share => new Share(settings, this.parts);
    reconcile(this.live, this.parts.host.settings.current.shares, start, (share) => share.revoke());
  }
}

function notServed({ settings, failure }: Share): RigError {
  return new RigError("backend_unavailable", `The share cannot be served: ${failure}.`, {
    next: settings.command
      ? "The command must run `rig-mcp --listen PATH` with its input open and no terminal, as `docker exec -i` does."
      : "Choose another path with --socket.",
  });
}
