import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkoutAt, linkedWorktrees } from "../../common/git.ts";
import { matchesWildcard } from "../../common/wildcard.ts";
import type { Config } from "../../config/schema.ts";
import type { Registry } from "../model/host.ts";
import type { Project } from "../model/project.ts";
import { namesIn } from "../system/foreign-files.ts";
import type { Installation } from "./family.ts";
import { expandHome, isRunning } from "./installations.ts";

export interface IdeChoice {
  readonly installation: Installation;
  /** To follow "because". */
  readonly why: string;
}

/** How strongly one criterion speaks for an installation, and in which words. */
type Vote = readonly [strength: number, why: string] | undefined;

/** The IDE for a project when the caller named none. The first criterion that speaks for any candidate decides. */
export async function chooseIde(
  candidates: readonly Installation[],
  project: Project,
  registry: Registry,
  { ides, prefer }: Config,
): Promise<IdeChoice | undefined> {
  const last = registry.lastIde(project.path);
  const siblings = siblingsOf(project.path);
  const names = namesIn(project.path);
  const rules = Object.entries(ides.projects).filter(
    ([pattern]) => matchesWildcard(pattern, project.name) || matchesWildcard(expandHome(pattern), project.path),
  );
  const criteria: ((installation: Installation) => Vote | Promise<Vote>)[] = [
    ({ id }) =>
      last?.departure === "crashed" && last.id === id ? [0, "it had the project when it crashed"] : undefined,
    ({ id }) =>
      byPlace(
        rules.findIndex(([, ide]) => ide === id),
        "ides.projects in the config names it",
      ),
    ({ id }) => byPlace(prefer.indexOf(id), "the config prefers it"),
    ({ id }) => (last?.id === id ? [0, "it had the project last"] : undefined),
    ({ id }) =>
      strongest(
        siblings.map((path): Vote => {
          const ide = registry.lastIde(path);
          return ide?.id === id
            ? [ide.at, `it last had ${registry.project(path).name}, of the same repository`]
            : undefined;
        }),
      ),
    (installation) => recently(installation, project.path, "the project is among its recent projects"),
    async (installation) =>
      strongest(
        await Promise.all(siblings.map((path) => recently(installation, path, `${path} is among its recent projects`))),
      ),
    (installation) => {
      const claim = installation.claim?.(names);
      return claim && [claim.weight, `the project has ${claim.file}`];
    },
    async (installation) => ((await isRunning(installation)) ? [0, "it is running"] : undefined),
    () => [0, candidates.length === 1 ? "it is the only IDE that can" : "nothing speaks for another"],
  ];
  for (const criterion of criteria) {
    const votes = await Promise.all(candidates.map(criterion));
    const best = strongest(votes);
    if (best) return { installation: candidates[votes.indexOf(best)] as Installation, why: best[1] };
  }
  return undefined;
}

const byPlace = (index: number, why: string): Vote => (index < 0 ? undefined : [-index, why]);

function strongest(votes: readonly Vote[]): Vote {
  return votes.reduce((best, vote) => (vote && (!best || vote[0] > best[0]) ? vote : best), undefined);
}

async function recently(installation: Installation, path: string, why: string): Promise<Vote> {
  const at = await installation.lastOpened?.(path);
  return at === undefined ? undefined : [at, why];
}

/** The other checkouts of the same repository. */
function siblingsOf(path: string): string[] {
  const checkout = checkoutAt(path);
  if (!checkout) return [];
  const main = checkout.kind === "worktree" ? checkout.main : path;
  return [main, ...worktreesOf(main)].filter((other) => other !== path);
}

/** The linked worktrees of a main checkout or of a bare repository. */
export function worktreesOf(main: string): string[] {
  const checkout = checkoutAt(main);
  if (checkout) return checkout.kind === "main" ? linkedWorktrees(checkout.gitDir) : [];
  return existsSync(join(main, "HEAD")) ? linkedWorktrees(main) : [];
}
