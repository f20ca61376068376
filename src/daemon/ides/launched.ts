import type { Logger } from "pino";
import * as z from "zod";
import type { Problem } from "../../common/problem.ts";
import { KeptFile } from "../store/kept-file.ts";
import { isRunning, ownProcess } from "../system/processes.ts";
import type { Installation } from "./family.ts";

const launchedSchema = z.object({
  ide: z.string(),
  product: z.string(),
  location: z.string(),
  processes: z.array(z.object({ pid: z.int(), start: z.string() })),
  /** The folders that rig opened in it. */
  projects: z.array(z.string()),
  /** Those that have yet to answer, and when their launch began. It lets a new daemon take the launch over. */
  opening: z.record(z.string(), z.number()),
});

export type LaunchedIde = z.infer<typeof launchedSchema>;

const stateSchema = z.object({ paused: z.boolean(), ides: z.array(launchedSchema) });

/** The processes that rig started, which outlive the daemon, and whether it may start more unasked. */
export class LaunchedIdes {
  private readonly file: KeptFile<z.infer<typeof stateSchema>>;
  private readonly state: z.infer<typeof stateSchema>;

  constructor(log: Logger) {
    this.file = new KeptFile("launches.json", 1, stateSchema, log);
    // A file that cannot be read may hold a pause.
    this.state = this.file.read() ?? { paused: this.file.leftAlone !== undefined, ides: [] };
  }

  get paused(): boolean {
    return this.state.paused;
  }

  setPaused(paused: boolean): void {
    this.state.paused = paused;
    this.file.save(this.state);
  }

  /** Those with a process that still lives. */
  all(): LaunchedIde[] {
    for (const each of this.state.ides) each.processes = each.processes.filter(isRunning);
    this.state.ides = this.state.ides.filter(({ processes }) => processes.length > 0);
    return this.state.ides;
  }

  of({ location }: Installation): LaunchedIde | undefined {
    return this.all().find((each) => each.location === location);
  }

  /** Takes note of a process that rig started in order to open a folder. */
  async add(installation: Installation, pid: number, path: string): Promise<void> {
    const started = await ownProcess(pid);
    const { id: ide, product, location } = installation;
    const known = this.of(installation);
    const launched = known ?? { ide, product, location, processes: [], projects: [], opening: {} };
    if (!known) this.state.ides.push(launched);
    if (started && !launched.processes.some((each) => each.pid === pid)) {
      launched.processes.push({ pid, start: started.start });
    }
    if (!launched.projects.includes(path)) launched.projects.push(path);
    this.file.save(this.state);
  }

  /** All that opens this folder has been started, and what is left is to wait. */
  noteOpening(installation: Installation, path: string): void {
    const launched = this.of(installation);
    if (launched) launched.opening[path] = Date.now();
    this.file.save(this.state);
  }

  /** The launch of this folder is over, whichever way it went. */
  settle(installation: Installation, path: string): void {
    delete this.of(installation)?.opening[path];
    this.file.save(this.state);
  }

  problems(): Problem[] {
    return this.file.problems();
  }
}
