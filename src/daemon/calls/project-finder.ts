import { statSync } from "node:fs";
import { isAbsolute, normalize, resolve } from "node:path";
import { RigError } from "../../common/errors.ts";
import { checkoutAt, linkedWorktrees } from "../../common/git.ts";
import { isInside, realPath } from "../../common/paths.ts";
import { didYouMean } from "../../common/suggest.ts";
import type { Agent } from "../model/agent.ts";
import type { RemoteBackend } from "../model/backend.ts";
import { isRemote } from "../model/backend.ts";
import type { Call } from "../model/call.ts";
import type { Host } from "../model/host.ts";
import type { Project } from "../model/project.ts";
import { liveLayout } from "../registry/layout.ts";
import { listProjects } from "../registry/listing.ts";
import { parseReference } from "../routing/names.ts";
import {
  checkFilesBelong,
  checkRelativeFiles,
  couldBePath,
  fileArguments,
  type Layout,
  projectAround,
  projectOfFiles,
} from "../routing/project.ts";
import { connected } from "./connected.ts";

const MAX_CANDIDATES = 20;

export interface ProjectTarget {
  readonly project: Project;
  readonly pin?: string;
  /** The other rig that has the project, and its own `project_name` for it. */
  readonly remote?: { readonly backend: RemoteBackend; readonly project: Project };
}

/** Decides which project a call is for. When in doubt it refuses. */
export class ProjectFinder {
  private readonly layout: Layout;
  /** The folder that each name last led an agent to. */
  private readonly usedNames = new WeakMap<Agent, Map<string, string>>();

  constructor(private readonly host: Pick<Host, "registry" | "presence" | "ideTraits">) {
    this.layout = liveLayout(host);
  }

  async find(call: Call, projectName: unknown): Promise<ProjectTarget> {
    const files = fileArguments(call.arguments);
    const target = await this.choose(call, projectName, files);
    const { path } = target.project;
    if (!target.remote)
      checkFilesBelong(
        path,
        files.map((file) => realPath(resolve(path, file))),
        this.layout,
      );
    return target;
  }

  private async choose(call: Call, projectName: unknown, files: readonly string[]): Promise<ProjectTarget> {
    if (projectName === undefined || projectName === null || projectName === "") {
      return { project: await this.implied(call, files.filter(isAbsolute).map(realPath)) };
    }
    if (!couldBePath(projectName)) {
      throw new RigError("invalid_arguments", "project_name must be a name or a path.", {
        next: this.candidates(call.agent),
      });
    }
    const { project: reference, pin, remote } = parseReference(projectName, this.layout.exists);
    if (remote !== undefined) return this.onRemote(call, remote, reference);
    const project = isAbsolute(reference)
      ? await this.atPath(
          call.agent,
          realPath(reference),
          files.filter((file) => !isAbsolute(file)),
        )
      : this.unlessReassigned(call.agent, await this.named(call.agent, reference));
    return { project, pin };
  }

  /** The remote that `box/...` names. Another rig's calls go no further. */
  remoteIn(reference: unknown, agent: Agent): RemoteBackend | undefined {
    if (typeof reference !== "string" || agent.fromRemote) return undefined;
    return this.host.registry.backends.filter(isRemote).find(({ remote }) => reference.startsWith(`${remote.name}/`));
  }

  /** The agent's own project. It is fixed once there is one, and replaced only if its folder goes. */
  async ownPath(agent: Agent): Promise<string | undefined> {
    if (agent.ownProject && this.layout.exists(agent.ownProject)) return agent.ownProject;
    // The folder around a deleted worktree is another project, so an agent whose folder is gone has none.
    if (agent.fromRemote || !this.layout.exists(agent.cwd)) return undefined;
    const path = await this.around(agent.cwd);
    if (path) agent.ownProject = path;
    return path;
  }

  private async implied(call: Call, absoluteFiles: readonly string[]): Promise<Project> {
    const { registry, presence } = this.host;
    if (absoluteFiles.length > 0) await presence.scanned();
    const workplace = call.agent.ownProject ?? call.agent.cwd;
    if (absoluteFiles.some((file) => isInside(file, workplace)) && !this.layout.exists(workplace)) {
      const message = `${workplace} no longer exists, and the folder around it is another project.`;
      throw new RigError("unknown_project", message, { next: this.candidates(call.agent) });
    }
    const ofFiles = projectOfFiles(absoluteFiles, this.layout);
    if (ofFiles) return registry.project(ofFiles);
    const path = await this.ownPath(call.agent);
    if (!path) {
      const message = `The call names no project, and ${call.agent.cwd} is not inside one.`;
      throw new RigError("unknown_project", message, { next: this.candidates(call.agent) });
    }
    const project = registry.project(path);
    if (!call.agent.fromCommand) this.guardAgainstMove(call, project);
    return project;
  }

