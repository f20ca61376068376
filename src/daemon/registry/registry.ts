import type { Logger } from "pino";
import { Emitter } from "../../common/async.ts";
import type { Problem } from "../../common/problem.ts";
import type { Backend } from "../model/backend.ts";
import { ideOf } from "../model/backend.ts";
import type { Registry } from "../model/host.ts";
import type { Departure, LastIde, Project } from "../model/project.ts";
import { ProjectNames } from "./names.ts";

export class LiveRegistry implements Registry {
  readonly changed = new Emitter();
  readonly projectNamed = new Emitter();
  backends: readonly Backend[] = [];
  private readonly names: ProjectNames;
  /** What each backend had open when it last reported. */
  private readonly reported = new Map<Backend, readonly string[]>();
  private readonly byProject = new Map<string, readonly Backend[]>();

  constructor(private readonly log: Logger) {
    this.names = new ProjectNames(log, () => this.projectNamed.emit());
  }

  put(backend: Backend): void {
    if (!this.reported.has(backend)) {
      this.backends = [...this.backends, backend];
      this.log.info({ backend: backend.name, product: backend.product }, "backend found");
    }
    this.setProjects(backend, [...new Set(backend.projects)], "quit");
    this.changed.emit();
  }

  remove(backend: Backend, departure?: Departure): void {
    if (!this.reported.has(backend)) return;
    this.setProjects(backend, [], departure);
    this.reported.delete(backend);
    this.backends = this.backends.filter((other) => other !== backend);
    this.log.info({ backend: backend.name, departure }, "backend gone");
    this.changed.emit();
  }

  backendsOf(path: string): readonly Backend[] {
    return this.byProject.get(path) ?? [];
  }

  project(path: string): Project {
    return this.names.project(path);
  }

  named(name: string): Project | undefined {
    return this.names.named(name);
  }

  projects(): Project[] {
    return this.names.existing();
  }

  lastIde(path: string): LastIde | undefined {
    return this.names.lastIde(path);
  }

  problems(): Problem[] {
    return this.names.problems();
  }

  private setProjects(backend: Backend, paths: readonly string[], departure: Departure | undefined): void {
    const before = new Set(this.reported.get(backend));
    this.reported.set(backend, paths);
    const id = ideOf(backend)?.id;
    // Sorted, so that which of two namesakes gets the plain name does not depend on an IDE's order.
    for (const path of paths.toSorted()) {
      if (before.delete(path)) continue;
      this.names.project(path);
      this.byProject.set(path, [...this.backendsOf(path), backend]);
      if (id) this.names.setLastIde(path, { id, at: Date.now() });
    }
    for (const path of before) {
      const others = this.backendsOf(path).filter((other) => other !== backend);
      if (others.length > 0) this.byProject.set(path, others);
      else this.byProject.delete(path);
      if (id) this.names.setLastIde(path, { id, departure, at: Date.now() });
    }
  }
}
