import type { Oversight } from "../model/call.ts";
import type { Host } from "../model/host.ts";
import { Allowances } from "../oversight/allowances.ts";
import { CallLog } from "../oversight/call-log.ts";
import { elicit } from "../oversight/elicit.ts";
import { Gate } from "../oversight/gate.ts";
import { Notifier } from "../oversight/notifier.ts";
import { Policy } from "../oversight/policy.ts";
import { ReviewQueue } from "../oversight/queue.ts";
import type { Part } from "./part.ts";

export function wireOversight(host: Host): Part & { oversight: Oversight } {
  const allowances = new Allowances(host);
  const policy = new Policy(host, allowances);
  const queue = new ReviewQueue(policy);
  const log = new CallLog(host);
  const notifier = new Notifier(host.log);
  queue.added.on((review) => {
    const wanted = host.settings.current.policy;
    if (wanted.notify) notifier.announce(review);
    if (wanted.elicit) elicit(review, queue);
  });
  return {
    features: [allowances, log],
    oversight: new Gate(policy, queue, log),
    services: async () => [(await import("../control/oversight.ts")).oversightService(queue, allowances, host)],
  };
}