  /** The agent may have moved into a worktree since its shim started, and nothing would tell us. */
  private guardAgainstMove(call: Call, project: Project): void {
    const checkout = checkoutAt(project.path);
    const worktrees = checkout?.kind === "main" ? linkedWorktrees(checkout.gitDir) : [];
    if (worktrees.length === 0) return;
    if (call.class === "read") {
      call.notes.push(
        `This answer is for ${project.name} (${project.path}). If you work in one of its worktrees, pass project_name.`,
      );
      return;
    }
    const choices = [project, ...worktrees.map((path) => this.host.registry.project(path))];
    throw new RigError(
      "ambiguous_project",
      `${project.name} has linked worktrees, and the call does not say which is meant.`,
      {
        next: passOneOf(choices.map(({ name, path }) => `${name} (${path})`)),
      },
    );
  }

  private async around(path: string): Promise<string | undefined> {
    // No IDE that the scan has yet to find could change these two answers.
    if (!this.layout.isOpen(path) && this.layout.checkoutKind(path) !== "worktree") await this.host.presence.scanned();
    return projectAround(path, this.layout);
  }

  private async atPath(agent: Agent, path: string, relativeFiles: readonly string[]): Promise<Project> {
    const { home, exists, isOpen } = this.layout;
    const isFolder = exists(path) && statSync(path).isDirectory();
    const around = exists(path) ? await this.around(path) : undefined;
    const root = around ?? (isFolder && (isOpen(path) || !isInside(home, path)) ? path : undefined);
    if (!root) {
      const cause = exists(path) ? "is not a project, nor inside one" : "does not exist";
      throw new RigError("unknown_project", `${path} ${cause}.`, { next: this.candidates(agent) });
    }
    if (isFolder) checkRelativeFiles(path, root, relativeFiles, this.layout);
    return this.host.registry.project(root);
  }

  /** A missing folder's name passes to a namesake, which an agent that knew the old folder does not mean. */
  private unlessReassigned(agent: Agent, project: Project): Project {
    const used = this.usedNames.get(agent) ?? new Map<string, string>();
    const earlier = used.get(project.name) ?? project.path;
    this.usedNames.set(agent, used.set(project.name, project.path));
    if (earlier === project.path) return project;
    throw new RigError(
      "project_mismatch",
      `${project.name} was ${earlier}, which has gone, and is now ${project.path}.`,
      {
        next: "Call again if you mean that folder.",
      },
    );
  }

  private async named(agent: Agent, name: string): Promise<Project> {
    const { registry, presence } = this.host;
    const known = registry.named(name);
    if (known) return known;
    // A hung IDE must not hold up a name that another IDE has just brought.
    await registry.changed.until(() => registry.named(name), { work: presence.rescan() });
    const scanned = registry.named(name);
    if (scanned) return scanned;
    // The agent's own project and its worktrees have names before any IDE or call has met them.
    const own = await this.ownPath(agent);
    const checkout = own ? checkoutAt(own) : undefined;
    const main = checkout?.kind === "worktree" ? checkoutAt(checkout.main) : checkout;
    for (const path of [own ?? [], main?.kind === "main" ? linkedWorktrees(main.gitDir) : []].flat())
      registry.project(path);
    const found = registry.named(name);
    if (found) return found;
    const suggestion = didYouMean(
      name,
      registry.projects().map((project) => project.name),
    );
    const message = `No project is named "${name.slice(0, 200)}".${suggestion}`;
    throw new RigError("unknown_project", message, { next: this.candidates(agent) });
  }

  private async onRemote(call: Call, remoteName: string, name: string): Promise<ProjectTarget> {
    const { agent } = call;
    const backend = this.host.registry.backends.filter(isRemote).find(({ remote }) => remote.name === remoteName);
    if (!backend || agent.fromRemote) {
      const message = `There is no remote named "${remoteName.slice(0, 200)}", and project_name cannot be a relative path.`;
      throw new RigError("unknown_project", message, { next: this.candidates(agent) });
    }
    // Policy goes by name, so a project given by its path or with a pin is judged under its plain name.
    const { project: plain } = parseReference(name, () => false);
    if (isAbsolute(plain)) await connected(call, backend);
    const [listed] = backend.remote.projects
      .filter((each) => each.project_name === plain || isInside(normalize(plain), each.path))
      .sort((a, b) => b.path.length - a.path.length);
    const path = listed?.path ?? "";
    return {
      project: { name: `${remoteName}/${listed?.project_name ?? plain}`, path },
      remote: { backend, project: { name, path } },
    };
  }

  private candidates(agent: Agent): string {
    const known = listProjects(this.host.registry, undefined, agent);
    if (known.length === 0) return "Pass the project's absolute path as project_name.";
    return passOneOf(known.map(({ project_name, path }) => `${project_name} (${path})`));
  }
}

export function passOneOf(choices: readonly string[]): string {
  const more =
    choices.length > MAX_CANDIDATES ? `\n  and ${choices.length - MAX_CANDIDATES} more; see list_projects` : "";
  return `Pass an absolute path or one of these as project_name:\n  ${choices.slice(0, MAX_CANDIDATES).join("\n  ")}${more}`;
}
