import { Emitter } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import type { Problem } from "../../common/problem.ts";
import { didYouMean } from "../../common/suggest.ts";
import { matchesWildcard } from "../../common/wildcard.ts";
import type { Agent } from "../model/agent.ts";
import type { Backend, BackendTool } from "../model/backend.ts";
import type { Host } from "../model/host.ts";
import type { OwnTool } from "../model/tool.ts";
import { type CatalogEntry, mergedEntry, type Offer, offersOf, ownEntry, type ToolSource } from "./entries.ts";
import { sourceKey, ToolMemory } from "./memory.ts";
import type { Definition } from "./repair.ts";
import { shortlist } from "./shortlist.ts";

/** Every tool that can be called, each under one name however many servers offer it. */
export class Catalog {
  /** The tool list may differ now. */
  readonly changed = new Emitter();
  private readonly memory: ToolMemory;
  private readonly own = new Map<string, CatalogEntry>();
  private readonly offers = new WeakMap<readonly BackendTool[], Map<string, Offer>>();
  private entries = new Map<string, CatalogEntry>();
  private listable: CatalogEntry[] = [];
  /** What the present entries were built from, to see cheaply that nothing changed. */
  private builtFrom: unknown[] = [];
  /** Who last offered each tool that has gone. */
  private readonly gone = new Map<string, string>();

  constructor(private readonly host: Pick<Host, "log" | "registry" | "settings">) {
    this.memory = new ToolMemory(host.log);
  }

  start(ownTools: readonly OwnTool[]): void {
    for (const tool of ownTools) this.own.set(tool.name, ownEntry(tool));
    this.host.registry.changed.on(() => this.refresh());
    const configure = (): void => {
      this.refresh();
      this.memory.keepConfigured(this.host.settings.current);
    };
    this.host.settings.changed.on(configure);
    configure();
  }

  find(name: string): CatalogEntry | undefined {
    return this.entries.get(name);
  }

  all(): CatalogEntry[] {
    return [...this.entries.values()];
  }

  /** A live backend's tools, by the names that agents see. */
  offersOf(source: ToolSource): ReadonlyMap<string, Offer> {
    if (source.tools.length === 0) return new Map();
    const offers = this.offers.get(source.tools) ?? offersOf(source, (name) => this.own.has(name));
    this.offers.set(source.tools, offers);
    return offers;
  }

  listFor({ readOnly, tools, fromRemote, fence }: Agent): Definition[] {
    const wanted = this.listable.filter(
      (entry) =>
        (!readOnly || entry.class === "read" || entry.own?.name === "call_ide_tool") &&
        (!fromRemote || entry.own || entry.sources.some(({ kind }) => kind !== "remote")) &&
        (fence?.offers(entry.definition.name) ?? true) &&
        (tools?.some((pattern) => matchesWildcard(pattern, entry.definition.name)) ?? true),
    );
    const listed = fromRemote ? wanted : shortlist(wanted, this.host.settings.current.maxTools);
    return listed.map(({ definition }) => definition);
  }

  missing(name: string): RigError {
    const former = this.gone.get(name);
    const next = "Call search_ide_tools to see what there is.";
    if (former)
      return new RigError("tool_unavailable", `The tool ${name} has gone: ${former} no longer offers it.`, { next });
    const suggestion = didYouMean(name, [...this.entries.keys()]);
    return new RigError("unknown_tool", `There is no tool named "${name.slice(0, 200)}".${suggestion}`, { next });
  }

  problems(): Problem[] {
    return this.memory.problems();
  }

  private refresh(): void {
    const { registry, settings } = this.host;
    const backends = registry.backends.filter(({ role }) => role !== "headless");
    const hidden = [...this.own.values()].filter(({ own }) => own?.listed?.() === false);
    const builtFrom = [
      settings.current.maxTools,
      ...hidden,
      ...backends.flatMap((each) => [each, each.tools, each.tools.length === 0 && each.state]),
    ];
    if (builtFrom.length === this.builtFrom.length && builtFrom.every((part, at) => part === this.builtFrom[at]))
      return;
    this.builtFrom = builtFrom;
    const versions = this.versionsByName(backends);
    const relayed = [...versions].filter(([name]) => !this.own.has(name)).sort(([a], [b]) => (a < b ? -1 : 1));
    const entries = new Map([...this.own, ...relayed.map(([name, all]) => [name, mergedEntry(all)] as const)]);
    for (const [name, { sources }] of this.entries) {
      if (!entries.has(name)) this.gone.set(name, sources[0]?.product ?? "its server");
    }
    this.entries = entries;
    this.listable = this.all().filter((entry) => !hidden.includes(entry) || versions.has(entry.definition.name));
    this.changed.emit();
  }

  private versionsByName(backends: readonly Backend[]): Map<string, [ToolSource, Offer][]> {
    const live = backends.filter((backend) => backend.tools.length > 0);
    this.memory.remember(live);
    const liveKeys = new Set(live.map(sourceKey));
    const down = new Set(backends.filter(({ state }) => state !== "ready").map(sourceKey));
    // An IDE may come back at any time. An endpoint or remote only can while it is configured.
    const remembered = this.memory
      .all()
      .filter(({ key, kind }) => !liveKeys.has(key) && (down.has(key) || (kind !== "endpoint" && kind !== "remote")));
    const keyed = [
      ...live.map((backend) => [sourceKey(backend), backend] as const),
      ...remembered.map((source) => [source.key, source] as const),
    ];
    const versions = new Map<string, [ToolSource, Offer][]>();
    for (const [, source] of keyed.sort(([a], [b]) => (a < b ? -1 : 1))) {
      for (const [name, offer] of this.offersOf(source)) {
        if (!versions.has(name)) versions.set(name, []);
        versions.get(name)?.push([source, offer]);
      }
    }
    return versions;
  }
}
