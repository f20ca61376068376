import { existsSync } from "node:fs";
import type { Logger } from "pino";
import { checkoutAt } from "../../common/git.ts";
import type { Problem } from "../../common/problem.ts";
import type { LastIde, Project } from "../model/project.ts";
import { chooseName } from "../routing/names.ts";
import { NamesFile, REMEMBERED_MS, type StoredProject } from "./names-file.ts";

/** Every project's name and last IDE, stored so that no restart changes either. */
export class ProjectNames {
  private readonly file: NamesFile;
  private readonly byPath = new Map<string, StoredProject>();
  private readonly byName = new Map<string, StoredProject>();
  private unsaved = false;

  constructor(
    log: Logger,
    private readonly onNamed: () => void,
  ) {
    this.file = new NamesFile(log);
    for (const project of this.file.projects) {
      if (!this.byPath.has(project.path) && !this.byName.has(project.name)) this.index(project);
    }
    if (this.file.needsSaving) this.saveSoon();
  }

  project(path: string): Project {
    const known = this.byPath.get(path);
    if (known) return known;
    const checkout = checkoutAt(path);
    const main = checkout?.kind === "worktree" && checkout.main !== path ? this.project(checkout.main) : undefined;
    const isTaken = (candidate: string): boolean => this.named(candidate) !== undefined;
    const name = chooseName(path, main?.name.replace(/\.git$/, ""), isTaken, this.file.hasLostNames);
    const former = this.byName.get(name);
    if (former) this.forget(former);
    const project = { name, path };
    this.index(project);
    this.saveSoon();
    this.onNamed();
    return project;
  }

  named(name: string): Project | undefined {
    const project = this.byName.get(name);
    return project && existsSync(project.path) ? project : undefined;
  }

  /** A missing folder keeps its name for a month unless another needs it, since its disk may only be unplugged. */
  existing(): Project[] {
    return [...this.byPath.values()].filter((project) => {
      const missingSince = existsSync(project.path) ? undefined : (project.missingSince ?? Date.now());
      const expired = missingSince !== undefined && Date.now() - missingSince > REMEMBERED_MS;
      if (expired) this.forget(project);
      if (expired || missingSince !== project.missingSince) this.saveSoon();
      project.missingSince = missingSince;
      return missingSince === undefined;
    });
  }

  lastIde(path: string): LastIde | undefined {
    return this.byPath.get(path)?.lastIde;
  }

  setLastIde(path: string, lastIde: LastIde): void {
    (this.project(path) as StoredProject).lastIde = lastIde;
    this.saveSoon();
  }

  problems(): Problem[] {
    return this.file.problems();
  }

  private index(project: StoredProject): void {
    this.byPath.set(project.path, project);
    this.byName.set(project.name, project);
  }

  private forget(project: StoredProject): void {
    this.byPath.delete(project.path);
    this.byName.delete(project.name);
  }

  /** One write for a whole batch of changes, and still before any answer can show a new name. */
  private saveSoon(): void {
    if (this.unsaved) return;
    this.unsaved = true;
    queueMicrotask(() => {
      this.unsaved = false;
      this.file.save([...this.byPath.values()]);
    });
  }
}
