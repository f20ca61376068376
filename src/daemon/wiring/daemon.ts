import type { Logger } from "pino";
import type { Problem } from "../../common/problem.ts";
import { AgentDoor } from "../agents/door.ts";
import { BackendFinder } from "../calls/backend-finder.ts";
import { Dispatcher } from "../calls/dispatch.ts";
import { createGateway } from "../calls/gateway.ts";
import { Jobs } from "../calls/jobs.ts";
import { Pipeline } from "../calls/pipeline.ts";
import { ProjectFinder } from "../calls/project-finder.ts";
import { Catalog } from "../catalog/catalog.ts";
import type { ControlServer } from "../control/server.ts";
import { Lifecycle } from "../lifecycle/lifecycle.ts";
import { LivePresence } from "../lifecycle/presence.ts";
import type { Gateway } from "../model/gateway.ts";
import type { Feature } from "../model/host.ts";
import { mergeTraits } from "../model/ide-traits.ts";
import { LiveRegistry } from "../registry/registry.ts";
import { LiveSettings } from "../store/settings.ts";
import { catalogTools } from "../tools/catalog-tools.ts";
import { jobTools } from "../tools/job-tools.ts";
import { listProjectsTool } from "../tools/list-projects.ts";
import { wireCode } from "./code.ts";
import { wireEndpoints } from "./endpoints.ts";
import { ideFamilies } from "./families.ts";
import { wireIdes } from "./ides.ts";
import { wireOversight } from "./oversight.ts";
import type { Part } from "./part.ts";
import { wireRemote } from "./remote.ts";
import { renewSetupOnce } from "./renewal.ts";

export interface Daemon {
  readonly settings: LiveSettings;
  readonly lifecycle: Lifecycle;
  readonly gateway: Gateway;
  readonly door: AgentDoor;
  readonly pipeline: Pipeline;
  readonly features: readonly Feature[];
  loadControl(): Promise<ControlServer>;
}

/** Builds every part of the daemon and hands each the others that it needs. */
export function wireDaemon(log: Logger, autoStarted: boolean): Daemon {
  const settings = new LiveSettings(log);
  const registry = new LiveRegistry(log);
  const presence = new LivePresence(log);
  const families = ideFamilies();
  const core = { log, settings, registry, presence, ideTraits: mergeTraits(families.map(({ traits }) => traits)) };
  const ides = wireIdes(core, families);
  const host = { ...core, trust: ides.trust };

  const review = wireOversight(host);
  const catalog = new Catalog(host);
  const projects = new ProjectFinder(host);
  const backends = new BackendFinder(host, catalog, ides.launcher, review.oversight);
  const jobs = new Jobs(settings);
  const dispatcher = new Dispatcher(host, catalog, projects, backends, review.oversight);
  const pipeline = new Pipeline(host, dispatcher, jobs, review.oversight);
  const gateway = createGateway(host, catalog, pipeline);
  const door = new AgentDoor();
  const isNeeded = (): boolean => features.some((feature) => feature.isNeeded?.());
  const lifecycle = new Lifecycle(autoStarted, host, () => pipeline.isBusy, isNeeded);

  const discoveries = families.map((family) => family.discovery(host));
  const remote = wireRemote(host, gateway, door, catalog);
  const parts: Part[] = [
    ides,
    wireCode(host),
    { features: [...discoveries, ides.screen] },
    wireEndpoints(
      host,
      discoveries.flatMap(({ adopt }) => adopt ?? []),
    ),
    remote,
    review,
  ];
  const features = parts.flatMap((part) => part.features);
  const problems = (): Problem[] =>
    [settings, registry, catalog, ...features].flatMap((each) => each.problems?.() ?? []);
  presence.discoverWith(features);
  renewSetupOnce(host);
  catalog.start([
    listProjectsTool(host, projects, ides.launcher, problems),
    ...features.flatMap((feature) => feature.tools ?? []),
    ...catalogTools(catalog, registry),
    ...jobTools(jobs),
  ]);

  async function loadControl(): Promise<ControlServer> {
    const { ControlServer } = await import("../control/server.ts");
    const { daemonService } = await import("../control/daemon.ts");
    const services = await Promise.all(parts.map((part) => part.services?.() ?? []));
    const daemon = daemonService({ host, lifecycle, gateway, catalog, pipeline, jobs, projects, problems });
    return new ControlServer([daemon, ...services.flat()], host);
  }

  return { settings, lifecycle, gateway: remote.gateway, door, pipeline, features, loadControl };
}
