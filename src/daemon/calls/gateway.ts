import { Emitter, within } from "../../common/async.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Notification } from "../model/backend.ts";
import type { Gateway } from "../model/gateway.ts";
import type { Host } from "../model/host.ts";
import type { Pipeline } from "./pipeline.ts";
import { ResourceRelay } from "./resources.ts";

/** Codex starts without our tools after about a second, so a new daemon's first scan gets only this long. */
const FIRST_SCAN_MS = 300;

export function createGateway({ presence, registry }: Host, catalog: Catalog, pipeline: Pipeline): Gateway {
  const notified = new Emitter<Notification>();
  const resources = new ResourceRelay(registry);
  resources.notified.on((notification) => notified.emit(notification));
  catalog.changed.on(() => notified.emit({ method: "notifications/tools/list_changed" }));
  let firstScan: Promise<unknown> | undefined;
  const settled = (): Promise<unknown> => {
    firstScan ??= within(FIRST_SCAN_MS, presence.scanned());
    return firstScan;
  };
  return {
    notified,
    join(agent) {
      const leave = presence.join(agent);
      return () => {
        pipeline.agentLeft(agent);
        leave();
      };
    },
    async tools(agent) {
      await settled();
      return catalog.listFor(agent);
    },
    reads: () => catalog.all().flatMap((entry) => (entry.class === "read" ? [entry.definition.name] : [])),
    call: (...request) => pipeline.call(...request),
    refuse: (agent, tool, input, error) => pipeline.refuse(agent, tool, input, error),
    async relay(agent, method, params, context) {
      await settled();
      return resources.relay(agent, method, params, context);
    },
  };
}
