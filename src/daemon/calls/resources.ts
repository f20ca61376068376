import { type Dispose, Emitter, within } from "../../common/async.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import { RPC_ERROR } from "../../common/wire/rpc.ts";
import { RpcError } from "../link/errors.ts";
import { allPages } from "../link/link.ts";
import type { Agent } from "../model/agent.ts";
import type { Backend, Notification } from "../model/backend.ts";
import { isEndpoint, servesAgent } from "../model/backend.ts";
import type { RelayContext } from "../model/gateway.ts";
import type { Registry } from "../model/host.ts";
import { Subscriptions } from "./subscriptions.ts";

/** A backend slower than this is listed as it was last time. */
const LIST_WAIT_MS = 700;
const LIST_TIMEOUT_MS = 30_000;

const LISTS = {
  "resources/list": { key: "resources", id: "uri" },
  "resources/templates/list": { key: "resourceTemplates", id: "uriTemplate" },
  "prompts/list": { key: "prompts", id: "name" },
} as const;

type ListMethod = keyof typeof LISTS;
type ResourceServer = Backend & Required<Pick<Backend, "request">>;

interface Item {
  readonly backend: ResourceServer;
  /** The backend's own URI or name. */
  readonly theirs: string;
  readonly listed: JsonObject;
}

/** Shows the resources and prompts of all backends as one server's. */
export class ResourceRelay {
  readonly notified = new Emitter<Notification>();
  private readonly lastLists = new WeakMap<Backend, Partial<Record<ListMethod, JsonObject[]>>>();
  /** Those that did not list in time, and are not waited for until they answer again. */
  private readonly late = new WeakSet<Backend>();
  private readonly known = new Map<Backend, Dispose | undefined>();
  private readonly subscriptions = new Subscriptions();

  constructor(private readonly registry: Registry) {
    registry.changed.on(() => this.track());
  }

  async relay(agent: Agent, method: string, params: JsonObject, context: RelayContext): Promise<JsonObject> {
    if (Object.hasOwn(LISTS, method)) {
      const items = await this.list(agent, method as ListMethod);
      return { [LISTS[method as ListMethod].key]: [...items.values()].map(({ listed }) => listed) };
    }
    const { _meta, ...plain } = params;
    switch (method) {
      case "prompts/get": {
        const { backend, theirs } = await this.prompt(agent, params.name);
        return backend.request(method, { ...plain, name: theirs }, context);
      }
      case "resources/read":
        return this.read(agent, String(params.uri), context);
      case "resources/subscribe":
        return this.subscribe(agent, String(params.uri), context);
      case "resources/unsubscribe":
        this.subscriptions.remove(agent, String(params.uri));
        return {};
      case "completion/complete":
        return this.complete(agent, plain, context);
      default:
        throw new RpcError(RPC_ERROR.methodNotFound, `Method not found: ${method.slice(0, 200)}`);
    }
  }

  private servers(): ResourceServer[] {
    return this.registry.backends.filter(isServer).filter(({ state }) => state !== "lost");
  }

  private async list(agent: Agent, method: ListMethod): Promise<Map<string, Item>> {
    const refreshes = this.servers().map((backend) => {
      const wasLate = this.late.has(backend);
      const refresh = this.refresh(backend, method).then(() => this.late.delete(backend));
      return wasLate || within(LIST_WAIT_MS, refresh).then((done) => done ?? this.late.add(backend));
    });
    await Promise.all(refreshes);
    return this.lastList(agent, method);
  }

  /** By the URI or name that agents see. Where two endpoints use one URI, the second gets `rig://<id>/` in front. */
  private lastList(agent: Agent, method: ListMethod): Map<string, Item> {
    const { id } = LISTS[method];
    const items = new Map<string, Item>();
    // A server that is down keeps its URIs, or a read would silently go to its namesake.
    for (const backend of this.registry.backends.filter(isServer).filter((each) => servesAgent(each, agent))) {
      for (const item of this.lastLists.get(backend)?.[method] ?? []) {
        const theirs = item[id];
        if (typeof theirs !== "string" || typeof item.name !== "string") continue;
        const toolPrefix = isEndpoint(backend) ? backend.toolPrefix : undefined;
        const alias = id === "name" ? `${toolPrefix}__${theirs}` : `rig://${toolPrefix}/${theirs}`;
        const ours = toolPrefix && (id === "name" || items.has(theirs)) ? alias : theirs;
        if (!items.has(ours)) items.set(ours, { backend, theirs, listed: { ...item, [id]: ours } });
      }
    }
    return items;
  }

