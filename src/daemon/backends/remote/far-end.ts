import { setTimeout as sleep } from "node:timers/promises";
import { abortable, deferred } from "../../../common/async.ts";
import type { JsonObject } from "../../../common/json.ts";
import type { Agent } from "../../model/agent.ts";
import type { Gateway } from "../../model/gateway.ts";
import type { Host } from "../../model/host.ts";
import { OVERVIEW, type Overview, withDigest } from "./overview.ts";

/** Gathers a burst of changes into one answer. */
const SETTLE_MS = 100;

/** The gateway, also answering the rigs that have this one as a remote. */
export function answeringRigs(gateway: Gateway, host: Host, overviewFor: (agent: Agent) => Overview): Gateway {
  async function nextOverview(agent: Agent, since: unknown, signal: AbortSignal): Promise<JsonObject> {
    await host.presence.scanned();
    for (;;) {
      const overview = withDigest(overviewFor(agent));
      if (overview.digest !== since) return { ...overview };
      const changed = deferred();
      const stops = [host.registry.changed, host.registry.projectNamed, gateway.notified].map((each) =>
        each.on(() => changed.resolve()),
      );
      await abortable(changed.promise, signal).finally(() => {
        for (const stop of stops) stop();
      });
      await sleep(SETTLE_MS);
    }
  }
  return {
    ...gateway,
    relay: (agent, method, params, context) =>
      method === OVERVIEW && agent.fromRemote
        ? nextOverview(agent, params.since, context.signal)
        : gateway.relay(agent, method, params, context),
  };
}
