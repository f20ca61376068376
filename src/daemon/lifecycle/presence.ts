import type { Logger } from "pino";
import { coalesced, type Dispose, Emitter } from "../../common/async.ts";
import type { Agent } from "../model/agent.ts";
import type { Feature, Presence } from "../model/host.ts";

/** Lets a new agent's handshake finish before discovery takes the processor. */
const DISCOVERY_DELAY_MS = 25;

/** Runs discovery while somebody uses the daemon, and only then. */
export class LivePresence implements Presence {
  readonly agents = new Set<Agent>();
  readonly changed = new Emitter();
  /** Whether anything holds the daemon, each time that changes. */
  readonly used = new Emitter<boolean>();
  private features: readonly { feature: Feature; scan(): Promise<void> }[] = [];
  private holds = 0;
  private delay: NodeJS.Timeout | undefined;
  private discovery: { scanned: Promise<void>; stops: Dispose[] } | undefined;

  constructor(private readonly log: Logger) {}

  discoverWith(features: readonly Feature[]): void {
    this.features = features.map((feature) => ({ feature, scan: coalesced(async () => feature.scan?.()) }));
  }

  join(agent: Agent): Dispose {
    const release = this.hold();
    this.agents.add(agent);
    this.changed.emit();
    return () => {
      this.agents.delete(agent);
      this.changed.emit();
      release();
    };
  }

  hold(): Dispose {
    if (this.holds++ === 0) {
      this.used.emit(true);
      this.delay = setTimeout(() => this.scanned(), DISCOVERY_DELAY_MS);
    }
    let held = true;
    return () => {
      if (held && --this.holds === 0) this.rest();
      held = false;
    };
  }

  scanned(): Promise<void> {
    if (this.holds === 0) return this.rescan();
    this.discovery ??= {
      scanned: this.rescan(),
      stops: this.features.flatMap(({ feature }) => this.watch(feature) ?? []),
    };
    return this.discovery.scanned;
  }

  async rescan(): Promise<void> {
    const failed = (err: unknown): void => this.log.error({ err }, "a scan failed");
    await Promise.all(this.features.map(({ scan }) => scan().catch(failed)));
  }

  /** One that throws must not fail the call that began discovery, nor leave the others' watches running for good. */
  private watch(feature: Feature): Dispose | undefined {
    try {
      return feature.watch?.();
    } catch (err) {
      this.log.error({ err }, "a watch failed unexpectedly");
      return undefined;
    }
  }

  private rest(): void {
    clearTimeout(this.delay);
    for (const stop of this.discovery?.stops ?? []) stop();
    this.discovery = undefined;
    this.used.emit(false);
  }
}
