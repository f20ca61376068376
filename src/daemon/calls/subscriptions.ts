import type { Agent } from "../model/agent.ts";
import type { Backend, Notification } from "../model/backend.ts";
import { isEndpoint, servesAgent } from "../model/backend.ts";

const UPDATED = "notifications/resources/updated";
const RENEW_TIMEOUT_MS = 30_000;

interface Subscription {
  backend: Backend;
  /** The backend's own URI. */
  readonly theirs: string;
  notify(notification: Notification): void;
}

/** Agents' subscriptions to resources, which outlast the sessions of the servers behind them. */
export class Subscriptions {
  /** By the URI that the agent knows. */
  private readonly byAgent = new Map<Agent, Map<string, Subscription>>();
  private ready: readonly Backend[] = [];

  add(agent: Agent, uri: string, subscription: Subscription): void {
    if (agent.left.aborted) return;
    const own = this.byAgent.get(agent);
    if (!own) agent.left.addEventListener("abort", () => this.byAgent.delete(agent));
    this.byAgent.set(agent, (own ?? new Map()).set(uri, subscription));
  }

  /** The backend's own subscription stays, since other agents may share it. */
  remove(agent: Agent, uri: string): void {
    this.byAgent.get(agent)?.delete(uri);
  }

  /** Hands an update on to those who asked for it. */
  pass(from: Backend, { method, params }: Notification): void {
    if (method !== UPDATED) return;
    for (const own of this.byAgent.values()) {
      for (const [uri, { backend, theirs, notify }] of own) {
        if (backend === from && theirs === params?.uri) notify({ method, params: { uri } });
      }
    }
  }

  /** Takes all servers that are ready now. One that was not before has a new session, with no subscriptions. */
  renewOn(ready: readonly Backend[]): void {
    const returned = ready.filter((backend) => !this.ready.includes(backend));
    this.ready = ready;
    for (const backend of returned) for (const theirs of this.moveTo(backend)) this.renew(backend, theirs);
  }

  /** An endpoint whose settings have changed comes back as another backend. Returns the URIs that it owes. */
  private moveTo(backend: Backend): Set<string> {
    const uris = new Set<string>();
    for (const [agent, own] of this.byAgent) {
      for (const subscription of own.values()) {
        if (identityOf(subscription.backend) !== identityOf(backend) || !servesAgent(backend, agent)) continue;
        subscription.backend = backend;
        uris.add(subscription.theirs);
      }
    }
    return uris;
  }

  private async renew(backend: Backend, uri: string): Promise<void> {
    const context = { signal: AbortSignal.timeout(RENEW_TIMEOUT_MS), progress() {} };
    await backend.request?.("resources/subscribe", { uri }, context).catch(() => {});
    // It may have changed meanwhile. If it has gone, the read that follows tells the agent so.
    this.pass(backend, { method: UPDATED, params: { uri } });
  }
}

const identityOf = (backend: Backend): string => (isEndpoint(backend) ? backend.toolPrefix : backend.name);