  private async refresh(backend: ResourceServer, method: ListMethod): Promise<void> {
    const context = { signal: AbortSignal.timeout(LIST_TIMEOUT_MS), progress() {} };
    try {
      const items = await allPages((params) => backend.request(method, params, context), LISTS[method].key);
      this.lastLists.set(backend, { ...this.lastLists.get(backend), [method]: items });
    } catch {
      // A backend that has no such list, or is failing, must not hide the others'.
    }
  }

  private async prompt(agent: Agent, name: unknown): Promise<Item> {
    const item =
      this.lastList(agent, "prompts/list").get(String(name)) ??
      (await this.list(agent, "prompts/list")).get(String(name));
    if (!item) throw new RpcError(RPC_ERROR.invalidParams, `No prompt is named ${String(name).slice(0, 200)}`);
    return item;
  }

  /** Who may have a URI: its lister, else those whose templates fit, else anyone, as tools link to unlisted ones. */
  private async owners(agent: Agent, uri: string): Promise<Pick<Item, "backend" | "theirs">[]> {
    const known = this.lastList(agent, "resources/list").get(uri);
    if (known) return [known];
    const [resources, templates] = await Promise.all([
      this.list(agent, "resources/list"),
      this.list(agent, "resources/templates/list"),
    ]);
    const exact = resources.get(uri) ?? templates.get(uri);
    if (exact) return [exact];
    const fitting = [...templates].filter(([ours]) => uri.startsWith(ours.split("{", 1)[0] as string));
    if (fitting.length > 0)
      return fitting.map(([ours, { backend, theirs }]) => ({
        backend,
        theirs: uri.slice(ours.length - theirs.length),
      }));
    const answering = this.servers().filter((backend) => !this.late.has(backend) && servesAgent(backend, agent));
    return answering.map((backend) => ({ backend, theirs: uri }));
  }

  private async read(agent: Agent, uri: string, context: RelayContext): Promise<JsonObject> {
    const owners = await this.owners(agent, uri);
    try {
      return await Promise.any(
        owners.map(({ backend, theirs }) => backend.request("resources/read", { uri: theirs }, context)),
      );
    } catch (error) {
      if (owners.length === 1) throw (error as AggregateError).errors[0];
      throw notFound(uri);
    }
  }

  private async subscribe(agent: Agent, uri: string, context: RelayContext): Promise<JsonObject> {
    const [owner] = await this.owners(agent, uri);
    if (!owner) throw notFound(uri);
    const answer = await owner.backend.request("resources/subscribe", { uri: owner.theirs }, context);
    this.subscriptions.add(agent, uri, { backend: owner.backend, theirs: owner.theirs, notify: context.notify });
    return answer;
  }

  private async complete(agent: Agent, params: JsonObject, context: RelayContext): Promise<JsonObject> {
    const ref = isObject(params.ref) ? params.ref : {};
    const isPrompt = ref.type === "ref/prompt";
    const owner = isPrompt ? await this.prompt(agent, ref.name) : (await this.owners(agent, String(ref.uri)))[0];
    if (!owner) throw notFound(String(ref.uri));
    const theirRef = { ...ref, [isPrompt ? "name" : "uri"]: owner.theirs };
    return owner.backend.request("completion/complete", { ...params, ref: theirRef }, context);
  }

  private track(): void {
    const servers: Backend[] = this.servers();
    this.subscriptions.renewOn(servers.filter(({ state }) => state === "ready"));
    const gone = [...this.known.keys()].filter((backend) => !servers.includes(backend));
    const added = servers.filter((backend) => !this.known.has(backend));
    for (const backend of gone) {
      this.known.get(backend)?.();
      this.known.delete(backend);
    }
    for (const backend of added) {
      const stop = backend.notified?.on((notification) => {
        if (notification.method.endsWith("/list_changed")) this.notified.emit({ method: notification.method });
        else this.subscriptions.pass(backend, notification);
      });
      this.known.set(backend, stop);
    }
    if (gone.length + added.length === 0) return;
    for (const list of ["resources", "prompts"]) this.notified.emit({ method: `notifications/${list}/list_changed` });
  }
}

function isServer(backend: Backend): backend is ResourceServer {
  return backend.request !== undefined;
}

function notFound(uri: string): RpcError {
  return new RpcError(RPC_ERROR.resourceNotFound, "Resource not found", { uri });
}
