import type { Oversight } from "../model/call.ts";
import type { Host } from "../model/host.ts";
import { Allowances } from "../oversight/allowances.ts";
import { Gate } from "../oversight/gate.ts";
import { Policy } from "../oversight/policy.ts";
import { ReviewQueue } from "../oversight/queue.ts";
import type { Part } from "./part.ts";

export function wireOversight(host: Host): Part & { oversight: Oversight } {
  const allowances = new Allowances(host.log);
  const policy = new Policy(host, allowances);
  const queue = new ReviewQueue(policy);
  return {
    features: [allowances],
    oversight: new Gate(policy, queue),
    services: async () => [(await import("../control/oversight.ts")).oversightService(queue, allowances, host)],
  };
}
