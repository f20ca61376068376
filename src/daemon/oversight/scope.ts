import { userHome } from "../../common/home.ts";
import { realPath } from "../../common/paths.ts";
import { matchesWildcard } from "../../common/wildcard.ts";
import type { Scope } from "../../config/sections/policy.ts";
import type { Call } from "../model/call.ts";
import type { Project } from "../model/project.ts";

/** What the policy looks at: a call, or a tool that is named inside one. */
export type Subject = Pick<Call, "tool" | "class" | "project" | "agent"> & { readonly aliases?: readonly string[] };

export type Matcher = (subject: Subject) => boolean;

/** A remote's project has a path on another machine, which says nothing about the same path here. */
export const isLocal = (project: Project): boolean => !project.name.includes("/");

export function matcherFor({ class: toolClass, tool, project, agent, share }: Scope): Matcher {
  const inProject = project === undefined ? undefined : projectMatcher(project);
  return (subject) =>
    (toolClass === undefined || toolClass === subject.class) &&
    (fits(tool, subject.tool) || subject.aliases?.some((alias) => fits(tool, alias)) === true) &&
    fits(agent, subject.agent.name) &&
    fits(share, subject.agent.share) &&
    (!inProject || (subject.project !== undefined && inProject(subject.project)));
}

function fits(pattern: string | undefined, text: string | undefined): boolean {
  return pattern === undefined || (text !== undefined && matchesWildcard(pattern, text));
}

function projectMatcher(pattern: string): (project: Project) => boolean {
  if (!/^~?\//.test(pattern)) return ({ name }) => matchesWildcard(pattern, name);
  // Projects are known by their real paths, while people write the symlinked ones.
  const real = realPath(pattern.replace(/^~/, () => userHome()));
  return (project) => isLocal(project) && matchesWildcard(real, project.path);
}
