import { type Dispose, within } from "../../../common/async.ts";
import { RigError } from "../../../common/errors.ts";
import type { Problem } from "../../../common/problem.ts";
import { didYouMean } from "../../../common/suggest.ts";
import { DEFAULT_ENDPOINT_VARIABLE } from "../../../common/wire/shim-protocol.ts";
import { type EndpointSettings, endpointSchema } from "../../../config/sections/endpoints.ts";
import type { Adopter } from "../../link/adopter.ts";
import type { Agent } from "../../model/agent.ts";
import type { Feature, Host } from "../../model/host.ts";
import { reconcile } from "../../store/reconcile.ts";
import { describeAddress } from "./connect.ts";
import { Endpoint } from "./endpoint.ts";

/** A scan holds up calls for projects, and a hung endpoint may delay nothing. */
const SCAN_WAIT_MS = 250;

/** Keeps one `Endpoint` for each entry of the config, and for each JETBRAINS_MCP_URL of a connected agent. */
export class Endpoints implements Feature {
  /** By the JSON of their settings, so that any change to an entry makes a new connection. */
  private readonly live = new Map<string, Endpoint>();
  private readonly disconnected = new Set<string>();
  private watching = false;

  constructor(
    private readonly host: Host,
    private readonly adopt: Adopter,
  ) {
    host.settings.changed.on(() => this.reconcile());
    host.presence.changed.on(() => this.reconcile());
    this.reconcile();
  }

  async scan(): Promise<void> {
    const waitedFor = [...this.live.values()].flatMap((endpoint) => {
      const attempt = endpoint.connect();
      return endpoint.state === "starting" || endpoint.adopted ? [attempt] : [];
    });
    await within(SCAN_WAIT_MS, Promise.all(waitedFor));
  }

  watch(): Dispose {
    const set = (watching: boolean): void => {
      this.watching = watching;
      for (const endpoint of this.live.values()) endpoint.setRetrying(watching);
    };
    set(true);
    return () => set(false);
  }

  /** Each endpoint's settings, with its connection unless it is disconnected. */
  list(): { settings: EndpointSettings; endpoint?: Endpoint }[] {
    return this.wanted().map((settings) => ({ settings, endpoint: this.live.get(JSON.stringify(settings)) }));
  }

  settingsOf(id: string): EndpointSettings {
    const wanted = this.wanted();
    const found = wanted.find((settings) => settings.id === id);
    if (found) return found;
    const suggestion = didYouMean(
      id,
      wanted.map((settings) => settings.id),
    );
    throw new RigError("not_found", `There is no endpoint "${id}".${suggestion}`, {
      next: "Run `rigctl endpoint list`.",
    });
  }

  /** Until `reconnect`, or until the daemon restarts. */
  disconnect(id: string): void {
    this.settingsOf(id);
    this.disconnected.add(id);
    this.reconcile();
  }

  reconnect(id: string): void {
    this.disconnect(id);
    this.disconnected.delete(id);
    this.reconcile();
  }

  /** Resolves when the present attempt to connect has ended, either way. */
  async connected(id: string): Promise<void> {
    await Promise.all([...this.live.values()].map((endpoint) => endpoint.settings.id === id && endpoint.connect()));
  }

  problems(): Problem[] {
    const down = [...this.live.values()].filter(({ state }) => state === "lost");
    const malformed = [...this.host.presence.agents].filter((agent) => agent.defaultEndpoint && !defaultOf(agent));
    return [
      ...down.map(({ settings, failure, advice }) => ({
        code: "endpoint_down",
        message: `The endpoint ${settings.id} (${describeAddress(settings)}) is down: ${failure}.`,
        mend: advice ?? `Start its server, or run \`rigctl endpoint remove ${settings.id}\`.`,
      })),
      ...malformed.map(({ name }) => ({
        code: "endpoint_url_invalid",
        message: `${DEFAULT_ENDPOINT_VARIABLE} of the agent ${name} is not an http or https URL.`,
        mend: "Correct or remove the variable, and restart that agent.",
      })),
    ];
  }

  close(): void {
    for (const endpoint of this.live.values()) endpoint.close();
  }

  private wanted(): EndpointSettings[] {
    const ofAgents = [...this.host.presence.agents].flatMap((agent) => defaultOf(agent) ?? []);
    const all = [...this.host.settings.current.endpoints, ...ofAgents];
    return [...new Map(all.map((settings) => [JSON.stringify(settings), settings])).values()];
  }

  private reconcile(): void {
    const all = this.wanted();
    for (const id of this.disconnected) if (!all.some((settings) => settings.id === id)) this.disconnected.delete(id);
    const connected = all.filter(({ id }) => !this.disconnected.has(id));
    reconcile(
      this.live,
      connected,
      (settings) => this.start(settings),
      (endpoint) => endpoint.close(),
    );
  }

  private start(settings: EndpointSettings): Endpoint {
    const names = new Set([...this.live.values()].map(({ name }) => name));
    let name = settings.id;
    for (let number = 2; names.has(name); number++) name = `${settings.id}-${number}`;
    const endpoint = new Endpoint(name, settings, this.host, this.adopt, (agent) => this.serves(settings, agent));
    endpoint.setRetrying(this.watching);
    if (this.watching) endpoint.connect();
    return endpoint;
  }

  /** Agents may disagree on what `default` is. Each gets its own, and one that gave none gets the first. */
  private serves(settings: EndpointSettings, agent: Agent): boolean {
    if (settings.id !== "default") return true;
    return settings.url === (defaultOf(agent) ?? this.wanted().find(({ id }) => id === "default"))?.url;
  }
}

function defaultOf({ defaultEndpoint }: Agent): EndpointSettings | undefined {
  return defaultEndpoint ? endpointSchema.safeParse({ id: "default", url: defaultEndpoint }).data : undefined;
}
