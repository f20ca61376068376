import { join } from "node:path";
import { RigError } from "../../common/errors.ts";
import { userHome } from "../../common/home.ts";
import type { Problem } from "../../common/problem.ts";
import { didYouMean } from "../../common/suggest.ts";
import type { Settings } from "../model/host.ts";
import { loginEnvironment } from "../system/session.ts";
import type { IdeFamily, Installation } from "./family.ts";

const FRESH_MS = 10_000;

export const expandHome = (path: string): string => (path.startsWith("~/") ? join(userHome(), path.slice(2)) : path);

/** The IDEs of every family that can be launched. */
export class Installations {
  private last: { at: number; found: Promise<Installation[]> } | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly families: readonly IdeFamily[],
  ) {
    settings.changed.on(() => {
      this.last = undefined;
    });
  }

  /** Looks now. */
  search(login = loginEnvironment()): Promise<Installation[]> {
    const configured = this.configured();
    const { onlyPaths } = this.settings.current.ides;
    const found = login.then(async (env) => {
      const byFamily = await Promise.all(this.families.map((family) => family.installations({ env, configured })));
      return byFamily.flat().filter(({ configuredAs }) => configuredAs || !onlyPaths);
    });
    this.last = { at: performance.now(), found };
    return found;
  }

  /** As found within the last few seconds. It is asked often, and a profile can have effects, so it logs in only once. */
  recent(): Promise<Installation[]> {
    if (this.last && performance.now() - this.last.at < FRESH_MS) return this.last.found;
    return this.search(loginEnvironment(Number.POSITIVE_INFINITY));
  }

  /** The entries of `ides.paths` that no family took. */
  strayPaths(found: readonly Installation[]): Problem[] {
    return this.configured()
      .filter((path) => !found.some(({ configuredAs }) => configuredAs === path))
      .map((path) => ({
        code: "ide_path_unknown",
        message: `There is no IDE that rig knows at ${path}, which ides.paths in the config names.`,
        mend: "Correct the entry, or remove it.",
      }));
  }

  private configured(): string[] {
    return this.settings.current.ides.paths.map(expandHome);
  }
}

/** One installation for each id: a running one, or else the family's first. */
export async function onePerId(installations: readonly Installation[]): Promise<Installation[]> {
  const chosen = new Map<string, Installation>();
  for (const each of installations) {
    const earlier = chosen.get(each.id);
    if (!earlier || ((await isRunning(each)) && !(await isRunning(earlier)))) chosen.set(each.id, each);
  }
  return [...chosen.values()];
}

export async function isRunning(installation: Installation): Promise<boolean> {
  return (await installation.runningPid()) !== undefined;
}

export function notInstalled(id: string, installations: readonly Installation[]): RigError {
  const ids = [...new Set(installations.map((each) => each.id))];
  return new RigError("not_found", `No IDE with the id "${id.slice(0, 100)}" is installed.${didYouMean(id, ids)}`, {
    next: ids.length > 0 ? `Choose one of: ${ids.join(", ")}.` : INSTALL_ONE,
  });
}

export const INSTALL_ONE = "Install one, or name its folder under ides.paths in rig's config.";
