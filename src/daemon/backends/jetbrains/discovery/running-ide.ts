import { existsSync } from "node:fs";
import type { Problem } from "../../../../common/problem.ts";
import type { Registry } from "../../../model/host.ts";
import type { Departure } from "../../../model/project.ts";
import { listenersOf, type TcpListener } from "../../../system/listeners.ts";
import { isRunning } from "../../../system/processes.ts";
import { type Instance, wrote } from "../install/instances.ts";
import { type Marker, readLock } from "../install/markers.ts";
import type { Product } from "../install/products.ts";
import type { ServerType } from "../servers/server-type.ts";
import { Connector, type DiscoveredIde } from "./connector.ts";

/** No file tells when a plugin's server starts. Most do so with their IDE; the rest can take this long to show. */
const YOUNG_MS = 60_000;
const LISTENERS_MS = 10_000;
/** A process loses its sockets a moment before it ends. */
const DYING_MS = 50;

/** One IDE process and the servers in it, from when a file leads to it until it ends. */
export class RunningIde implements DiscoveredIde {
  readonly name: string;
  readonly title: string;
  readonly product: Product;
  markers: readonly Marker[] = [];
  leaving: Departure | undefined;
  private readonly connectors: readonly Connector[];
  /** A file that the IDE removes on a clean exit only. */
  private readonly exitMarker: string;
  private listing: Promise<readonly TcpListener[]> | undefined;
  private listedIn = 0;
  private ended = false;

  constructor(
    readonly instance: Instance,
    markers: readonly Marker[],
    types: readonly ServerType[],
    registry: Registry,
  ) {
    const { product, process, version, config } = instance;
    this.product = product;
    this.name = `${product.id}-${process.pid}`;
    this.title = `${product.name} ${version}`.trim();
    this.follow(markers);
    const lock = config === undefined ? undefined : readLock(config);
    this.exitMarker = (lock?.pid === process.pid ? lock : (this.markers[0] as Marker)).path;
    this.connectors = types.map((type) => new Connector(type, this, registry));
  }

  get claimed(): readonly string[] | undefined {
    return this.markers.find(({ projects }) => projects)?.projects;
  }

  get projects(): string[] {
    return this.connectors.flatMap(({ server }) => server.projects);
  }

  /** Takes the files that name its pid now. */
  follow(markers: readonly Marker[]): void {
    this.markers = markers.filter((marker) => wrote(this.instance.process, this.instance.info, marker));
  }

  reported(): readonly string[] | undefined {
    const server = this.connectors.find(({ server }) => server.type.listsProjects && server.isAnswering)?.server;
    return server && [...server.open.values()].map(({ path }) => path);
  }

  isIndexing(path: string): boolean {
    return this.connectors.some(({ server }) => server.isAnswering && server.open.get(path)?.state === "indexing");
  }

  serves(port: number): boolean {
    return this.connectors.some((connector) => connector.port === port);
  }

  async listeners(urgent: boolean): Promise<readonly TcpListener[] | undefined> {
    // By the wall clock, so that all IDEs are due together, and after the machine has slept.
    const now = Date.now();
    const period = Math.floor(now / LISTENERS_MS);
    const isDue = now - this.instance.process.startedAt < YOUNG_MS || period !== this.listedIn;
    if (!this.listing && (urgent || isDue)) {
      this.listedIn = period;
      this.listing = listenersOf(this.instance.process.pid);
    }
    return this.listing;
  }

  async look(thorough: boolean): Promise<void> {
    this.listing = undefined;
    this.checkLeaving();
    if (this.checkRunning()) await Promise.all(this.connectors.map((connector) => connector.look(thorough)));
  }

  noteLoss(): void {
    this.checkLeaving();
    setTimeout(() => this.checkRunning(), DYING_MS).unref();
  }

  checkRunning(): boolean {
    if (!this.ended && !isRunning(this.instance.process)) {
      this.close(this.leaving ?? (existsSync(this.exitMarker) ? "crashed" : "quit"));
    }
    return !this.ended;
  }

  problems(): Problem[] {
    return this.checkRunning() ? this.connectors.flatMap((connector) => connector.problems()) : [];
  }

  close(departure?: Departure): void {
    this.ended = true;
    for (const connector of this.connectors) connector.close(departure);
  }

  /** The next IDE to start writes the same lock, so its absence has to be caught early. */
  private checkLeaving(): void {
    if (isRunning(this.instance.process)) this.leaving = existsSync(this.exitMarker) ? undefined : "quit";
  }
}
